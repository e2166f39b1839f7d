"""Carries the data behind each bar, point and slice through Vega's layout.

A scenegraph holds only positions and styles. It does keep an item's `description`, which Vega-Lite
writes for screen readers, so that is replaced with a list: a bar's value, and then the fields.
"""

import math
import re
from collections import defaultdict
from decimal import Decimal

from models.scalars import Number, as_text, finite_number
from models.values import Json, JsonObject, to_json
from tui.render.charts.field_labels import field_labels, labelled
from tui.render.charts.scene import Item
from tui.render.charts.specs import inline_rows
from tui.render.lines import one_line

_STRING = r'"(?:[^"\\]|\\.)*"'
_FIELD = re.compile(r'"(?:; )?((?:[^"\\]|\\.)*): " \+ \((.*?)\)(?= \+ "; |$)')
_NUMBER = re.compile(rf"format\((datum\[{_STRING}\]), {_STRING}\)")
_DAY = re.compile(rf"""(?:time|utc)Format\((datum\[{_STRING}\]), ['"]%b %d, %Y['"]\)""")
_TEXT = re.compile(rf"isValid\((datum\[({_STRING})\])\) \? .*")
_TIME_UNIT = "year|quarter|month|week|dayofyear|day|date|hours|minutes|seconds|milliseconds"
_EXACT_IN_A_FLOAT = 2**53


def report_values(mark: JsonObject, with_fields: bool) -> None:
    """Make each item of a Vega mark report its bar's value, and if asked, its fields."""
    encoding = mark.get("encode", {}).get("update", {})
    description = encoding.pop("description", None)
    described = (
        description.get("signal", "") if with_fields and isinstance(description, dict) else ""
    )
    # A field that is on an axis and in the tooltip is reported once, under the later title.
    found = _FIELD.findall(described)
    titles = {_unrounded(expression, encoding): title for title, expression in found}
    fields = [
        f"[{to_json(_unescaped(title))}, '{kind}', {expression}]"
        for (kind, expression), title in titles.items()
    ]
    value = _bar_value(encoding) if "bar" in mark.get("style", ()) else "null"
    if fields or value != "null":
        encoding["description"] = {"signal": f"[{', '.join([value, *fields])}]"}


def bar_value(item: Item) -> float | None:
    """Return the value of a bar that starts at zero, or None for any other item."""
    value = (item.style.get("description") or [None])[0]
    return value if isinstance(value, int | float) else None


class FieldReader:
    """Reads an item's fields as text, with the digits that the spec's rows have."""

    def __init__(self, spec: JsonObject) -> None:
        self._exact, self._labels = ExactNumbers(inline_rows(spec)), field_labels(spec)

    def fields(self, item: Item) -> dict[str, str]:
        reports = (item.style.get("description") or [])[1:]
        return {
            labelled(one_line(title), self._labels): one_line(self._text(*rest))
            for title, *rest in reports
        }

    def _text(self, kind: str, value: Json) -> str:
        if kind == "time" and value:
            return str(value).removesuffix(".000").removesuffix(" 00:00:00")
        if type(value) not in (int, float):
            return as_text(value)
        number, is_exact = self._exact.nearest(value)
        grouped = kind == "number" and abs(value) >= 10_000  # so a year has no comma
        return ("" if is_exact else "about ") + format(Decimal(number), ",f" if grouped else "f")


class ExactNumbers:
    """Finds the number in a spec's rows that one of Vega's floats stands for."""

    def __init__(self, rows: list[JsonObject]) -> None:
        self._numbers: dict[float, set[Number]] = defaultdict(set)
        for row in rows:
            for value in row.values():
                if (number := finite_number(value)) is not None:
                    self._numbers[float(Decimal(number))].add(number)

    def nearest(self, value: float) -> tuple[Number, bool]:
        """Return the number, and whether it is certain. One that Vega computed has 15 digits."""
        # vl-convert's reading of JSON can be out by the last bits.
        near = (value + steps * math.ulp(value) for steps in (0, -1, 1, -2, 2))
        if known := [number for one in near for number in self._numbers.get(one, ())]:
            return known[0], len(known) == 1
        number = value if isinstance(value, int) else Decimal(f"{value:.15g}")
        return number, abs(value) < _EXACT_IN_A_FLOAT


def _unrounded(expression: str, encoding: JsonObject) -> tuple[str, str]:
    """Return the kind of a field, and its expression without Vega-Lite's rounding."""
    if number := _NUMBER.fullmatch(expression):
        return "number", number[1]
    if day := _DAY.fullmatch(expression):
        return "time", f"utcFormat({day[1]}, '%Y-%m-%d %H:%M:%S.%L')"
    # For a category such as the month of a date, Vega-Lite names the date, which may be gone.
    if (text := _TEXT.fullmatch(expression)) and (
        part := re.search(
            rf'"((?:utc)?(?:{_TIME_UNIT})+)_{re.escape(text[2][1:])}', to_json(encoding)
        )
    ):
        units = re.findall(_TIME_UNIT, part[1])
        return "text", f"trim(utcFormat(datum[{part[0]}], timeUnitSpecifier({units})))"
    return "text", expression


def _bar_value(encoding: JsonObject) -> str:
    """Return an expression for a bar's value, which is null unless the bar starts at zero."""
    for channel in "xy":
        match encoding.get(channel), encoding.get(f"{channel}2"):
            case {"field": str(end)}, {"field": str(start)} if start.endswith("_start"):
                return f"{_datum(start)} === 0 ? {_datum(end)} : null"
            case {"field": str(end)}, {"scale": _, "value": 0} | {"field": {"group": _}}:
                return f"toNumber({_datum(end)})"
    return "null"


def _datum(field: str) -> str:
    return f"datum[{to_json(_unescaped(field))}]"


def _unescaped(name: str) -> str:
    return re.sub(r"\\+(.)", r"\1", name)
