"""Reads one JSON value as a number, a time or text, with no loss of digits."""

import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import TypeAlias

from models.values import Json, to_json

Number: TypeAlias = int | Decimal

LONGEST_NUMERAL = 400  # the smallest double, written out, is shorter

NUMERAL = re.compile(
    r"""\s* (?P<sign>[-+−]?) (?P<currency>[$€£¥₹]?) (?P<late_sign>(?<=[$€£¥₹])(?<![-+−].)-)?
        (?P<digits> (?:[0-9]+ | [1-9][0-9]{0,2}(?:,[0-9]{3})+) (?:\.[0-9]*)? | \.[0-9]+ )
        (?P<exponent>e[-+]?[0-9]{1,3})? (?P<percent>%?) \s*""",
    re.VERBOSE | re.IGNORECASE,
)
_PLAIN_NUMERAL = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]+)?|inf|infinity)|nan", re.IGNORECASE)
_TIME = re.compile(
    r"""(?P<day>[0-9]{4}-[0-9]{2}-[0-9]{2})
        (?: (?P<clock>[T\ ][0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]{1,9})?)?)
            \ ?(?: Z | UTC | (?P<offset>[-+][0-9]{2}(?::?[0-9]{2})?) )? )?""",
    re.VERBOSE | re.IGNORECASE,
)
_EPOCH = datetime(1970, 1, 1)
_LAST_SECOND = 253_402_300_800  # the end of the year 9999


def as_text(value: Json) -> str:
    """Return text as it is, and any other value as JSON."""
    if isinstance(value, str):
        return value
    if type(value) is int or type(value) is float:
        return repr(value)
    if type(value) is bool:  # the JSON encoder is slow to start, and a column can hold many
        return "true" if value else "false"
    return f"{value:f}" if type(value) is Decimal else to_json(value)


def read_number(value: Json) -> Number | None:
    """Return the number that a value is or spells, such as `+1,200.5` or `-Infinity`, or None.

    A float is read by its digits, so that 0.1 equals the text 0.1. The result may be NaN.
    """
    if type(value) is int or type(value) is Decimal:
        return value
    if type(value) is float:
        return Decimal(repr(value))
    if not isinstance(value, str) or len(value) > LONGEST_NUMERAL:
        return None
    if value.isascii() and (value.replace(".", "", 1).isdigit() or _PLAIN_NUMERAL.fullmatch(value)):
        return Decimal(value)
    if not (parts := NUMERAL.fullmatch(value)):
        return None
    sign = parts["late_sign"] or parts["sign"].replace("−", "-")
    return Decimal(sign + parts["digits"].replace(",", "") + (parts["exponent"] or ""))


def finite_number(value: Json) -> Number | None:
    """Return `read_number(value)`, but None for NaN and the infinities."""
    number = read_number(value)
    return None if isinstance(number, Decimal) and not number.is_finite() else number


def read_time(value: Json) -> datetime | None:
    """Return an ISO date or time with no zone, or None. A time with an offset becomes UTC."""
    if not (isinstance(value, str) and (parts := _TIME.fullmatch(value))):
        return None
    try:
        moment = datetime.fromisoformat("".join(parts.groups("")))
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None


def ticks_per_second(largest: Number) -> int:
    """Return the unit of epoch times, given the largest: 1 for seconds, 1000 for milliseconds...

    It is the coarsest unit that puts them all before the year 10000.
    """
    return next((unit for unit in (1, 10**3, 10**6) if largest < _LAST_SECOND * unit), 10**9)


def from_epoch(ticks: Number, per_second: int) -> datetime | None:
    """Return the UTC time that is this long after 1970 began, or None if there is no such time."""
    try:
        return _EPOCH + timedelta(microseconds=int(ticks * 10**6 // per_second))
    except ArithmeticError:
        return None
