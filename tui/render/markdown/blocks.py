"""The immutable pieces of a document, each of which draws itself alone."""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from models.values import JsonObject
from tui.render.code import panel
from tui.render.lines import BOLD, FAINT, MUTED, PLAIN, Line, TextStyle, is_unbounded
from tui.render.markdown.inline import passages
from tui.render.markdown.margins import Margin
from tui.render.markdown.passage import Passage, flow
from tui.render.markdown.tables import Cells, split_row, table_lines

_MAJOR_HEADING = TextStyle("primary", bold=True)


class Block(Struct, frozen=True, eq=False):
    margin: Margin
    text: str
    runs_on: bool = False  # it ends within a very long line
    before: "Block | None" = None  # the piece that runs on into this one
    chart: JsonObject | None = None

    def lines(self, width: int) -> list[Line]:
        pieces = [self]
        if is_unbounded(width):
            if self.runs_on:
                return []  # a pipe gets the line unbroken, from its last piece
            while pieces[-1].before:
                pieces.append(pieces[-1].before)
        margin = pieces[-1].margin
        prefixes = margin.prefixes().within(width)
        room = width if is_unbounded(width) else width - len(prefixes.rest)
        lines = pieces.pop()._body(room)
        for piece in reversed(pieces):
            first, *rest = piece._body(room) or [[]]
            lines = lines or [[]]
            lines[-1] += first
            lines += rest
        lines = prefixes.before(lines)
        if margin.gap and lines:
            return [[(prefixes.gap, MUTED)] if prefixes.gap else [], *lines]
        return lines

    def estimate(self, width: int) -> int:
        """Return roughly how many lines it has, without drawing it."""
        room = max(width - 2 * len(self.margin.containers), 1)
        breaks = self.text.count("\n")
        return self.margin.gap + 1 + max(breaks, breaks // 2 + len(self.text) // room)

    def _body(self, width: int) -> list[Line]:
        raise NotImplementedError


class Paragraph(Block, frozen=True):
    opened: tuple[str, ...] = ()  # the signs of emphasis that an earlier piece begins
    left_open: tuple[str, ...] = ()  # and of that which a later piece ends

    def passages(self, style: TextStyle = PLAIN) -> list[Passage]:
        parts = passages(self.text, style, self.opened, self.left_open)
        if self.runs_on and parts and self.text.endswith(" "):
            parts[-1].spans.append((" ", style))
        return parts

    def _body(self, width: int) -> list[Line]:
        return flow(self.passages(), width)


class Heading(Paragraph, frozen=True):
    level: int = 1

    def _body(self, width: int) -> list[Line]:
        return flow(self.passages(_MAJOR_HEADING if self.level <= 3 else BOLD), width)


class Rule(Block, frozen=True):
    def _body(self, width: int) -> list[Line]:
        return [[("─" * (3 if is_unbounded(width) else width), FAINT)]]


class Code(Block, frozen=True):
    language: str = ""

    def _body(self, width: int) -> list[Line]:
        return panel(self.text, self.language, width)


class Rows(Block, frozen=True):
    """A table, or some of the rows of a long one."""

    header: Cells = ()
    aligns: Cells = ()
    above: Cells = ()  # each column's longest cell in the earlier pieces, if there are any

    def estimate(self, width: int) -> int:
        return super().estimate(width) + (0 if self.above else 2)

    def cells(self) -> list[Cells]:
        return [split_row(line, len(self.header)) for line in self.text.split("\n") if line]

    def _body(self, width: int) -> list[Line]:
        return table_lines(self.header, self.aligns, self.above, self.cells(), width)


def revised(blocks: Sequence[Block], change: Callable[[Block], Block]) -> list[Block]:
    """Apply a change to each block, and keep the pieces of a long line linked to each other."""
    result: list[Block] = []
    for block in map(change, blocks):
        is_stale = block.before and result and block.before is not result[-1]
        result.append(replace(block, before=result[-1]) if is_stale else block)
    return result


def passages_of(pieces: Sequence[Block]) -> list[Passage]:
    """Return the passages of a paragraph that was cut into these pieces."""
    found: list[Passage] = []
    for piece in pieces:
        parts = piece.passages() if isinstance(piece, Paragraph) else []
        if piece.before and found and parts:
            found[-1].spans.extend(parts.pop(0).spans)
        found += parts
    return found


def rows_of(pieces: Sequence[Block]) -> list[Cells]:
    return [row for piece in pieces if isinstance(piece, Rows) for row in piece.cells()]


def source_of(pieces: Sequence[Block]) -> str:
    """Return the text of a block that was cut into these pieces."""
    return "".join(piece.text if piece.runs_on else piece.text + "\n" for piece in pieces)[:-1]
