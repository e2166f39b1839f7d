"""Chooses where a very long line is cut into pieces."""

import re

PIECE = 2_400  # characters, which bounds the work of drawing one block

_PLACES = [
    re.compile(pattern) for pattern in (r"[.!?] |[。！？](?![*_~])", " ", "[,;、，](?![*_~])")
]
_TRIES = 20


def first_piece(text: str) -> str:
    """Return up to PIECE characters, ending after a sentence and outside markup if possible."""
    text = text[:PIECE]
    for pattern in _PLACES:
        places = [match.end() for match in pattern.finditer(text, len(text) // 2, len(text) - 1)]
        for place in reversed(places[-_TRIES:]):
            if _is_balanced(text[:place]):
                return text[:place]
    return text[: text.rfind(" ", len(text) // 2) + 1] or text[:-1].rstrip("*_~")[:-1] or text


def _is_balanced(text: str) -> bool:
    paired = not any(text.count(mark) % 2 for mark in ("**", "*", "`", "~~"))
    return paired and all(text.rfind(a) <= text.rfind(b) for a, b in ("[]", "()"))
