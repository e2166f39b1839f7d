"""A column's one type, which showing, sorting, filtering, summing and saving all use."""

import re
from collections.abc import Callable, Iterable
from datetime import datetime
from decimal import Decimal
from typing import Literal, TypeAlias

from msgspec.structs import replace

from models.scalars import (
    NUMERAL,
    Number,
    as_text,
    finite_number,
    from_epoch,
    read_number,
    read_time,
    ticks_per_second,
)
from models.values import Json, Value

Kind: TypeAlias = Literal["integer", "number", "date", "time", "boolean", "text"]
Typed: TypeAlias = Number | datetime | bool | str

PHONE_NUMBER = re.compile(r"\+[1-9][0-9]{9,14}")

_INTEGER_TYPE = re.compile(r"(big|small|tiny)?int(eger)?\d*(\(.*| .*)?|count(_distinct)?")
_NUMBER_TYPE = re.compile(
    r"(big)?(float|double|real|numeric|decimal|number)\d*(\(.*| .*)?"
    r"|(count|sum|average|median|percent|running_total|duration)\w*"
)
_TIME_TYPE = re.compile(r"(timestamp|datetime|date_time|date_raw).*")
_DATE_TYPE = re.compile(r"date(_date|_week|_month)?")
_TEXT_TYPE = re.compile(r"string|text|(var)?char.*")
_OPAQUE_TYPE = re.compile(r"bytes|zipcode")
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_LABEL_NAME = re.compile(r"\b(zip|(zip|post|postal) ?code|(tele)?phone( number)?|version)$")
_MONTH = re.compile(r"[0-9]{4}-[0-9]{2}")
_SIMPLE_NUMERAL = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,8})(?:\.[0-9]{1,40})?")
_CODE = re.compile(r"\s*[-+]?0[0-9].*|[0-9]+[eE][0-9]+")  # such as 007 and 12E3
_PLACEHOLDER = re.compile(
    r"[-–—?.]*|[(<\[#]?(n[./]?a\.?|null|nil|none|unknown|undefined|missing|blank|empty|tb[acd]"
    r"|no (data|value)|not (set|available|applicable|reported))[)>\]]?"
)
_IDENTIFIER_NAME = re.compile(
    r"^id\b|\b(id|key|code|zip|sku|phone|(order|account|serial|card|invoice) (no|num|number))s?$"
)
_PERIOD_NAME = re.compile(r"\b(year|yr|date|year month)$")
AMOUNT_IN_PERIOD = re.compile(r"\b(per|last|this|next|prior|previous|to|over) \w+$")
_BOOLEANS = {"true": True, "false": False}
_EARLIEST_EPOCH = 10**8  # a smaller number in a DATE column is more likely a year or 20240131


class ColumnType(Value, frozen=True):
    kind: Kind = "text"
    declared_text: bool = False  # the schema says text, so values are shown as they were written
    unit: str = ""  # a currency or percent sign that the numbers are written with
    epoch_ticks: int = 0  # in a second, where times are given as numbers
    identifier: bool = False  # its numbers are labels, such as ids or years, and not amounts

    @property
    def numeric(self) -> bool:
        return self.kind in ("integer", "number")

    @property
    def temporal(self) -> bool:
        return self.kind in ("date", "time")

    def read(self, value: Json) -> Typed | None:
        """Return a cell as this type, or None if it is null or is not of this type."""
        if value is None:
            return None
        if self.kind == "text":
            return as_text(value)
        if self.kind == "boolean":
            return _BOOLEANS.get(as_text(value).lower())
        if not self.temporal:
            return read_number(value)
        if self.epoch_ticks and (ticks := finite_number(value)) is not None:
            return from_epoch(ticks, self.epoch_ticks)
        is_month = isinstance(value, str) and _MONTH.fullmatch(value)
        return read_time(f"{value}-01" if is_month else value)

    def plain(self, value: Json) -> Json:
        """Return a cell as it is written out: 2019 for the integer 2019.0, a time for an epoch.

        Any other value is returned as it was received.
        """
        if self.kind == "integer" and type(value) is not int:
            number = finite_number(value)
            if number is not None and number == int(number):
                return str(int(number)) if isinstance(value, str) else int(number)
        elif self.epoch_ticks and (ticks := finite_number(value)) is not None:
            moment = from_epoch(ticks, self.epoch_ticks)
            if moment and ticks * 10**6 % self.epoch_ticks == 0:
                return moment.isoformat(" ")
        return value


