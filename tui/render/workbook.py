"""Tables as an xlsx workbook. A value that a cell cannot hold exactly is written as text."""

import io
import re
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from functools import cache, partial

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from models.errors import InputError
from models.tables import Table
from models.values import Json
from tui.render.cells import SAMPLE_ROWS, ColumnCells, exact, is_absent
from tui.render.lines import one_line
from tui.render.table_files import notes_on

MAX_ROWS, MAX_COLUMNS, MAX_TEXT = 1_048_575, 16_384, 32_767  # the format's limits
SOURCES = "Sources"
_CELL_DIGITS = 15  # a spreadsheet shows no more, and turns any others into zeros on an edit
_EARLIEST = datetime(1900, 3, 1)  # spreadsheets disagree about the days before
_NAME_LENGTH = 31
_WIDEST = 50
_LINE_HEIGHT, _TALLEST_ROW = 15, 409  # points
_BARRED_IN_NAMES = re.compile(r"[\[\]:*?/\\'\ud800-\udfff\ufffe\uffff]")
_EXACT_TYPE = re.compile(r"(big)?(numeric|decimal)", re.IGNORECASE)
_DECIMALS = re.compile(r"\.([0-9]{1,15})%?$")
_FINER_THAN_MILLISECONDS = re.compile(r"\.[0-9]{3}0*[1-9]")


class _Double(float):
    """A number that is written with all its 17 digits. XlsxWriter would write 16."""

    def __format__(self, _: str) -> str:
        return repr(float(self)).removesuffix(".0")


def to_xlsx(tables: Sequence[Table]) -> bytes:
    """Return a workbook with a sheet for each table, and a last one of their questions and SQL."""
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as workbook:
        _Writer(workbook).write(tables)
    return file.getvalue()


class _Writer:
    def __init__(self, workbook: Workbook) -> None:
        self._workbook = workbook
        self._bold = workbook.add_format({"bold": True, "bottom": 1})
        self._bold_right = workbook.add_format({"bold": True, "bottom": 1, "align": "right"})
        self._wrapped = workbook.add_format({"text_wrap": True, "valign": "top"})
        self._number_format = cache(lambda code: workbook.add_format({"num_format": code}))

    def write(self, tables: Sequence[Table]) -> None:
        named = dict(zip(_sheet_names(tables), tables, strict=True))
        for name, table in named.items():
            if len(table.rows) > MAX_ROWS or len(table.columns) > MAX_COLUMNS:
                raise InputError(f"{name} is too large for a sheet. Save it as CSV.")
            sheet = self._workbook.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            for place, column in enumerate(table.columns):
                self._column(sheet, place, ColumnCells(table, column))
        self._sources(named)

    def _column(self, sheet: Worksheet, place: int, cells: ColumnCells) -> None:
        values = cells.values()
        widest = max(map(len, map(exact, [cells.column.name, *values[:SAMPLE_ROWS]])))
        sheet.set_column(place, place, min(max(widest, 10) + 3, _WIDEST))
        heading = self._bold_right if cells.numeric or cells.type.temporal else self._bold
        self._text(sheet, 0, place, cells.column.name, heading)
        typed = partial(self._typed, cells)
        typed_text = cache(typed)  # reading a date or a number is slow, and values repeat
        for row, value in enumerate(values, 1):
            if is_absent(value):
                continue
            if cell := typed_text(value) if isinstance(value, str) else typed(value):
                sheet.write(row, place, *cell)
            elif len(text := exact(value)) <= MAX_TEXT:
                self._text(sheet, row, place, text)
            else:
                raise InputError(
                    f"Row {row:,} of {cells.label} in {sheet.name} has more than the "
                    f"{MAX_TEXT:,} characters that a cell holds. Save that table as CSV or JSON."
                )

    def _typed(self, cells: ColumnCells, value: Json) -> tuple[object, Format | None] | None:
        """Return a boolean, a time or a number with its format, or None if it must be text."""
        if cells.type.identifier and cells.type.declared_text:
            return None
        typed = cells.type.read(value)
        if isinstance(typed, bool):
            return typed, None
        if isinstance(typed, datetime):
            if typed < _EARLIEST or _FINER_THAN_MILLISECONDS.search(exact(value)):
                return None
            clock = " hh:mm:ss.000" if typed.microsecond else " hh:mm:ss"
            is_day = cells.type.kind == "date" and typed.time() == datetime.min.time()
            return typed, self._number_format("yyyy-mm-dd" + ("" if is_day else clock))
        if isinstance(typed, int | Decimal) and _cell_holds(Decimal(typed), cells):
            digits = "0" if typed == int(typed) else "General"  # General shortens long integers
            unit = cells.type.unit
            if (unit or cells.type.declared_text) and (written := _DECIMALS.search(exact(value))):
                digits = "0." + "0" * len(written[1])  # so that 1.10 does not read as 1.1
            code = f'{digits}"%"' if unit == "%" else f'"{unit}"{digits}' if unit else digits
            number = float(typed)
            is_rounded = float(f"{number:.16G}") != number
            return _Double(number) if is_rounded else number, self._number_format(code)
        return None

    def _text(
        self, sheet: Worksheet, row: int, place: int, text: str, style: Format | None = None
    ) -> None:
        text = text.encode("utf-8", "backslashreplace").decode()
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for XML
            sheet.write_rich_string(row, place, text[0], text[1], text[2:])
        else:
            sheet.write_string(row, place, text, style)

    def _sources(self, named: dict[str, Table]) -> None:
        sheet = self._workbook.add_worksheet(SOURCES)
        widths = {"Sheet": 32, "Rows": 9, "Question": 50, "Note": 36, "Query": 90}
        for place, (heading, width) in enumerate(widths.items()):
            sheet.set_column(place, place, width, self._wrapped)
            self._text(sheet, 0, place, heading, self._bold)
        for row, (name, table) in enumerate(named.items(), 1):
            query = [table.query[at : at + MAX_TEXT] for at in range(0, len(table.query), MAX_TEXT)]
            texts = [name, "", table.question, " ".join(notes_on(table)), *query]
            for place, text in enumerate(texts):
                if text:
                    self._text(sheet, row, place, text)
            sheet.write_number(row, 1, len(table.rows))
            # LibreOffice does not fit a row to its text, and would show one line of the query.
            lines = max(map(_wrapped_lines, texts, widths.values()))
            sheet.set_row(row, min(_LINE_HEIGHT * (lines + 1), _TALLEST_ROW))


def _wrapped_lines(text: str, width: int) -> int:
    return sum(1 + len(line) // width for line in text.splitlines())


def _cell_holds(number: Decimal, cells: ColumnCells) -> bool:
    """Return whether a cell keeps every digit. It does for a fraction that is itself a double."""
    if not number.is_finite() or (number and not -300 < number.adjusted() < _CELL_DIGITS):
        return False
    digits = number.as_tuple().digits
    if not any(digits[_CELL_DIGITS:]):
        return True
    return not _EXACT_TYPE.match(cells.column.type) and Decimal(repr(float(number))) == number


def _sheet_names(tables: Sequence[Table]) -> list[str]:
    taken = {SOURCES.lower(), "history"}  # Excel keeps the second for itself
    names = []
    for table in tables:
        base = _BARRED_IN_NAMES.sub("_", one_line(table.name[:200])).strip() or "Result"
        name, copy = base[:_NAME_LENGTH], 1
        while name.lower() in taken:
            copy += 1
            name = f"{base[: _NAME_LENGTH - len(str(copy)) - 1]} {copy}"
        taken.add(name.lower())
        names.append(name)
    return names
