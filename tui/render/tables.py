"""A table as lines, for the chat and for `ask`."""

from collections.abc import Iterator
from itertools import zip_longest

from rich.cells import cell_len

from models.tables import Table
from tui.render import wording
from tui.render.cells import ColumnCells, cell_span
from tui.render.lines import (
    BOLD,
    FAINT,
    MUTED,
    PLAIN,
    UNBOUNDED,
    WARNING,
    Line,
    StyledText,
    is_unbounded,
    plain,
    shorten,
)
from tui.render.table_files import OWN, incomplete_note
from tui.render.wrap import wrap

GAP = 2
PREVIEW_CELL_LINES = 3
_UNBROKEN_TEXT = 20  # a timestamp fits
_UNBROKEN_LABEL = 12
_WIDEST_PADDING = 80  # in a pipe, one long cell does not widen every row


class _Column:
    def __init__(self, cells: ColumnCells, spans: list[StyledText]) -> None:
        self.label, self.numeric, self.spans = cells.label, cells.numeric, spans
        content = max((cell_len(text) for text, _ in spans), default=1)
        label = cell_len(self.label)
        self.wanted = max(content, label)
        narrowest_label = min(label, max(_UNBROKEN_LABEL, label // 2 + 2), _UNBROKEN_TEXT)
        self.width = max(content if self.numeric else min(content, _UNBROKEN_TEXT), narrowest_label)


def table_lines(table: Table, width: int, max_rows: int | None) -> list[Line]:
    """Return the first rows of the columns that fit or, for a pipe, of every column, exact."""
    count = len(table.rows) if max_rows is None else min(max_rows, len(table.rows))
    if is_unbounded(width):
        return list(exact_lines(table, count))
    height = None if max_rows is None else PREVIEW_CELL_LINES
    columns = _fitted(table, count, width, height)
    lines: list[Line] = []
    if columns:
        lines += _row(columns, [_label(column.label, column.width) for column in columns])
        lines += _row(columns, [[("─" * column.width, FAINT)] for column in columns])
        for row in range(count):
            lines += _row(columns, [_cell(column, row, height) for column in columns])
    if note := _note(table, count, len(columns)):
        lines += wrap(note, width)
    return lines


def exact_lines(table: Table, count: int) -> Iterator[Line]:
    """Yield the first `count` rows with exact values, a line at a time."""
    columns = [
        _exact_column(ColumnCells(table, column), count, is_last=number == len(table.columns))
        for number, column in enumerate(table.columns, 1)
    ]
    yield from map(list, zip(*columns, strict=True))
    if note := _note(table, count, len(columns)):
        yield note


def _exact_column(cells: ColumnCells, count: int, is_last: bool) -> Iterator[StyledText]:
    """Return the label, the rule and the cells, each padded as far as the next column."""
    spans = list(map(cell_span, cells.values(count)))
    texts, styles = [text for text, _ in spans], [style for _, style in spans]
    sizes = [len(text) if text.isascii() else cell_len(text) for text in texts]
    label = cell_len(cells.label)
    width = min(max(label, max(sizes, default=1)), _WIDEST_PADDING)
    rows = zip(
        [cells.label, "─" * width, *texts],
        [label, width, *sizes],
        [BOLD, FAINT, *styles],
        strict=True,
    )
    gap = "" if is_last else " " * GAP
    if cells.numeric:
        return ((" " * (width - size) + text + gap, style) for text, size, style in rows)
    if is_last:
        return ((text, style) for text, _, style in rows)
    return ((text + " " * (width - size) + gap, style) for text, size, style in rows)


def _fitted(table: Table, count: int, width: int, height: int | None) -> list[_Column]:
    """Return as many columns as fit at their narrowest, widened to share the spare room."""
    columns: list[_Column] = []
    spare = width + GAP
    for source in table.columns:
        cells = ColumnCells(table, source)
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


def _label(label: str, width: int) -> list[StyledText]:
    if cell_len(label) <= width:
        return [(label, BOLD)]
    breakable = label[: width * PREVIEW_CELL_LINES + 1].replace("_", "_ ").replace(".", ". ")
    pieces = _pieces(breakable, width, PREVIEW_CELL_LINES)
    return [(piece.replace("_ ", "_").replace(". ", "."), BOLD) for piece in pieces]


def _cell(column: _Column, row: int, height: int | None) -> list[StyledText]:
    text, style = span = column.spans[row]
    if cell_len(text) <= column.width:
        return [span]
    return [(piece, style) for piece in _pieces(text, column.width, height)]


def _pieces(text: str, width: int, height: int | None) -> list[str]:
    pieces = [plain(line) for line in wrap([(text, PLAIN)], width)] or [""]
    if height and len(pieces) > height:
        pieces[height - 1 :] = [pieces[height - 1] + "…"]
    return [shorten(piece, width) for piece in pieces]


def _row(columns: list[_Column], cells: list[list[StyledText]]) -> list[Line]:
    lines = []
    for pieces in zip_longest(*cells, fillvalue=("", PLAIN)):
        line: Line = []
        owed = 0  # padding is written only when something follows it
        for column, span in zip(columns, pieces, strict=True):
            padding = max(column.width - cell_len(span[0]), 0)
            before = padding if column.numeric else 0
            if span[0]:
                if owed + before:
                    line.append((" " * (owed + before), PLAIN))
                line.append(span)
                owed = GAP + padding - before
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
    if table.own:
        counts.append(OWN)
    note: Line = [(" · ".join(counts), MUTED)] if counts else []
    return [*note, (" · ", MUTED), (incomplete_note(table), WARNING)] if table.capped else note
