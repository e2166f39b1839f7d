"""Chooses for each column a DuckDB type that holds all its values exactly."""

import re
from decimal import Decimal
from itertools import filterfalse
from typing import TypeAlias

from models.column_types import ColumnType, is_blank
from models.scalars import as_text
from models.values import Json

Texts: TypeAlias = list[str | None]
Casts: TypeAlias = list[str]  # the types that text is cast through, in order

_WIDEST_DECIMAL = 38
_QUICK_DECIMAL = 18  # DuckDB reads a wider decimal from text far more slowly
_PLAIN_SCALE = 9  # a double with more decimals is the result of a calculation, not a written number
_PLAIN_NUMERAL = re.compile(r"-?[0-9]+(?:\.(?!0$)[0-9]+)?")
_FRACTION = re.compile(r"(?<=\.)[0-9]+")
_WHOLE = re.compile(r"(?<![.0-9])[0-9]+")
_NANOSECONDS = re.compile(r"\.[0-9]{6}0*[1-9]")


def typed_texts(type: ColumnType, values: list[Json]) -> tuple[Casts, Texts]:
    """Return a column's SQL type, and its values as text to cast.

    Words for no value become NULL. A column with any other value that does not fit stays text.
    """
    if type.kind != "text" and (texts := _texts(type, values)) is not None:
        if type.numeric:
            return _number_type(list(filter(None, set(texts)))), texts
        return [{"date": "DATE", "time": "TIMESTAMP", "boolean": "BOOLEAN"}[type.kind]], texts
    texts = [None if value is None else encodable(as_text(type.plain(value))) for value in values]
    return ["VARCHAR"], texts


def encodable(text: str) -> str:
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def _texts(column: ColumnType, values: list[Json]) -> Texts | None:
    """Return the values as DuckDB reads them, or None if one is not of the column's type."""
    written = [None if value is None else as_text(value) for value in values]
    respelled: dict[str | None, str | None] = {}
    unusual = filter(None, set(written))
    for text in filterfalse(_PLAIN_NUMERAL.fullmatch, unusual) if column.numeric else unusual:
        typed = column.read(text)
        if (typed is None and not is_blank(text)) or (
            column.temporal and _NANOSECONDS.search(text)
        ):
            return None
        if isinstance(typed, Decimal):
            respelled[text] = f"{typed:f}".removesuffix(".0")
        else:
            respelled[text] = None if typed is None else str(typed)
    return list(map((respelled | {"": None}).get, written, written))


def _number_type(numerals: list[str]) -> Casts:
    """Return an integer, a decimal or a double, or an enum if each of them would lose digits."""
    joined = " ".join(numerals)
    scale = max(map(len, _FRACTION.findall(joined)), default=0)
    width = scale + max(map(len, _WHOLE.findall(joined)), default=1)
    fits = width <= _WIDEST_DECIMAL and "n" not in joined.lower()  # NaN and Infinity have one
    if fits and not scale:
        return ["BIGINT" if width <= _QUICK_DECIMAL else "HUGEINT"]
    if (not fits or scale > _PLAIN_SCALE) and all(map(_is_double, numerals)):
        return ["DOUBLE"]
    if not fits:  # an enum sorts as it is listed, whereas text would put 9 after 100
        numerals.sort(key=lambda text: Decimal(text.replace("NaN", "Infinity")))
        return ["ENUM('" + "', '".join(numerals) + "')"]
    # The widest decimal leaves room for products.
    widths = [_QUICK_DECIMAL] * (width <= _QUICK_DECIMAL) + [_WIDEST_DECIMAL]
    return [f"DECIMAL({digits}, {scale})" for digits in widths]


def _is_double(numeral: str) -> bool:
    shortest = repr(float(numeral))
    return shortest in (numeral, "nan") or Decimal(shortest) == Decimal(numeral)
