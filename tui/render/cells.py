"""How a table's values read: exactly, and tidied for display."""

import re
from decimal import Decimal
from functools import cached_property
from typing import TypeAlias

from models.tables import Column, Table
from models.values import Json, to_json
from tui.render.lines import PLAIN, StyledText, TextStyle, one_line

SAMPLE_ROWS = 100
MISSING: Json = object()  # the value of a cell whose key is absent
NOTHING = TextStyle("muted", italic=True)

Number: TypeAlias = int | float | Decimal

_NUMERAL = re.compile(r"-?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")
_PADDED = re.compile(r"0[0-9]")
_NUMERIC_TYPE = re.compile(
    r"(big|small|tiny)?(int(eger)?|float|double|real|numeric|decimal|number)\d*(\(.*| .*)?"
    r"|(count|sum|average|median|percent|running_total|duration)\w*",
    re.IGNORECASE,
)
_TEXT_TYPE = re.compile(r"string|text|(var)?char.*|bytes|zipcode", re.IGNORECASE)
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_QUANTITY = re.compile(
    r"(count|cnt|num|total|sum|avg|average|mean|median|amount|quantity|qty|revenue|sale|cost"
    r"|price|profit|spend|budget|income|salary|population|volume|unit|view|visit|click|byte)s?"
)
_IDENTIFIER = re.compile(r"(id|key|code|zip|sku|phone|year|yr|date|(order|account|serial) num)s?\b")
_VALUE_FORMAT = re.compile(
    r"""(?P<before>(?:"[^"]*"|\\.|[^\#0"\\\[])*)
        (?P<whole>[\#0,]*[\#0]) (?:\.(?P<fraction>[\#0]*))? (?P<thousands>,*)
        (?P<after>(?:"[^"]*"|\\.|[^\#0"\\\[])*)""",
    re.VERBOSE,
)
_FORMAT_LITERAL = re.compile(r'"([^"]*)"|\\(.)|[_*].')
_LONGEST_FORMAT = 100
_LONGEST_NUMERAL = 400  # the smallest double, written out, is shorter
_MOST_DIGITS = 40  # a number with more before its point keeps the form that it came in
_MOST_DECIMALS = 4


def exact(value: Json) -> str:
    """The value as it was received: text as it is, anything else as JSON."""
    if isinstance(value, str):
        return value
    if type(value) is int or type(value) is float:
        return repr(value)
    if type(value) is bool:  # the JSON encoder is slow to start, and a column can hold many
        return "true" if value else "false"
    return "" if value is MISSING else to_json(value)


def as_number(value: Json) -> Number | None:
    """A finite number, whether it came as one or as a string."""
    if type(value) is int:
        return value
    if type(value) is float:
        return value if value - value == 0 else None
    if isinstance(value, str) and len(value) <= _LONGEST_NUMERAL and _NUMERAL.fullmatch(value):
        return Decimal(value)
    return None


class ColumnCells:
    """One column's cells. Its alignment and decimals are judged from the first rows."""

    def __init__(self, table: Table, column: Column, sample: int = SAMPLE_ROWS) -> None:
        self.table, self.column = table, column
        self.label = one_line(column.label)
        values = [row.get(column.name) for row in table.rows[: min(sample, SAMPLE_ROWS)]]
        self._sample = [value for value in values if value is not None and value != ""]
        self.numeric = _is_numeric(column, self._sample)

    @cached_property
    def _number_style(self) -> tuple[int, str]:
        """The decimals, and the separator of thousands."""
        numbers = [number for number in map(_decimal, self._sample) if number is not None]
        decimals = _decimals(numbers)
        return decimals, "," if _is_quantity(self.column.name, numbers, decimals) else ""

    def value(self, row: int) -> Json:
        return self.table.rows[row].get(self.column.name, MISSING)

    def values(self, count: int | None = None) -> list[Json]:
        name = self.column.name
        return [row.get(name, MISSING) for row in self.table.rows[:count]]

    def exact(self, row: int, limit: int | None = None) -> StyledText:
        return cell_span(self.value(row), limit)

    def shown(self, row: int, limit: int) -> StyledText:
        """The cell for display, of which at most `limit` characters are wanted."""
        return cell_span(self.tidied(row), limit)

    def tidied(self, row: int) -> Json:
        """The service's display string, or a rounded number, or else the value itself."""
        value = self.value(row)
        formatted = self.table.formatted
        if row < len(formatted) and (given := formatted[row].get(self.column.name)):
            return given
        if self.numeric and (number := _decimal(value)) is not None:
            value_format = self.column.value_format
            return (value_format and _in_format(number, value_format)) or self._rounded(number)
        return value

    def _rounded(self, number: Decimal) -> str:
        is_whole = number == number.to_integral_value()
        decimals, separator = self._number_style
        decimals = decimals or (0 if is_whole else _decimals([number]))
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
    number = as_number(value)
    if number is None:
        return None
    if not isinstance(number, Decimal):
        number = Decimal(repr(number))
    return number if number.adjusted() < _MOST_DIGITS else None


def _is_numeric(column: Column, values: list[Json]) -> bool:
    if column.repeated or _TEXT_TYPE.fullmatch(column.type):
        return False
    if _NUMERIC_TYPE.fullmatch(column.type):
        return True
    return bool(values) and all(
        as_number(value) is not None and not _PADDED.match(exact(value)) for value in values
    )


def _places(number: Decimal) -> int:
    """The decimals that a number needs, less the noise of binary fractions."""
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
    """An integer may be a year or an id under any name, so separators need evidence."""
    if max(map(abs, numbers), default=0) < 10_000:
        return False
    words = [word.lower() for word in _NAME_WORD.findall(name.rpartition(".")[2][:200])]
    if any(_IDENTIFIER.match(" ".join(words[i : i + 2])) for i in range(len(words))):
        return False
    return decimals > 0 or any(map(_QUANTITY.fullmatch, words))


def _in_format(number: Decimal, value_format: str) -> str:
    """The number in a spreadsheet's format. Empty if that is unknown or would show it as zero."""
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
