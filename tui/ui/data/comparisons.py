"""The smallest parts of a filter: one comparison on a column, or words to find in any cell."""

import operator
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, TypeAlias

from models.errors import InputError
from models.scalars import read_number, read_time
from models.tables import Table
from tui.render.cells import ColumnCells, exact, is_absent

RowTest: TypeAlias = Callable[[int], bool]

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_DAY_FORMATS = ("%Y-%m-%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_MONTH_FORMATS = ("%Y-%m", "%b %Y", "%B %Y")
_CLOCK_FORMATS = ("%H:%M", "%H:%M:%S", "%I:%M %p", "%I %p", "%I:%M%p", "%I%p")
_FIGURE = re.compile(r"[-+$€£¥₹]*\.?[0-9][-0-9.,:/% ]*")
_YEAR_LAST = re.compile(r"[0-9]{1,2}[-./][0-9]{1,2}[-./][0-9]{4}.*")
_SHAPE = str.maketrans("123456789", "0" * 9)
_TICK = timedelta(microseconds=1)


def mention(table: Table, words: str) -> RowTest:
    """Return a test of whether any cell of a row contains the words, in any letter case."""
    columns = [ColumnCells(table, column) for column in table.columns]
    wanted = words.casefold()

    def test(row: int) -> bool:
        values = [cells.value(row) for cells in columns]
        if row < len(table.formatted):
            values += table.formatted[row].values()
        return wanted in "\n".join(map(exact, values)).casefold()

    return test


def is_null(cells: ColumnCells) -> RowTest:
    return lambda row: is_absent(cells.value(row))


def negated(test: RowTest) -> RowTest:
    return lambda row: not test(row)


def comparison(cells: ColumnCells, sign: str, wanted: str) -> RowTest:
    """Return a test of a column against a value. Raises InputError if they cannot be compared.

    `!=` and `!~` keep exactly the rows that `=` and `~` drop, so they keep null cells.
    """
    if sign[0] == "!":
        return negated(comparison(cells, sign[1], wanted))
    if sign == "~" or cells.type.kind == "text":
        if sign in _ORDERINGS:
            _check_order_as_text(cells, wanted)
        return _as_text(cells, sign, wanted.casefold())
    if not (span := _span(cells, wanted)):
        as_text = _as_text(cells, sign, wanted.casefold())
        if sign == "=" and any(map(as_text, range(len(cells.table.rows)))):
            return as_text  # such as N/A among numbers
        raise InputError(_mismatch(cells, wanted))
    first, last = span
    bound = first if sign in ("<", ">=") else last

    def test(row: int) -> bool:
        value: Any = cells.type.read(cells.table.rows[row].get(cells.column.name))
        if value is None or value != value:  # NaN is neither more nor less than a number
            return False
        return bool(first <= value <= last if sign == "=" else _ORDERINGS[sign](value, bound))

    return test


def _check_order_as_text(cells: ColumnCells, wanted: str) -> None:
    """Raise InputError where figures would be misordered as text, in which 10 comes before 9."""
    if not _FIGURE.fullmatch(wanted):
        return
    if _YEAR_LAST.fullmatch(wanted):
        raise InputError(f"{cells.label} holds text, so it cannot be compared with a date.")
    shape = wanted.translate(_SHAPE)
    texts = (exact(value) for value in cells.values() if not is_absent(value))
    if unlike := [text for text in texts if text.translate(_SHAPE) != shape]:
        example = next((text for text in unlike if text and read_number(text) is None), unlike[0])
        raise InputError(f"{cells.label} holds text such as {example:.40}, unlike {wanted}.")


def _as_text(cells: ColumnCells, sign: str, wanted: str) -> RowTest:
    compare: Any = {"=": operator.eq, "~": operator.contains, **_ORDERINGS}[sign]
    null = is_null(cells)
    return lambda row: not null(row) and compare(exact(cells.value(row)).casefold(), wanted)


def _span(cells: ColumnCells, wanted: str) -> tuple[Any, Any] | None:
    """Return the first and last values that the words stand for, as the column's type."""
    if cells.type.temporal:
        return _period(wanted)
    value: Any = _TRUTHS.get(wanted.lower())
    if cells.numeric:
        has_other_percent = "%" in wanted and cells.type.unit != "%"  # 5% may mean 5 or 0.05
        value = None if has_other_percent else read_number(wanted)
    return None if value is None or value != value else (value, value)


def _period(words: str) -> tuple[datetime, datetime] | None:
    """Return the first and last instants of a year, a month or a day, or one instant twice."""
    if ":" in words and (moment := read_time(words)):
        return moment, moment
    words = " ".join(re.sub(r"(?<=\d)[/.](?=\d)", "-", words).replace(",", " ").split())
    if day := _parsed(words, _DAY_FORMATS):
        return day, day + (timedelta(days=1) - _TICK)
    if month := _parsed(words, _MONTH_FORMATS):
        if month.month == 12:
            return month, datetime.max.replace(year=month.year)
        return month, month.replace(month=month.month + 1) - _TICK
    if year := _parsed(words, ("%Y",)):
        return year, datetime.max.replace(year=year.year)
    timed = tuple(f"{day} {clock}" for day in _DAY_FORMATS for clock in _CLOCK_FORMATS)
    return (moment, moment) if (moment := _parsed(words, timed)) else None


def _parsed(words: str, formats: tuple[str, ...]) -> datetime | None:
    for spelling in formats:
        with suppress(ValueError):
            return datetime.strptime(words, spelling)
    return None


def _mismatch(cells: ColumnCells, wanted: str) -> str:
    if cells.type.temporal:
        return f"{cells.label} holds dates. Write {wanted} as 2024-03-31 or 2024-03-31 10:00."
    if cells.numeric:
        return f"{cells.label} holds numbers, and {wanted} is not a plain number."
    return f"{cells.label} is true or false, and {wanted} is neither."
