"""JSON values, and the base of the project's own immutable values."""

import json
import math
from decimal import Decimal
from typing import Any, TypeAlias

import msgspec

Json: TypeAlias = Any
JsonObject: TypeAlias = dict[str, Any]

_ENCODER = msgspec.json.Encoder(decimal_format="number")
_FLOAT_DIGITS = 15  # a float keeps any number of so many digits


class Value(msgspec.Struct, frozen=True):
    """An immutable value. A Struct is far quicker to define than a dataclass, at each launch."""


def let_threads_run(value: JsonObject) -> JsonObject:
    """Return the value. As an `object_hook`, it lets other threads run during a long decode."""
    return value


def parse_fraction(numeral: str) -> float | Decimal | str:
    """Return a JSON number as a float, or as a Decimal if a float would lose digits.

    This is every decoder's `parse_float`. A number beyond a float's range stays text.
    """
    number = float(numeral)
    if not math.isfinite(number) or (not number and numeral.lower().partition("e")[0].strip("-0.")):
        return numeral
    if len(numeral) <= _FLOAT_DIGITS or repr(number) == numeral:
        return number
    given = Decimal(numeral)
    return number if given == Decimal(repr(number)) else given


def to_json(value: Json, indent: int | None = None) -> str:
    separators = (",", ":") if indent is None else None
    try:
        return json.dumps(value, ensure_ascii=False, indent=indent, separators=separators)
    except TypeError:  # the json module cannot write a Decimal as a number
        return msgspec.json.format(to_json_bytes(value), indent=indent or -1).decode()


def to_json_bytes(value: Json) -> bytes:
    try:
        return _ENCODER.encode(value)  # seven times as fast as json, which a large result needs
    except UnicodeEncodeError:  # a lone surrogate, whose backslash form is the right JSON escape
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)
        return text.encode("utf-8", "backslashreplace")
