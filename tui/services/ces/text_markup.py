"""Finds what is not words in an agent's text: speech tags, state and widgets."""

import json
import re
from typing import NamedTuple

from models import events as ev
from models.values import Json, parse_fraction
from tui.services.ces.cards import words
from tui.services.ces.speech_tags import MAY_BECOME_A_TAG, SPEECH_TAG
from tui.services.ces.widgets import widget_events
from tui.services.common.dialect import or_malformed

LONGEST = 50_000  # characters of one widget or state; a longer one is shown as text

_LONGEST_TAG = 300
_OPENING = re.compile(r"[<{`]|\[(?!\d)")
_SIGN = re.compile(r"<|\{|``*|\[(?![\w ]*\]\()")  # a link's label is words
_SIGN_IN_CODE = re.compile(r"``*|\n")
_STATE = re.compile(r"<(\w*state_update\w*)>|<(\w*state\w*)>(?=\s*(?:\{|\Z))")
_WIDGET = re.compile(
    r"\{@widget:\s*(?P<called>[\w-]+)\s*(?=\()"
    r"|\[widget:\s*(?P<named>[\w-]+)\]\s*(?P<fence>```\w*\s*)?(?=\{)",
    re.IGNORECASE,
)
_WIDGET_START = re.compile(
    r"(?:\{@|\[)widget:\s{0,9}[\w-]{0,99}\]?\s{0,9}`{0,3}\w{0,9}\s{0,9}\Z", re.I
)
_STRING = r"""(?:"(?:[^"\\]|\\.)*+(?:"|\\?\Z)|'(?:[^'\\]|\\.)*+(?:'|\\?\Z))"""
_BRACKET = re.compile(_STRING + r"|(?P<opens>[(\[{])|(?P<closes>[)\]}])", re.DOTALL)
_NOT_JSON = re.compile(
    _STRING + r"|\b(?P<key>[A-Za-z_]\w*+)\s*[:=]|,(?=\s*[\]}])|True|False|None", re.DOTALL
)
_JSON_SPELLINGS = {",": "", "True": "true", "False": "false", "None": "null"}


class Part(NamedTuple):
    source: str
    events: list[ev.Event] | None = None  # None for words; a speech tag has no events


class _UnfinishedError(Exception):
    """Only more text can tell whether this is markup."""


class TextMarkup:
    """Splits the text of one reply, wherever its pieces end. Code is left as it is."""

    def __init__(self) -> None:
        self._held = ""
        self._next_reading = 0  # the length that the held text must reach first
        self._ticks = ""  # the backticks that opened the code being read
        self._closers: set[str] = set()  # of the speech elements that have been opened

    def is_words(self, text: str) -> bool:
        """Return whether the next piece is surely words, and so need not be split."""
        return not (self._held or self._ticks or _OPENING.search(text))

    def split(self, text: str, last: bool) -> list[Part]:
        """Return the parts that are now certain. After the `last` piece nothing is held back."""
        text, self._held = self._held + text, ""
        if not text or (not last and len(text) < self._next_reading):
            self._held = text
            return []
        parts: list[Part] = []
        start = position = 0
        while sign := (_SIGN_IN_CODE if self._ticks else _SIGN).search(text, position):
            position = sign.end()
            try:
                markup = self._markup(text, sign, last)
            except _UnfinishedError:
                if not last and len(text) - sign.start() <= LONGEST:
                    text, self._held = text[: sign.start()], text[sign.start() :]
                    break
                # Later signs may be unfinished too, and each would be read to the end again.
                position = max(position, len(text) - _LONGEST_TAG)
                continue
            if markup:
                parts += [Part(text[start : sign.start()]), markup]
                start = position = sign.start() + len(markup.source)
        # A long widget is read again only once it has grown by a share, or the work is quadratic.
        self._next_reading = len(self._held) * 9 // 8 if len(self._held) > _LONGEST_TAG else 0
        return [*parts, Part(text[start:])]

    def _markup(self, text: str, sign: re.Match[str], last: bool) -> Part | None:
        start = sign.start()
        if sign[0][0] in "`\n":
            if sign[0] != "\n" and sign.end() == len(text) and not last:
                raise _UnfinishedError
            self._follow_code(sign[0])
            return None
        if state := _STATE.match(text, start):
            return _state(text, state)
        if widget := _WIDGET.match(text, start):
            return _widget(text, widget)
        if not last and _may_become_markup(text, start):
            raise _UnfinishedError
        if tag := SPEECH_TAG.match(text, start):
            if tag["element"]:
                self._closers.add(f"</{tag['element']}>")
            return Part(tag[0], [])
        return next((Part(end, []) for end in self._closers if text.startswith(end, start)), None)

    def _follow_code(self, sign: str) -> None:
        if sign == "\n":
            self._ticks = self._ticks if len(self._ticks) >= 3 else ""
        elif self._ticks in ("", sign):
            self._ticks = "" if self._ticks else sign


def _may_become_markup(text: str, start: int) -> bool:
    rest = text[start : start + 10].lower()
    return (
        "{@widget:".startswith(rest)
        or "[widget:".startswith(rest)
        or bool(MAY_BECOME_A_TAG.match(text, start) or _WIDGET_START.match(text, start))
    )


def _state(text: str, opening: re.Match[str]) -> Part:
    name = opening[1] or opening[2]
    inner, closing, _ = text[opening.end() : opening.end() + LONGEST].partition(f"</{name}>")
    if not closing:
        raise _UnfinishedError
    value = _value(inner)
    payload = ev.Payload(words(name).capitalize(), inner if value is None else value)
    return Part(opening[0] + inner + closing, [payload])


def _widget(text: str, opening: re.Match[str]) -> Part | None:
    """Read `{@Widget: name(key: value)}`, or `[widget:name]` and the JSON after it."""
    end = _closed_at(text, opening.end())
    source = text[opening.end() : end]
    if closer := "}" if opening["called"] else "```" if opening["fence"] else "":
        rest = text[end:].lstrip()
        if len(rest) < len(closer):
            raise _UnfinishedError
        if not rest.startswith(closer):
            return None
        end = len(text) - len(rest) + len(closer)
    if opening["called"]:
        arguments = source[1:-1].strip()
        source = arguments if arguments.startswith("{") else f"{{{arguments}}}"
    if not ((fields := _value(source)) and isinstance(fields, dict)):
        return None
    events = widget_events({"type": opening["called"] or opening["named"]} | fields)
    return Part(text[opening.start() : end], [*or_malformed(events, fields)])


def _closed_at(text: str, start: int) -> int:
    """Return the position after the bracket that closes the one at `start`."""
    depth = 0
    for token in _BRACKET.finditer(text, start, start + LONGEST):
        depth += bool(token["opens"]) - bool(token["closes"])
        if not depth:
            return token.end()
    raise _UnfinishedError


def _value(source: str) -> Json:
    """Read JSON as a model writes it, with bare keys, a last comma or Python's words, or None."""
    try:
        return json.loads(_NOT_JSON.sub(_as_json, source), strict=False, parse_float=parse_fraction)
    except (ValueError, RecursionError):
        return None


def _as_json(token: re.Match[str]) -> str:
    if token["key"]:
        return f'"{token["key"]}":'
    if token[0].startswith("'"):
        return '"' + token[0][1:-1].replace("\\'", "'").replace('"', '\\"') + '"'
    return _JSON_SPELLINGS.get(token[0], token[0])
