"""A Markdown text that grows as it streams in."""

import re

from msgspec.structs import astuple

from tui.render.lines import Line, clean
from tui.render.markdown.blocks import Block
from tui.render.markdown.long_lines import PIECE, first_piece
from tui.render.markdown.references import has_definition, may_be_resolved, resolved
from tui.render.markdown.scanner import Scanner

LONGEST_TABLE_ROW = 6_000  # characters; a longer one is shown as text

_TABLE_ROW = re.compile(r"[ >]{0,40}\|")


class Document:
    """A text as blocks. They depend on the text alone, not on the chunks that it came in."""

    def __init__(self) -> None:
        self._scanner = Scanner()
        self._unfinished = ""  # the last line, or what is left of it
        self._blocks: list[Block] = []
        self._scanned: list[Block] = []  # the finished ones, before references are resolved
        self._settled = 0  # how many of them can no longer change
        self._has_definitions = False
        self._stale = False

    def append(self, text: str) -> None:
        *lines, last = (self._unfinished + text).split("\n")
        for line in lines:
            self._scanner.read(_cleaned(self._read_excess(line)))
        self._unfinished = self._read_excess(last)
        self._stale = True

    @property
    def blocks(self) -> list[Block]:
        """All the blocks so far. One that has not changed is the same object as before."""
        if self._stale:
            first = len(self._scanned)
            self._scanned += self._scanner.take()
            fresh = self._scanned[first:] + self._scanner.preview(_cleaned(self._unfinished))
            if self._has_definitions or any(map(has_definition, fresh)):
                self._has_definitions = True
                first, fresh = 0, resolved(self._scanned[:first] + fresh)
            for index, old in enumerate(self._blocks[first : first + len(fresh)]):
                new = fresh[index]
                if old is not new and type(old) is type(new) and astuple(old) == astuple(new):
                    fresh[index] = old
            self._blocks = self._blocks[:first] + fresh
            self._stale = False
        return self._blocks

    @property
    def settled(self) -> list[Block]:
        """The first blocks, which no later text can change."""
        blocks, scanned = self.blocks, self._scanned
        while self._settled < len(scanned) and not may_be_resolved(scanned[self._settled]):
            self._settled += 1
        return blocks[: self._settled]

    def _read_excess(self, line: str) -> str:
        """Give the scanner all but the last piece of a very long line, and return that piece."""
        start = 0
        while len(line) - start > PIECE:
            is_row = not self._scanner.mid_line and _TABLE_ROW.match(line)
            if is_row and len(line) <= LONGEST_TABLE_ROW:
                break
            piece = first_piece(line[start : start + PIECE])
            self._scanner.read_part(_cleaned(piece))
            start += len(piece)
        return line[start:]


def markdown_lines(text: str, width: int) -> list[Line]:
    return [
        line for pieces in whole_blocks(text) for block in pieces for line in block.lines(width)
    ]


def whole_blocks(text: str) -> list[list[Block]]:
    """Return each paragraph, table and so on, as the pieces that it was cut into."""
    document = Document()
    document.append(text)
    found: list[list[Block]] = []
    for block in document.blocks:
        if block.margin.continues and type(block) is type(found[-1][0]):
            found[-1].append(block)
        else:
            found.append([block])
    return found


def _cleaned(line: str) -> str:
    return line if line.isprintable() else clean(line.expandtabs(4))
