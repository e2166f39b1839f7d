"""A table as lines, for the chat and for `ask`."""

from itertools import zip_longest

from rich.cells import cell_len

from models.tables import Table
from tui.render import wording
from tui.render.cells import ColumnCells
from tui.render.lines import (
    BOLD,
    FAINT,
    MUTED,
    PLAIN,
    UNBOUNDED,
    WARNING,
    Line,
    Span,
    plain,
    shorten,
)
from tui.render.table_files import INCOMPLETE
from tui.render.wrap import wrap

GAP = 2
PREVIEW_CELL_LINES = 3
_UNBROKEN_TEXT = 20  # a timestamp fits
_UNBROKEN_LABEL = 12
_WIDEST_PADDING = 80  # in a pipe, one long cell does not widen every row


class _Column:
    def __init__(self, cells: ColumnCells, spans: list[Span]) -> None:
        self.label, self.numeric, self.spans = cells.label, cells.numeric, spans
        content = max((cell_len(text) for text, _ in spans), default=1)
        label = cell_len(self.label)
        self.wanted = max(content, label)
        narrowest_label = min(label, max(_UNBROKEN_LABEL, label // 2 + 2), _UNBROKEN_TEXT)
        self.width = max(content if self.numeric else min(content, _UNBROKEN_TEXT), narrowest_label)


def table_lines(table: Table, width: int, max_rows: int | None) -> list[Line]:
    """The first rows, of the columns that fit. In a pipe, every column with exact values."""
    count = len(table.rows) if max_rows is None else min(max_rows, len(table.rows))
    height = None if max_rows is None else PREVIEW_CELL_LINES
    piped = width > UNBOUNDED // 2  # a caller may have taken an indent off it
    columns = _exact_columns(table, count) if piped else _fitted(table, count, width, height)
    lines: list[Line] = []
    if columns:
        labels = [[(c.label, BOLD)] if piped else _label(c.label, c.width) for c in columns]
        lines += _row(columns, labels)
        lines += _row(columns, [[("─" * column.width, FAINT)] for column in columns])
        for row in range(count):
            cells = [[c.spans[row]] if piped else _cell(c, row, height) for c in columns]
            lines += _row(columns, cells)
    if note := _note(table, count, len(columns)):
        lines += wrap(note, width)
    return lines


def _exact_columns(table: Table, count: int) -> list[_Column]:
    columns = []
    for source in table.columns:
        cells = ColumnCells(table, source, count)
        columns.append(column := _Column(cells, [cells.exact(row) for row in range(count)]))
        column.width = min(column.wanted, _WIDEST_PADDING)
    return columns


def _fitted(table: Table, count: int, width: int, height: int | None) -> list[_Column]:
    """As many columns as fit at their narrowest, with what is left shared among them."""
    columns: list[_Column] = []
    spare = width + GAP
    for source in table.columns:
        cells = ColumnCells(table, source, count)
        limit = width * height if height else UNBOUNDED
        column = _Column(cells, [cells.shown(row, limit) for row in range(count)])
        column.width = min(column.width, width)
        if column.width + GAP > spare:
            break
        columns.append(column)
        spare -= column.width + GAP
    for served, column in enumerate(sorted(columns, key=lambda c: c.wanted - c.width)):
        share = min(column.wanted - column.width, spare // (len(columns) - served))
        column.width += share
        spare -= share
    return columns


def _label(label: str, width: int) -> list[Span]:
    if cell_len(label) <= width:
        return [(label, BOLD)]
    breakable = label[: width * PREVIEW_CELL_LINES + 1].replace("_", "_ ").replace(".", ". ")
    pieces = _pieces(breakable, width, PREVIEW_CELL_LINES)
    return [(piece.replace("_ ", "_").replace(". ", "."), BOLD) for piece in pieces]


def _cell(column: _Column, row: int, height: int | None) -> list[Span]:
    text, ink = span = column.spans[row]
    if cell_len(text) <= column.width:
        return [span]
    return [(piece, ink) for piece in _pieces(text, column.width, height)]


def _pieces(text: str, width: int, height: int | None) -> list[str]:
    pieces = [plain(line) for line in wrap([(text, PLAIN)], width)] or [""]
    if height and len(pieces) > height:
        pieces[height - 1 :] = [pieces[height - 1] + "…"]
    return [shorten(piece, width) for piece in pieces]


def _row(columns: list[_Column], cells: list[list[Span]]) -> list[Line]:
    lines = []
    for pieces in zip_longest(*cells, fillvalue=("", PLAIN)):
        line: Line = []
        owed = 0  # padding is written only when something follows it
        for column, span in zip(columns, pieces, strict=True):
            padding = max(column.width - cell_len(span[0]), 0)
            if span[0]:
                if lead := owed + padding * column.numeric:
                    line.append((" " * lead, PLAIN))
                line.append(span)
                owed = GAP + padding * (not column.numeric)
            else:
                owed += GAP + padding
        lines.append(line)
    return lines


def _note(table: Table, rows: int, columns: int) -> Line:
    counts = []
    if not table.rows:
        counts.append("No rows")
    elif rows < len(table.rows):
        counts.append(f"{rows:,} of {wording.count(len(table.rows), 'row')}")
    elif table.capped:
        counts.append(wording.count(rows, "row"))
    if columns < len(table.columns):
        counts.append(f"{columns:,} of {wording.count(len(table.columns), 'column')}")
    note: Line = [(" · ".join(counts), MUTED)] if counts else []
    return [*note, (" · ", MUTED), (INCOMPLETE, WARNING)] if table.capped else note
