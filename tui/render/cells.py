"""A table's cells as text: exact, and rounded or formatted for display."""

import re
from decimal import ROUND_HALF_UP, Decimal, localcontext
from functools import cached_property

from models.column_types import name_words
from models.scalars import as_text, finite_number
from models.tables import Column, Table
from models.values import Json
from tui.render.lines import PLAIN, StyledText, TextStyle, one_line

SAMPLE_ROWS = 100
MISSING: Json = object()  # the value of a cell whose key is absent
NOTHING = TextStyle("muted", italic=True)

_QUANTITY = re.compile(
    r"(count|cnt|num|total|sum|avg|average|mean|median|amount|quantity|qty|revenue|sale|cost"
    r"|price|profit|spend|budget|income|salary|population|volume|unit|view|visit|click|byte)s?"
)
_VALUE_FORMAT = re.compile(
    r"""(?P<before>(?:"[^"]*"|\\.|[^\#0"\\\[])*)
        (?P<whole>[\#0,]*[\#0]) (?:\.(?P<fraction>[\#0]*))? (?P<thousands>,*)
        (?P<after>(?:"[^"]*"|\\.|[^\#0"\\\[])*)""",
    re.VERBOSE,
)
_FORMAT_LITERAL = re.compile(r'"([^"]*)"|\\(.)|[_*].')
_LONGEST_FORMAT = 100
_MOST_DIGITS = 40  # a number with more before its point keeps the form that it came in
_MOST_DECIMALS = 4


def exact(value: Json) -> str:
    """Return text as it is, nothing for a missing cell, and any other value as JSON."""
    return "" if value is MISSING else as_text(value)


def is_absent(value: Json) -> bool:
    """Return whether a cell is null or missing."""
    return value is None or value is MISSING


class ColumnCells:
    """One column's cells, read as the column's type."""

    def __init__(self, table: Table, column: Column) -> None:
        self.table, self.column = table, column
        self.label = one_line(column.label)
        self.type = table.type_of(column)
        self.numeric = self.type.numeric

    @cached_property
    def _number_style(self) -> tuple[int, bool, str]:
        """Return the decimals to show, whether they round a first row, and the separator."""
        numbers = [n for n in map(_decimal, self.values(SAMPLE_ROWS)) if n is not None]
        decimals = _decimals(numbers)
        rounds = any(_places(number) > decimals for number in numbers)
        separated = not self.type.identifier and _is_quantity(self.column.name, numbers, decimals)
        return decimals, rounds, "," if separated else ""

    def value(self, row: int) -> Json:
        return self.type.plain(self.table.rows[row].get(self.column.name, MISSING))

    def values(self, count: int | None = None) -> list[Json]:
        name, plain = self.column.name, self.type.plain
        return [plain(row.get(name, MISSING)) for row in self.table.rows[:count]]

    def exact(self, row: int, limit: int | None = None) -> StyledText:
        return cell_span(self.value(row), limit)

    def shown(self, row: int, limit: int) -> StyledText:
        """Return the cell for display, cut to `limit` characters."""
        return cell_span(self.tidied(row), limit)

    def tidied(self, row: int) -> Json:
        """Return the service's display string, or a rounded number, or else the value itself."""
        value = self.value(row)
        formatted = self.table.formatted
        if row < len(formatted) and (given := formatted[row].get(self.column.name)):
            return given
        as_written = self.type.declared_text or self.type.unit
        if not self.numeric or as_written or (number := _decimal(value)) is None:
            return value
        value_format = self.column.value_format
        with localcontext(rounding=ROUND_HALF_UP):  # as spreadsheets and SQL round
            return (value_format and _in_format(number, value_format)) or self._rounded(number)

    def _rounded(self, number: Decimal) -> str:
        decimals, rounds, separator = self._number_style
        if not rounds:  # a later row may need more decimals than the first rows did
            decimals = max(decimals, _decimals([number]))
        text = f"{number:{separator}.{decimals}f}"
        too_few_digits = number.adjusted() < 1 - decimals and _places(number) > decimals
        return f"{float(number) or number:.3g}" if too_few_digits else text


def cell_span(value: Json, limit: int | None = None) -> StyledText:
    if value is MISSING:
        return "·", NOTHING
    if value is None:
        return "null", NOTHING
    if value == "":
        return '""', NOTHING
    text = exact(value)
    if limit is not None and len(text) > limit:
        text = text[:limit] + "…"
    return one_line(text), PLAIN


def _decimal(value: Json) -> Decimal | None:
    number = finite_number(value)
    if number is None:
        return None
    number = Decimal(number)
    return number if number.adjusted() < _MOST_DIGITS else None


def _places(number: Decimal) -> int:
    """Return the decimals that a number needs, ignoring the noise of binary fractions."""
    fraction = f"{number:f}".partition(".")[2]
    if len(fraction) > _MOST_DECIMALS and number.adjusted() < 9:
        fraction = f"{Decimal(f'{number:.14g}'):f}".partition(".")[2]
    return len(fraction.rstrip("0"))


def _decimals(numbers: list[Decimal]) -> int:
    needed = max(map(_places, numbers), default=0)
    if needed <= _MOST_DECIMALS:
        return needed
    return 2 if max(map(abs, numbers)) >= 10 else _MOST_DECIMALS


def _is_quantity(name: str, numbers: list[Decimal], decimals: int) -> bool:
    """Return whether to separate thousands. An integer under an unknown name may be an id."""
    if max(map(abs, numbers), default=0) < 10_000:
        return False
    is_pivoted = name.isdecimal()  # such as a column for each year
    return decimals > 0 or is_pivoted or any(map(_QUANTITY.fullmatch, name_words(name)))


def _in_format(number: Decimal, value_format: str) -> str:
    """Return the number in a spreadsheet's format, or "" if that is unknown or would show zero."""
    if len(value_format) > _LONGEST_FORMAT:
        return ""
    sections = value_format.split(";")
    own_negative = number < 0 and len(sections) > 1
    parts = _VALUE_FORMAT.fullmatch(sections[1 if own_negative else 0])
    if not parts:
        return ""
    percent = "%" in _FORMAT_LITERAL.sub("", parts["before"] + parts["after"])
    _, digits, exponent = number.as_tuple()
    shift = (2 if percent else 0) - 3 * len(parts["thousands"])
    scaled = Decimal((0, digits, int(exponent) + shift))
    places = parts["fraction"] or ""
    separator = "," if "," in parts["whole"] else ""
    whole, _, fraction = f"{scaled:{separator}.{len(places)}f}".partition(".")
    if number and not (whole + fraction).strip("0"):
        return ""
    whole = whole.zfill(parts["whole"].count("0"))
    fraction = fraction.rstrip("0").ljust(places.count("0"), "0")
    before, after = (_FORMAT_LITERAL.sub(r"\1\2", parts[side]) for side in ("before", "after"))
    sign = "-" if number < 0 and not own_negative else ""
    point = "." if fraction else ""
    return f"{sign}{before}{whole}{point}{fraction}{after}"
