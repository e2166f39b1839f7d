"""Blocks that are still being read. A long one is cut into pieces as it grows.

Every field is immutable, so a shallow copy of an open block can be finished without harm to it.
"""

from abc import ABC, abstractmethod

from msgspec.structs import replace

from tui.render.markdown.blocks import Block, Code, Heading, Paragraph, Rows, revised, source_of
from tui.render.markdown.chart_specs import charts_in_prose, fenced_chart
from tui.render.markdown.emphasis import find_emphasis
from tui.render.markdown.long_lines import PIECE, first_piece
from tui.render.markdown.margins import Margin
from tui.render.markdown.tables import Cells, split_row

LINE_COST = 16  # what a line, or a table's cell, counts for beyond its characters


class OpenBlock(ABC):
    def __init__(self, margin: Margin) -> None:
        self.margin = margin
        self.pieces: tuple[Block, ...] = ()
        self.lines: tuple[str, ...] = ()
        self._size = 0

    def add(self, line: str) -> None:
        if self._is_full():
            self._cut(runs_on=False)
        self.lines += (line,)
        self._size += len(line) + LINE_COST

    def break_line(self) -> None:
        self._cut(runs_on=True)

    def finish(self) -> tuple[Block, ...]:
        if self.lines or self._before:
            return (*self.pieces, self._block(runs_on=False))
        return self.pieces

    def _is_full(self) -> bool:
        return self._size > PIECE

    def _cut(self, runs_on: bool) -> None:
        self.pieces += (self._block(runs_on),)
        self.margin = self.margin.below(gap=False, continues=True)
        self.lines, self._size = (), 0

    @property
    def _before(self) -> Block | None:
        return self.pieces[-1] if self.pieces and self.pieces[-1].runs_on else None

    @abstractmethod
    def _block(self, runs_on: bool) -> Block: ...


class OpenParagraph(OpenBlock):
    level = 0  # of the heading that an underline has made of it
    _unclosed: tuple[tuple[str, int], ...] = ()  # signs of emphasis, and the piece that has them
    _mentions_mark = False  # as every chart's spec does

    def finish(self) -> tuple[Block, ...]:
        pieces = self._prose()
        if self._mentions_mark or any('"mark"' in line for line in self.lines):
            return tuple(_with_charts(source_of(pieces), pieces[0].margin)) or pieces
        return pieces

    def add_text(self, text: str) -> None:
        """Add lines of any length."""
        for line in text.split("\n"):
            while len(line) > PIECE:
                self.add(piece := first_piece(line))
                self.break_line()
                line = line[len(piece) :]
            self.add(line)

    def _prose(self) -> tuple[Block, ...]:
        pieces = super().finish()
        return self._emphasis_joined(pieces)[0] if self._unclosed and self.lines else pieces

    def _cut(self, runs_on: bool) -> None:
        super()._cut(runs_on)
        self.pieces, self._unclosed = self._emphasis_joined(self.pieces)
        self._mentions_mark |= '"mark"' in "".join(piece.text for piece in self.pieces[-2:])

    def _emphasis_joined(
        self, pieces: tuple[Block, ...]
    ) -> tuple[tuple[Block, ...], tuple[tuple[str, int], ...]]:
        """Tell the pieces of any emphasis that the last one closes. Also return what stays open."""
        found, unclosed = find_emphasis(pieces[-1].text), dict(self._unclosed)
        for closer in found.unopened:
            if (first := unclosed.pop(closer.signs, None)) is not None:
                pieces = pieces[:first] + _spanned(pieces[first:], closer.signs)
        unclosed |= {opener.signs: len(pieces) - 1 for opener in found.unclosed}
        return pieces, tuple(unclosed.items())

    def _block(self, runs_on: bool) -> Block:
        text = "\n".join(self.lines)
        if self.level:
            return Heading(self.margin, text, runs_on, self._before, level=self.level)
        return Paragraph(self.margin, text, runs_on, self._before)


def _spanned(pieces: tuple[Block, ...], signs: str) -> tuple[Block, ...]:
    """Return the pieces with emphasis that opens in the first and closes in the last."""

    def change(piece: Block) -> Block:
        assert isinstance(piece, Paragraph)
        if piece is pieces[0]:
            return replace(piece, left_open=(*piece.left_open, signs))
        return replace(piece, opened=(*piece.opened, signs))

    return tuple(revised(pieces, change))


def _with_charts(text: str, margin: Margin) -> list[Block]:
    """Return a paragraph as its charts and the prose around them, or [] if it has no chart."""
    blocks: list[Block] = []

    def add_prose(words: str) -> None:
        if words := words.strip():
            paragraph = OpenParagraph(margin.below(gap=True) if blocks else margin)
            paragraph.add_text(words)
            blocks.extend(paragraph._prose())

    position = 0
    for start, end, spec in charts_in_prose(text):
        add_prose(text[position:start])
        place = margin.below(gap=True) if blocks else margin
        blocks.append(Code(place, text[start:end], chart=spec, language="json"))
        position = end
    if blocks:
        add_prose(text[position:])
    return blocks


class _OpenCode(OpenBlock):
    language = ""

    def _is_full(self) -> bool:
        if self._size <= PIECE // 2:
            return False
        # Each piece is highlighted alone, so it should not end within a string or a comment.
        text = "".join(self.lines)
        in_string = any(text.count(quotes) % 2 for quotes in ('"""', "'''", "`"))
        return self._size > PIECE * 2 or not (in_string or text.rfind("/*") > text.rfind("*/"))

    def _block(self, runs_on: bool) -> Block:
        return Code(self.margin, "\n".join(self.lines), runs_on, self._before, None, self.language)


class OpenIndentedCode(_OpenCode):
    def finish(self) -> tuple[Block, ...]:
        while self.lines and not self.lines[-1].strip(" "):
            self.lines = self.lines[:-1]
        return super().finish()


class OpenFence(_OpenCode):
    closed = False

    def __init__(self, margin: Margin, fence: str, language: str, indent: int) -> None:
        super().__init__(margin)
        self.language = language.lower()
        self._fence = fence
        self._indent = indent

    def is_closed_by(self, line: str) -> bool:
        return self._fence in line[: len(self._fence) + 3] and not (
            line.strip(" ").strip(self._fence[0])
        )

    def add_indented(self, line: str) -> None:
        self.add(line[: self._indent].lstrip(" ") + line[self._indent :] if self._indent else line)

    def finish(self) -> tuple[Block, ...]:
        pieces = super().finish() or (self._block(runs_on=False),)
        if self.closed:
            text = source_of(pieces)
            if chart := fenced_chart(text, self.language):
                return (Code(pieces[0].margin, text, chart=chart, language="json"),)
        return pieces


class OpenTable(OpenBlock):
    def __init__(self, margin: Margin, header: Cells, aligns: Cells) -> None:
        super().__init__(margin)
        self._header = self._longest = header
        self._aligns = aligns

    def add(self, line: str) -> None:
        super().add(line)
        self._size += len(self._header) * LINE_COST // 4

    def finish(self) -> tuple[Block, ...]:
        return super().finish() or (self._block(runs_on=False),)

    def _cut(self, runs_on: bool) -> None:
        rows = [split_row(line, len(self._header)) for line in self.lines]
        super()._cut(runs_on)
        self._longest = tuple(
            max(cells, key=len) for cells in zip(self._longest, *rows, strict=True)
        )

    def _block(self, runs_on: bool) -> Block:
        return Rows(
            self.margin,
            "\n".join(self.lines),
            header=self._header,
            aligns=self._aligns,
            above=self._longest if self.pieces else (),
        )
