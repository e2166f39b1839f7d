"""Turns numbers on a time axis into times. Vega would read each as milliseconds since 1970."""

from models.scalars import finite_number, ticks_per_second
from models.values import Json, JsonObject, to_json
from tui.render.charts.specs import COMPOSITIONS, inline_rows, merged_encoding

_LEAST_EPOCH = 10**8
# Numbers that spell a year, a month or a day: their range, and how to read them.
_SPELLED = (
    (1000, 2999, "%Y"),
    (1000_01, 2999_12, "%Y%m"),
    (1000_01_01, 2999_12_31, "%Y%m%d"),
)


def with_numbers_as_times(spec: JsonObject) -> JsonObject:
    """Return the spec with a last transform in each plot, which converts its fields of time.

    The rows stay as they are, so that the spec's own filters still see the numbers.
    """
    rows = inline_rows(spec)

    def visit(view: Json, inherited: JsonObject) -> Json:
        if not isinstance(view, dict):
            return view
        encoding = merged_encoding(inherited, view.get("encoding"))
        view = dict(view)
        for key in view.keys() & COMPOSITIONS:
            inner = view[key]
            is_list = isinstance(inner, list)
            view[key] = [visit(v, encoding) for v in inner] if is_list else visit(inner, encoding)
        transforms = view.get("transform", [])
        if "mark" in view and isinstance(transforms, list):
            steps = [_conversion(field, rows) for field in _time_fields(encoding)]
            if any(steps):
                view["transform"] = [*transforms, *filter(None, steps)]
        return view

    return dict(visit(spec, {}))


def _time_fields(encoding: JsonObject) -> list[str]:
    fields = []
    for name, channel in encoding.items():
        typed = encoding.get(name.removesuffix("2")) or channel  # x2 has the type of x
        is_time = typed.get("type") == "temporal" or "timeUnit" in channel
        if is_time and isinstance(field := channel.get("field"), str):
            fields.append(field.replace("\\", ""))
    return list(dict.fromkeys(fields))


def _conversion(field: str, rows: list[JsonObject]) -> JsonObject | None:
    values = (row[field] for row in rows if row.get(field) is not None)
    numbers = []
    for number in map(finite_number, values):
        if number is None:
            return None
        numbers.append(number)
    if not numbers:
        return None
    datum = f"datum[{to_json(field)}]"
    least, most = min(numbers), max(numbers)
    spelling = next((form for low, high, form in _SPELLED if low <= least and most <= high), "")
    if spelling and all(number == int(number) for number in numbers):
        time = f"time(utcParse(toString(toNumber({datum})), '{spelling}'))"
    elif (largest := max(-least, most)) >= _LEAST_EPOCH:
        time = f"toNumber({datum}) * 1000 / {ticks_per_second(largest)}"
    else:
        return None
    return {"calculate": f"isValid({datum}) ? {time} : null", "as": field}