def decide_type(name: str, declared: str, values: Callable[[], Iterable[Json]]) -> ColumnType:
    """Return the type of a column. `values` is called only where the schema does not settle it."""
    type = _type_of_values(name, declared.lower(), values)
    return replace(type, identifier=is_identifier(name)) if type.numeric else type


def _type_of_values(name: str, declared: str, values: Callable[[], Iterable[Json]]) -> ColumnType:
    if _INTEGER_TYPE.fullmatch(declared):
        return ColumnType("integer")
    if _NUMBER_TYPE.fullmatch(declared):
        return ColumnType("number")
    if declared in ("bool", "boolean"):
        return ColumnType("boolean")
    if _OPAQUE_TYPE.fullmatch(declared):
        return ColumnType()
    first = next((value for value in values() if not is_blank(value)), None)
    is_time, is_date = _TIME_TYPE.fullmatch(declared), _DATE_TYPE.fullmatch(declared)
    if is_time or is_date:
        if finite_number(first) is not None:
            largest = max(abs(Decimal(finite_number(value) or 0)) for value in values())
            if is_time or largest >= _EARLIEST_EPOCH:
                return ColumnType("time", epoch_ticks=ticks_per_second(largest))
        by_schema = ColumnType("time" if is_time else "date")
        if first is None or by_schema.read(first) is not None:
            return by_schema
    declared_text = bool(_TEXT_TYPE.fullmatch(declared))
    if type(first) is bool:
        if all(type(value) is bool or value is None for value in values()):
            return ColumnType("boolean")
    elif read_time(first):
        return _type_of_times(values(), declared_text)
    elif read_number(first) is not None:
        is_label = isinstance(first, str) and _LABEL_NAME.search(" ".join(name_words(name)))
        return ColumnType() if is_label else _type_of_numbers(values(), declared_text)
    return ColumnType()


def is_blank(value: Json) -> bool:
    """Return whether a cell is null, or is a word for no value, such as N/A."""
    return value is None or (
        isinstance(value, str) and bool(_PLACEHOLDER.fullmatch(value.strip().lower()))
    )


def is_identifier(name: str) -> bool:
    """Return whether a column's name marks its numbers as labels, such as ids or years."""
    words = " ".join(name_words(name))
    is_period = _PERIOD_NAME.search(words) and not AMOUNT_IN_PERIOD.search(words)
    return bool(is_period or _IDENTIFIER_NAME.search(words))


def name_words(name: str) -> list[str]:
    """Return the words of a field's name in lower case: `orders.salesId` gives sales and id."""
    return [word.lower() for word in _NAME_WORD.findall(name.rpartition(".")[2][:200])]


def _type_of_times(values: Iterable[Json], declared_text: bool) -> ColumnType:
    texts = {as_text(value) for value in values if value is not None}
    if not all(read_time(text) or is_blank(text) for text in texts):
        return ColumnType()
    return ColumnType("time" if max(map(len, texts)) > len("2024-01-31") else "date", declared_text)


def _type_of_numbers(values: Iterable[Json], declared_text: bool) -> ColumnType:
    """Return the number type if every value is a number in one unit, and otherwise text."""
    others = [v for v in values if v is not None and type(v) not in (int, float, Decimal)]
    if not all(type(value) is str for value in others):
        return ColumnType()
    unusual = {text for text in others if not _SIMPLE_NUMERAL.fullmatch(text)}
    unusual = {text for text in unusual if not is_blank(text)}
    if any(read_number(text) is None or _CODE.fullmatch(text) for text in unusual):
        return ColumnType()
    if unusual and all(PHONE_NUMBER.fullmatch(text) or is_blank(text) for text in others):
        return ColumnType()
    units = {p["currency"] + p["percent"] for p in map(NUMERAL.fullmatch, unusual) if p} - {""}
    return ColumnType("number", declared_text, "".join(units)) if len(units) < 2 else ColumnType()
