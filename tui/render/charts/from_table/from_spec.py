"""Reads an existing chart as fields and settings, so that it can be changed."""

from msgspec.structs import replace

from models.tables import Table
from models.values import JsonObject
from tui.render.charts.from_table.fields import Field, fields_of
from tui.render.charts.from_table.settings import (
    Aggregate,
    Kind,
    Settings,
    first_choice,
    usual_aggregate,
)
from tui.render.charts.specs import marks_with_encodings, merged_encoding

# Where a chart has layers, the first of these is taken as its main one.
_KINDS: dict[str, Kind] = {
    "bar": "bar",
    "line": "line",
    "trail": "line",
    "area": "area",
    "arc": "pie",
    **dict.fromkeys(("point", "circle", "square", "tick"), "scatter"),
}
_AGGREGATES: dict[str, Aggregate] = {
    "sum": "sum",
    "mean": "mean",
    "average": "mean",
    "median": "median",
    "min": "minimum",
    "max": "maximum",
}


def read_spec(spec: JsonObject, table: Table) -> tuple[list[Field], Settings]:
    """Return the fields of a spec's rows, and the settings that come nearest to the spec."""
    layers = dict(reversed(marks_with_encodings(spec)))
    mark = next((mark for mark in _KINDS if mark in layers), "")
    encoding = layers.get(mark, {})
    if "resolve" not in spec:  # layers then share their axes, whose titles may be on any of them
        for other in layers.values():
            titles = {key: {"title": one["title"]} for key, one in other.items() if "title" in one}
            encoding = merged_encoding(titles, encoding)
    fields = fields_of(_with_titles_and_times(table, encoding))
    by_name = {field.column.name: field for field in fields}
    x, y, colour = (encoding.get(name, {}) for name in ("x", "y", "color"))
    if mark == "arc":
        x, y, colour = colour, encoding.get("theta", {}), {}
    elif _is_amount(x) and not _is_amount(y):
        x, y = y, x
    across, amount = by_name.get(_name(x)), by_name.get(_name(y))
    if y.get("aggregate") == "count":
        amount = None
    elif not (amount and amount.numeric):
        return fields, first_choice(fields)
    aggregate = _AGGREGATES.get(str(y.get("aggregate")), usual_aggregate(amount))
    return fields, Settings(_KINDS[mark], across, amount, by_name.get(_name(colour)), aggregate)


def _with_titles_and_times(table: Table, encoding: JsonObject) -> Table:
    """Return the table with the spec's titles on its columns, and its times typed as times."""
    columns = {column.name: column for column in table.columns}
    for channel in encoding.values():
        if column := columns.get(_name(channel)):
            title = channel.get("title")
            if isinstance(title, str) and not channel.keys() & {"aggregate", "timeUnit", "bin"}:
                column = replace(column, display_name=column.display_name or title)
            is_time = channel.get("type") == "temporal"
            columns[column.name] = replace(column, type="date") if is_time else column
    return replace(table, columns=tuple(columns.values()))


def _name(channel: JsonObject) -> str:
    return str(channel.get("field", "")).replace("\\", "")


def _is_amount(channel: JsonObject) -> bool:
    quantitative = channel.get("type") == "quantitative" or "aggregate" in channel
    return quantitative and not channel.get("bin")
