"""The immutable pieces of a document, each of which draws itself alone."""

from typing import NamedTuple

from msgspec import Struct

from models.values import JsonObject
from tui.render.code import highlight, panel
from tui.render.lines import BOLD, FAINT, MUTED, PLAIN, UNBOUNDED, Ink, Line
from tui.render.markdown.inline import flow, passages
from tui.render.markdown.tables import Cells, split_row, table_lines

_HEADING_INKS = {
    1: Ink("primary", bold=True, underline=True),
    2: Ink("primary", bold=True),
    3: Ink("primary", bold=True),
}


class Margin(NamedTuple):
    """The bullets, numbers and bars to the left of a block."""

    first: str
    rest: str
    gap: str | None  # of the blank line above, if there is one


class Block(Struct, frozen=True, eq=False):
    margin: Margin
    text: str
    runs_on: bool = False  # it ends within a very long line
    before: "Block | None" = None  # the piece that runs on into this one
    chart: JsonObject | None = None

    def lines(self, width: int) -> list[Line]:
        if width < UNBOUNDED:
            return self._in_margin(
                self._body(width - len(self._fit(self.margin.rest, width))), width
            )
        if self.runs_on:
            return []  # a pipe gets the line unbroken, from its last piece
        pieces = [self]
        while pieces[-1].before:
            pieces.append(pieces[-1].before)
        body = pieces[-1]._body(width)
        for piece in reversed(pieces[:-1]):
            first, *rest = piece._body(width) or [[]]
            body[-1:] = [body[-1] if body else [], *rest]
            body[-1 - len(rest)] += first
        return pieces[-1]._in_margin(body, width)

    def estimate(self, width: int) -> int:
        """Roughly how many lines it has."""
        room = max(width - len(self.margin.rest), 1)
        breaks = self.text.count("\n")
        return (self.margin.gap is not None) + 1 + max(breaks, breaks // 2 + len(self.text) // room)

    def _body(self, width: int) -> list[Line]:
        raise NotImplementedError

    def _in_margin(self, body: list[Line], width: int) -> list[Line]:
        first, rest, gap = self.margin
        if first:
            first, rest = self._fit(first, width), self._fit(rest, width)
            body = [
                [(rest if index else first, MUTED), *line]
                for index, line in enumerate(body or [[]])
            ]
        if gap is None or not body:
            return body
        return [[(gap[: width // 2], MUTED)] if gap else [], *body]

    @staticmethod
    def _fit(margin: str, width: int) -> str:
        """Deep nesting leaves half of the width for the text."""
        return margin[max(len(margin) - width // 2, 0) :]


class Paragraph(Block, frozen=True):
    def _body(self, width: int) -> list[Line]:
        lines = flow(passages(self.text, self._ink), width)
        if self.runs_on and lines and width >= UNBOUNDED and self.text.endswith(" "):
            lines[-1].append((" ", PLAIN))
        return lines

    @property
    def _ink(self) -> Ink:
        return PLAIN


class Heading(Paragraph, frozen=True):
    level: int = 1

    @property
    def _ink(self) -> Ink:
        return _HEADING_INKS.get(self.level, BOLD)


class Rule(Block, frozen=True):
    def _body(self, width: int) -> list[Line]:
        return [[("─" * (3 if width >= UNBOUNDED else width), FAINT)]]


class Code(Block, frozen=True):
    language: str = ""

    def _body(self, width: int) -> list[Line]:
        return panel(highlight(self.text, self.language), width)


class Rows(Block, frozen=True):
    """Some of a table."""

    header: Cells = ()
    aligns: Cells = ()
    above: Cells = ()  # each column's longest cell in the earlier pieces, if there are any

    def estimate(self, width: int) -> int:
        return super().estimate(width) + (0 if self.above else 2)

    def _body(self, width: int) -> list[Line]:
        rows = [split_row(line, len(self.header)) for line in self.text.split("\n") if line]
        return table_lines(self.header, self.aligns, self.above, rows, width)
