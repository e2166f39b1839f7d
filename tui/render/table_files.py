"""A table as a file. Values are written as received, but for the guard on formulas."""

import re
from collections.abc import Iterable

from models.tables import Table
from models.values import Json, JsonObject
from models.values import to_json as json_text
from tui.render.cells import MISSING, ColumnCells, as_number, exact
from tui.render.lines import clean

INCOMPLETE = "This result reached the service's limit, so it may be incomplete."

_FORMULA = re.compile(r"[\t\r]|[\s\x00-\x1f\ufeff]*[-=+@＝＋－＠]")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')  # a spreadsheet may take any of these as a separator
_SPLITS_WHEN_PASTED = re.compile(r'^"|[\t\r\n]')
_MARKDOWN_MARK = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])")
_MAYBE_MARKDOWN = re.compile(r"[\\`*\[\]<>|~&$_\n]")  # far quicker to look for, and few cells match


def to_csv(table: Table) -> str:
    """Null and missing cells are empty fields, and empty text is a pair of quotes."""
    return _delimited(table, ",")


def to_tsv(table: Table) -> str:
    """The form to paste into a spreadsheet."""
    return _delimited(table, "\t")


def to_json(table: Table) -> str:
    """An array with an object a line, whose keys are in the columns' order."""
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
    return "\n".join([*lines, "", INCOMPLETE] if table.capped else lines) + "\n"


def in_column_order(table: Table, row: JsonObject) -> JsonObject:
    return {column.name: row[column.name] for column in table.columns if column.name in row} | row


def cell_text(value: Json) -> str:
    """One cell to paste. It is quoted only where a spreadsheet would make several cells of it."""
    text = "" if value is None else _guarded(value)
    return _field(value) if _SPLITS_WHEN_PASTED.search(text) else text


def _guarded(value: Json) -> str:
    """The exact value, after an apostrophe if a spreadsheet would run it."""
    text = exact(value)
    return "'" + text if _FORMULA.match(text) and as_number(value) is None else text


def tsv_row(values: Iterable[Json]) -> str:
    return "\t".join(map(_field, values))


def _delimited(table: Table, separator: str) -> str:
    names = [column.name for column in table.columns]
    lines = [separator.join(map(_field, names))]
    lines += (separator.join(map(_field, map(row.get, names))) for row in table.rows)
    return "\n".join(lines) + "\n"


def _field(value: Json) -> str:
    # The csv module cannot write null and empty text differently before Python 3.12.
    if value is None or value is MISSING:
        return ""
    text = _guarded(value)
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
