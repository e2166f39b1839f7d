"""Blocks that are still being read. A long one is cut into pieces as it grows.

Every field is immutable, so a shallow copy of a draft can be finished without harm to it.
"""

import json
from abc import ABC, abstractmethod

from models.values import JsonObject
from tui.render.markdown.blocks import Block, Code, Heading, Paragraph, Rows, source_of
from tui.render.markdown.margins import Margin
from tui.render.markdown.tables import Cells, split_row

PIECE = 2_400  # characters, which bounds the work of drawing one block
LINE_COST = 16  # what a line, or a table's cell, counts for beyond its characters
LARGEST_CHART = 1_000_000  # characters

_CHART_LANGUAGES = ("", "json", "vega", "vega-lite", "vegalite", "vega_lite", "vl")
_CHART_VIEWS = ("layer", "concat", "hconcat", "vconcat", "facet", "repeat", "mark")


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
        containers = self.margin.containers
        self.margin = Margin(containers, len(containers), gap=False, continues=True)
        self.lines, self._size = (), 0

    @property
    def _before(self) -> Block | None:
        return self.pieces[-1] if self.pieces and self.pieces[-1].runs_on else None

    @abstractmethod
    def _block(self, runs_on: bool) -> Block: ...


class ParagraphDraft(OpenBlock):
    level = 0  # of the heading that an underline has made of it

    def _block(self, runs_on: bool) -> Block:
        text = "\n".join(self.lines)
        if self.level:
            return Heading(self.margin, text, runs_on, self._before, level=self.level)
        return Paragraph(self.margin, text, runs_on, self._before)


class _CodeDraft(OpenBlock):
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


class IndentedDraft(_CodeDraft):
    def finish(self) -> tuple[Block, ...]:
        while self.lines and not self.lines[-1].strip(" "):
            self.lines = self.lines[:-1]
        return super().finish()


class FenceDraft(_CodeDraft):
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
        if self.closed and self.language in _CHART_LANGUAGES:
            text = source_of(pieces)
            if chart := _chart_in(text, self.language):
                return (Code(pieces[0].margin, text, chart=chart, language="json"),)
        return pieces


class TableDraft(OpenBlock):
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


def _chart_in(text: str, language: str) -> JsonObject | None:
    """The Vega-Lite spec that a fence holds, if it holds one."""
    if len(text) > LARGEST_CHART or '"mark"' not in text:
        return None
    try:
        spec = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if not isinstance(spec, dict) or not any(view in spec for view in _CHART_VIEWS):
        return None
    declared = "vega-lite" in str(spec.get("$schema")) or language.startswith("v")
    return spec if declared or ("data" in spec and '"encoding"' in text) else None
