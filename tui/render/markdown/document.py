"""A Markdown text that grows."""

import re

from msgspec.structs import astuple

from tui.render.lines import Line, clean
from tui.render.markdown.blocks import Block
from tui.render.markdown.open_blocks import PIECE
from tui.render.markdown.scanner import Scanner

LONGEST_TABLE_ROW = 6_000  # characters; a longer one is shown as text

_TABLE_ROW = re.compile(r"[ >]{0,40}\|")
_PLACES_TO_CUT = [re.compile(pattern) for pattern in (r"[.!?] |[。！？]", " ", "[,;、，]")]
_TRIES = 20


class Document:
    """The blocks depend on the text alone, not on the chunks that it came in."""

    def __init__(self) -> None:
        self._scanner = Scanner()
        self._unfinished = ""  # the last line, or what is left of it
        self._blocks: list[Block] = []
        self._settled = 0  # so many of them can no longer change
        self._stale = False

    def append(self, text: str) -> None:
        *lines, last = (self._unfinished + text).split("\n")
        for line in lines:
            self._scanner.read(_tidy(self._read_excess(line)))
        self._unfinished = self._read_excess(last)
        self._stale = True

    @property
    def blocks(self) -> list[Block]:
        """A block that has not changed is the same object as before."""
        if self._stale:
            settled = self._scanner.take()
            fresh = settled + self._scanner.preview(_tidy(self._unfinished))
            for index, old in enumerate(self._blocks[self._settled : self._settled + len(fresh)]):
                new = fresh[index]
                if old is not new and type(old) is type(new) and astuple(old) == astuple(new):
                    fresh[index] = old
            self._blocks = self._blocks[: self._settled] + fresh
            self._settled += len(settled)
            self._stale = False
        return self._blocks

    @property
    def settled(self) -> list[Block]:
        """The blocks that no later text can change."""
        return self.blocks[: self._settled]

    def _read_excess(self, line: str) -> str:
        """Hand over a very long line in parts, and return the last."""
        start = 0
        while len(line) - start > PIECE:
            is_row = not self._scanner.mid_line and _TABLE_ROW.match(line)
            if is_row and len(line) <= LONGEST_TABLE_ROW:
                break
            end = start + _cut(line[start : start + PIECE])
            self._scanner.read_part(_tidy(line[start:end]))
            start = end
        return line[start:]


def markdown_lines(text: str, width: int) -> list[Line]:
    return [
        line for pieces in whole_blocks(text) for block in pieces for line in block.lines(width)
    ]


def whole_blocks(text: str) -> list[list[Block]]:
    """Each paragraph, table and so on, as the pieces that it was cut into."""
    document = Document()
    document.append(text)
    found: list[list[Block]] = []
    for block in document.blocks:
        if block.margin.continues and type(block) is type(found[-1][0]):
            found[-1].append(block)
        else:
            found.append([block])
    return found


def _tidy(line: str) -> str:
    return line if line.isprintable() else clean(line.expandtabs(4))


def _cut(text: str) -> int:
    """A late place, after a sentence if possible, at which no markup seems to be open."""
    for pattern in _PLACES_TO_CUT:
        places = [match.end() for match in pattern.finditer(text, len(text) // 2)]
        for place in reversed(places[-_TRIES:]):
            if _is_balanced(text[:place]):
                return place
    return text.rfind(" ", len(text) // 2) + 1 or len(text)


def _is_balanced(text: str) -> bool:
    paired = not any(text.count(mark) % 2 for mark in ("**", "*", "`", "~~"))
    return paired and all(text.rfind(a) <= text.rfind(b) for a, b in ("[]", "()"))
