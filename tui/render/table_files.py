"""A table as CSV, TSV, JSON, Markdown or xlsx, with exact values and no live formula."""

import re
from collections.abc import Iterable, Sequence
from contextlib import closing

from models.column_types import PHONE_NUMBER
from models.scalars import read_number
from models.tables import Table
from models.values import Json, JsonObject
from models.values import to_json as json_text
from tui.render.cells import ColumnCells, exact, is_absent
from tui.render.lines import clean

INCOMPLETE = "This result reached the service's limit, so it may be incomplete."
INCOMPLETE_SOURCE = "Its source reached the service's limit, so it may be incomplete."
OWN = "Made by you, not by the agent."

WORKBOOK_SECONDS, WORKBOOK_MEMORY = 600, 4 << 30

_FORMULA = re.compile(r"[\t\r]|[\s\x00-\x1f\ufeff]*[-=+@＝＋－＠]")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')  # a spreadsheet may take any of these as a separator
_SPLITS_WHEN_PASTED = re.compile(r'^"|[\t\r\n]')
_MARKDOWN_MARK = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])")
_MAYBE_MARKDOWN = re.compile(r"[\\`*\[\]<>|~&$_\n]")  # far quicker to look for, and few cells match


def incomplete_note(table: Table) -> str:
    """Return the sentence which says that a table may be incomplete, or "" if it is whole."""
    return "" if not table.capped else INCOMPLETE_SOURCE if table.own else INCOMPLETE


def notes_on(table: Table) -> list[str]:
    """Return the sentences that must go wherever a table goes."""
    return list(filter(None, (OWN if table.own else "", incomplete_note(table))))


def to_csv(table: Table) -> str:
    """Return CSV with empty fields for null and missing cells, and `""` for empty text."""
    return _delimited(table, ",")


def to_tsv(table: Table) -> str:
    """Return tab-separated text, which can be pasted into a spreadsheet."""
    return _delimited(table, "\t")


def to_json(table: Table) -> str:
    """Return an array with an object on each line, whose keys are in the columns' order."""
    rows = (in_column_order(table, row) for row in table.rows)
    return "[\n" + ",\n".join(map(json_text, rows)) + "\n]\n" if table.rows else "[]\n"


def to_markdown(table: Table) -> str:
    columns = [ColumnCells(table, column) for column in table.columns]
    lines = [
        _markdown_row(_markdown_cell(cells.label) for cells in columns),
        _markdown_row("---:" if cells.numeric else "---" for cells in columns),
    ]
    written = [map(_markdown_cell, cells.values()) for cells in columns]
    lines += map(_markdown_row, zip(*written, strict=True))
    notes = " ".join(notes_on(table))
    return "\n".join([*lines, "", notes] if notes else lines) + "\n"


async def to_workbook(tables: Sequence[Table]) -> bytes:
    """Return an xlsx file. A child process makes it, because a thread would hold up the keys."""
    from tui.job_process import JobProcess

    limits = WORKBOOK_SECONDS, WORKBOOK_MEMORY
    with closing(
        JobProcess("tui.render.workbook_worker", "the workbook's writer", *limits)
    ) as child:
        workbook: bytes = await child.run("to_xlsx", tables)
    return workbook


def in_column_order(table: Table, row: JsonObject) -> JsonObject:
    """Return a row's values as they are written out, in the order of the columns."""
    present = (column for column in table.columns if column.name in row)
    values = {column.name: table.type_of(column).plain(row[column.name]) for column in present}
    return values | {name: value for name, value in row.items() if name not in values}


def cell_text(value: Json, numeric: bool = False) -> str:
    """Return one cell to paste, quoted only where a spreadsheet would make several cells of it."""
    text = "" if value is None else _guarded(value, numeric)
    return _field(value, numeric) if _SPLITS_WHEN_PASTED.search(text) else text


def tsv_row(values: Iterable[Json]) -> str:
    return "\t".join(map(_field, values))


def delimited_rows(table: Table, separator: str) -> list[str]:
    """Return a line for each row, with no header."""
    columns = [ColumnCells(table, column) for column in table.columns]
    fields = [[_field(value, cells.numeric) for value in cells.values()] for cells in columns]
    lines = map(separator.join, zip(*fields, strict=True))
    if len(columns) == 1:  # readers skip a blank line, which would lose the row
        return [line if line.strip() else f'"{line}"' for line in lines]
    return list(lines)


def _delimited(table: Table, separator: str) -> str:
    header = separator.join(_field(column.name) for column in table.columns)
    return "\n".join([header, *delimited_rows(table, separator)]) + "\n"


def _guarded(value: Json, numeric: bool) -> str:
    """Return the exact value, after an apostrophe if a spreadsheet would run it as a formula."""
    text = exact(value)
    if not _FORMULA.match(text):
        return text
    is_number = text.lstrip(" ")[:1] in "+-" and read_number(value) is not None
    return text if is_number and (numeric or not PHONE_NUMBER.fullmatch(text)) else "'" + text


def _field(value: Json, numeric: bool = False) -> str:
    # The csv module cannot write null and empty text differently before Python 3.12.
    if is_absent(value):
        return ""
    text = _guarded(value, numeric)
    return '"' + text.replace('"', '""') + '"' if not text or _NEEDS_QUOTES.search(text) else text


def _markdown_row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _markdown_cell(value: Json) -> str:
    if value is None:
        return "*null*"
    text = clean(exact(value))
    if _MAYBE_MARKDOWN.search(text):
        return _MARKDOWN_MARK.sub(lambda mark: "\\" + mark[0], text).replace("\n", "<br>")
    return text
