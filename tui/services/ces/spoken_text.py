"""The text of a spoken reply.

A call does not say whether its pieces are deltas or whole sentences, so a space goes between
two pieces only where they would otherwise run together. Speech tags are left out.
"""

import re
from bisect import bisect_left

_HTML = "a|b|i|u|s|p|br|em|strong|code|pre|ul|ol|li|h[1-6]"  # formats the text, so it stays
_TAG = re.compile(
    rf"</?(?!(?:{_HTML})[ />])[a-z][a-z_-]{{1,30}}"
    r'(?: [a-z_-]{1,30}(?:="[^"<>]{0,60}")?){0,4} ?/?>',
    re.IGNORECASE,
)
_UNFINISHED_TAG = re.compile(r"</?(?:[a-z][^<>\n]{0,80})?\Z", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?…:؟।][\"'”’)*]*\Z")
_INITIAL = re.compile(r"(?:\A|[\s.])[A-Z]\.\Z")
_FIGURE = re.compile(r"\d[.:]\Z")
_TAIL = 40  # characters of context that the joining rules look back on


class SpokenText:
    def __init__(self) -> None:
        self._held = ""  # what may turn out to be a tag
        self._tail = ""
        self._after_tag = False
        self._received = self._shown = 0  # in UTF-8 bytes
        self._ends = [(0, 0)]  # where each piece ends, as received and as shown

    def add(self, text: str) -> str:
        """The text to append to the reply."""
        if not (self._tail or self._held or self._after_tag):
            self._received = self._shown = 0
            self._ends = [(0, 0)]
        text, self._held = self._held + text, ""
        if unfinished := _UNFINISHED_TAG.search(text):
            text, self._held = text[: unfinished.start()], unfinished[0]
        shown, position = [], 0
        for tag in _TAG.finditer(text):
            shown.append(self._join(text[position : tag.start()]))
            self._received += _size(tag[0])
            self._after_tag, position = True, tag.end()
        return "".join([*shown, self._join(text[position:])])

    def close(self) -> str:
        """End the reply. What was held back was no tag after all."""
        rest = self._join(self._held)
        self._held, self._tail, self._after_tag = "", "", False
        return rest

    def shown_offset(self, received: int) -> int:
        index = bisect_left(self._ends, (received, 0))
        if index == len(self._ends):
            return self._shown
        received_end, shown_end = self._ends[index]
        return max(shown_end - (received_end - received), self._ends[max(index - 1, 0)][1])

    def _join(self, piece: str) -> str:
        if not piece:
            return ""
        shown = piece
        if not self._tail or (self._after_tag and self._tail[-1].isspace()):
            shown = piece.lstrip(" ")
        elif self._runs_together(piece):
            shown = " " + piece
        self._received += _size(piece)
        self._shown += _size(shown)
        self._ends.append((self._received, self._shown))
        self._tail = (self._tail + shown)[-_TAIL:]
        self._after_tag = self._after_tag and not shown
        return shown

    def _runs_together(self, piece: str) -> bool:
        tail, first = self._tail, piece[0]
        if not (first.isalnum() or first in "¿¡"):
            return False
        if self._after_tag and tail[-1].isascii() and (tail[-1].isalnum() or tail[-1] in ",.;"):
            return True
        if not _SENTENCE_END.search(tail):
            return tail[-1].islower() and first.isupper() and " " in tail and " " in piece.strip()
        if first.isdigit():
            return not _FIGURE.search(tail)
        return not (first.islower() or _INITIAL.search(tail))


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
