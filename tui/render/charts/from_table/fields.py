"""A table's columns as a chart sees them: as amounts, times, periods or categories."""

import re
from collections.abc import Collection
from datetime import datetime
from functools import cached_property
from itertools import chain, pairwise
from typing import Literal, TypeAlias

from models.column_types import AMOUNT_IN_PERIOD, name_words
from models.scalars import Number, as_text, finite_number
from models.tables import Column, Table
from tui.render.lines import one_line

Role: TypeAlias = Literal["amount", "time", "period", "category"]
Key: TypeAlias = Number | datetime | str

EMPTY = "(empty)"

_ID_NAME = re.compile(r"^id\b|\b(id|key|code|zip|sku|phone|rank|rk|index|no|num|number)$")
_YEAR_NAME = re.compile(r"\b(year|yr|fy|season|decade)\b")
_PERIOD_NAME = re.compile(r"\b(year|season|quarter|month|week|day|date|hour)( (no|num|number))?$")
_PERIOD_TEXT = re.compile(r"[12][0-9]{3}[-/ ]?([QHW][0-9]{1,2}|[0-9]{2})")  # 2024-Q1 or 2023-24
_PERIOD_HEADING = re.compile(rf"(19|20)[0-9]{{2}}(-[0-9]{{2}}-[0-9]{{2}})?|{_PERIOD_TEXT.pattern}")
_RATE_NAME = re.compile(
    r"\b(avg|average|mean|median|min|max|rate|ratio|pct|percent\w*|share|per|price|age|score"
    r"|rating|expectancy|temp\w*|height|length|depth|mass|margin|latency|lat\w*tude|longitude)\b"
)
_LONGEST_NAME = 60
_MOST_TURNED_CELLS = 200_000
# Vega-Lite writes a field's name into expressions without escaping these.
_UNSAFE_IN_NAME = str.maketrans({"\\": "/", '"': "”"})


class Field:
    def __init__(self, table: Table, column: Column, name: str) -> None:
        """`name` is what the chart calls the column."""
        self.column, self.name = column, name
        self._rows, self._type = table.rows, table.type_of(column)
        self._words = " ".join(name_words(column.name))
        self.numeric = self._type.numeric

    @cached_property
    def role(self) -> Role:
        """A period, such as a year or a quarter, is a label with an order."""
        if self._type.temporal:
            return "time"
        if not self.numeric:
            texts = self._labels
            periods = all(text == EMPTY or _PERIOD_TEXT.fullmatch(text) for text in texts)
            return "period" if periods and set(texts) - {EMPTY} else "category"
        if not self._type.unit and all(n is None or n == int(n) for n in self.numbers):
            if self._counts_periods():
                return "period"
            if _ID_NAME.search(self._words):
                return "category"
        return "amount"

    @property
    def adds_up(self) -> bool:
        """Whether a sum of its values is likely to mean something, as that of rates does not."""
        return self._type.unit != "%" and not _RATE_NAME.search(self._words)

    @cached_property
    def numbers(self) -> list[Number | None]:
        """Each row's number, or None where it has no finite one."""
        return [finite_number(row.get(self.column.name)) for row in self._rows]

    @cached_property
    def keys(self) -> list[Key | None]:
        """Each row's place on an axis or in a legend. Only a category is never None."""
        if self.role == "time":
            times = (self._type.read(row.get(self.column.name)) for row in self._rows)
            return [time if isinstance(time, datetime) else None for time in times]
        if self.role == "category":
            return list(self._labels)
        if self.numeric:
            return list(self.numbers)
        return [None if label == EMPTY else label for label in self._labels]

    @cached_property
    def distinct(self) -> int:
        return len(set(self.keys) - {None})

    @cached_property
    def _labels(self) -> list[str]:
        values = (self._type.plain(row.get(self.column.name)) for row in self._rows)
        return [EMPTY if value in (None, "") else as_text(value) for value in values]

    def _counts_periods(self) -> bool:
        numbers = sorted({number for number in self.numbers if number is not None})
        if not numbers or AMOUNT_IN_PERIOD.search(self._words):
            return False
        evenly_spaced = len(numbers) > 2 and len({b - a for a, b in pairwise(numbers)}) == 1
        are_years = numbers[0] >= 1800 and numbers[-1] <= 2200
        named_years = _YEAR_NAME.search(self._words)
        return bool(
            _PERIOD_NAME.search(self._words) or (are_years and (named_years or evenly_spaced))
        )


def fields_of(table: Table) -> list[Field]:
    """Return a field for each column, each with a name of its own."""
    fields: dict[str, Field] = {}
    for column in table.columns:
        name = one_line(column.label[:_LONGEST_NAME]).translate(_UNSAFE_IN_NAME).lstrip("_ ")
        if name == "constructor":  # every JavaScript object has one, which derails Vega
            name = "Constructor"
        unit = table.type_of(column).unit
        name = unused_name((name or "column") + (f" ({unit})" if unit else ""), fields.keys())
        fields[name] = Field(table, column, name)
    return list(fields.values())


def amounts_as_rows(fields: list[Field]) -> list[Field]:
    """Return the fields, with amounts that belong side by side turned from columns into rows.

    Those are a pivot's columns, which are named for periods, and the amounts of a single row.
    """
    count = len(fields[0].keys)
    turned = [one for one in fields if one.numeric and _PERIOD_HEADING.fullmatch(one.column.name)]
    heading = (
        "Year" if all(one.name.isdecimal() and len(one.name) == 4 for one in turned) else "Period"
    )
    kept = [field for field in fields if field not in turned and field.role != "amount"]
    if count == 1 and len(turned) < 2:
        heading, kept, turned = "Column", [], [one for one in fields if one.role == "amount"]
    if len(turned) < 2 or count * len(turned) > _MOST_TURNED_CELLS:
        return fields
    heading, value = (unused_name(name, [one.name for one in kept]) for name in (heading, "Value"))
    rows = [
        {one.name: label(one.keys[row]) for one in kept}
        | {heading: field.name, value: field.numbers[row]}
        for row in range(count)
        for field in turned
    ]
    return fields_of(Table(tuple(map(Column, rows[0])), rows))


def joined(first: Field, second: Field) -> Field:
    """Return a field of labels such as `Fern (2024)`."""
    column = Column(f"{first.name} ({second.name})")
    pairs = zip(first.keys, second.keys, strict=True)
    rows = [{column.name: f"{label(one)} ({label(other)})"} for one, other in pairs]
    return Field(Table((column,), rows), column, column.name)


def label(key: Key | None) -> str:
    """Return a value as it is written on an axis of categories or in a legend."""
    if isinstance(key, datetime):
        return key.isoformat(" ").removesuffix(" 00:00:00")
    return EMPTY if key is None else as_text(key)


def unused_name(name: str, taken: Collection[str]) -> str:
    """Return the name, with a number after it if it is taken."""
    numbered = (f"{name} ({number})" for number in range(2, len(taken) + 2))
    return next(one for one in chain([name], numbered) if one not in taken)
