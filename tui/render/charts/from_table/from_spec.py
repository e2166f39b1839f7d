"""Reads an existing chart as fields and settings, so that it can be changed."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from models.tables import Table
from models.values import JsonObject
from tui.render.charts.from_table.fields import Field, fields_of
from tui.render.charts.from_table.settings import (
    Aggregate,
    Band,
    Kind,
    Settings,
    first_choice,
    usual_aggregate,
)
from tui.render.charts.from_table.spec import listed
from tui.render.charts.specs import Layer, field_name, layers_of, merged_encoding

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
_MARK_WORDS = {
    "arc": "pie",
    "bar": "bars",
    "boxplot": "box plot",
    "errorband": "error band",
    "errorbar": "error bars",
    "geoshape": "map",
    "rect": "shading",
    "rule": "line",
    "text": "labels",
    **dict.fromkeys(("point", "circle", "square", "tick"), "points"),
}
_SERIES = ("color", "fill", "stroke", "xOffset", "yOffset", "strokeDash", "shape", "detail")
_PANELS = ("row", "column", "facet")


class Reading(NamedTuple):
    fields: list[Field]
    settings: Settings
    notes: list[str]  # what the original shows and the settings cannot


class _Axes(NamedTuple):
    """A layer's channels by their parts, whichever way round it is drawn."""

    across: JsonObject
    amount: JsonObject
    end: JsonObject  # of a range that begins at the amount


def read_spec(spec: JsonObject, table: Table) -> Reading:
    """Return the fields of a spec's rows, and the settings that come nearest to the spec."""
    layers = layers_of(spec)
    drawable = (layer for mark in _KINDS for layer in layers if layer.mark == mark)
    main = min(drawable, key=lambda layer: len(layer.steps), default=None)
    fields = fields_of(_with_titles_and_times(table, layers, main))
    by_name = {field.column.name: field for field in fields}
    settings = _main_settings(main, by_name) if main else None
    if not (main and settings):
        everything = [_description(layer, by_name) for layer in layers]
        return Reading(fields, first_choice(fields), _notes(everything))
    left_out = list(_hidden_channels(main, settings, by_name))
    for layer in (main, *layers):
        if wider := _with_layer(settings, layer, main, by_name):
            settings = wider
        else:
            left_out.append(_description(layer, by_name))
    notes = _notes(left_out)
    if main.steps:
        notes.append("Uses all rows, without the filters or calculations of its layers.")
    return Reading(fields, settings, notes)


def _notes(left_out: list[str]) -> list[str]:
    return [f"Leaves out the original's {listed(dict.fromkeys(left_out))}."] if left_out else []


def _main_settings(main: Layer, by_name: dict[str, Field]) -> Settings | None:
    def fields(channels: tuple[str, ...]) -> Iterator[Field]:
        shown = (main.encoding.get(channel, {}) for channel in channels)
        names = (field_name(one) for one in shown if not one.keys() & {"timeUnit", "bin"})
        return (by_name[name] for name in names if name in by_name)

    across, amount, _ = _axes(main)
    y = by_name.get(field_name(amount))
    if amount.get("aggregate") == "count":
        y = None
    elif not (y and y.numeric):
        return None
    return Settings(
        _KINDS[main.mark],
        by_name.get(field_name(across)),
        y,
        None if main.mark == "arc" else next(fields(_SERIES), None),
        _AGGREGATES.get(str(amount.get("aggregate")), usual_aggregate(y)),
        panels=tuple(fields(_PANELS)),
        colours=_chosen_colours(main),
    )


def _chosen_colours(layer: Layer) -> tuple[tuple[str, str], ...]:
    match layer.encoding:
        case {"color": {"scale": {"domain": list(labels), "range": list(colours)}}}:
            return tuple(zip(map(str, labels), map(str, colours), strict=False))
    return ()


def _with_layer(
    settings: Settings, layer: Layer, main: Layer, by_name: dict[str, Field]
) -> Settings | None:
    """Return the settings with what a layer adds to the main one, or None if they cannot say it."""
    (across, amount, end), first = _axes(layer), _axes(main)
    is_alike = (
        layer.steps == main.steps
        and field_name(across) == field_name(first.across)
        and amount.get("aggregate") == first.amount.get("aggregate")
    )
    if not is_alike:
        return None
    field, y = by_name.get(field_name(amount)), settings.y
    if end:
        upper = by_name.get(field_name(end))
        if not (y and field and upper and field.numeric and upper.numeric):
            return None
        band = Band(y, field, upper)
        return settings._replace(band=band) if settings.band in (None, band) else None
    if layer.mark not in _KINDS:  # only a label of what is shown anyway loses nothing
        labelled = by_name.get(field_name(layer.encoding.get("text", {})))
        return settings if labelled and labelled in settings else None
    if field is y or field in settings.beside:
        return settings
    if not (y and field and field.numeric):
        return None
    return settings._replace(beside=(*settings.beside, field), apart=layer.has_own_scale)


def _hidden_channels(main: Layer, settings: Settings, by_name: dict[str, Field]) -> Iterator[str]:
    """Yield the fields that the main layer shows in ways that the settings lack, such as size."""
    for channel in (*_SERIES, *_PANELS, "size", "opacity"):
        if name := field_name(main.encoding.get(channel, {})):
            field = by_name.get(name)
            if not (field and field in (*settings, *settings.panels)):
                yield f"{channel if channel in ('size', 'opacity') else 'split'} by {name}"


def _description(layer: Layer, by_name: dict[str, Field]) -> str:
    _, amount, end = _axes(layer)
    names = filter(None, map(field_name, (layer.encoding.get("text", amount), end)))
    of = " to ".join(by_name[name].name if name in by_name else name for name in names)
    mark, aggregate = _MARK_WORDS.get(layer.mark, layer.mark), amount.get("aggregate")
    of = " of ".join(word for word in (aggregate, of) if word and isinstance(word, str))
    return f"{mark} ({of})" if of else mark


def _axes(layer: Layer) -> _Axes:
    def axes(*channels: str) -> _Axes:
        return _Axes(*(layer.encoding.get(name, {}) for name in channels))

    if "theta" in layer.encoding:
        return axes("color", "theta", "theta2")
    upright = axes("x", "y", "y2")
    is_sideways = _is_amount(upright.across) and not _is_amount(upright.amount)
    return axes("y", "x", "x2") if is_sideways else upright


def _with_titles_and_times(table: Table, layers: list[Layer], main: Layer | None) -> Table:
    """Return the table with the main layer's titles on its columns, and its times typed so."""
    encoding = main.encoding if main else {}
    amounts = {field_name(axes.amount) for axes in map(_axes, layers) if not axes.end} - {""}
    for layer in layers:  # layers share their axes, whose titles may be on any of them
        titles = {k: {"title": one["title"]} for k, one in layer.encoding.items() if "title" in one}
        encoding = encoding if layer.has_own_scale else merged_encoding(titles, encoding)
    columns = {column.name: column for column in table.columns}
    for channel in encoding.values():
        if column := columns.get(field_name(channel)):
            title = channel.get("title")
            is_shared = len(amounts) > 1 and column.name in amounts  # it names them all
            is_derived = channel.keys() & {"aggregate", "timeUnit", "bin"}
            if isinstance(title, str) and not (is_derived or is_shared):
                column = replace(column, display_name=title)
            is_time = channel.get("type") == "temporal"
            columns[column.name] = replace(column, type="date") if is_time else column
    return replace(table, columns=tuple(columns.values()))


def _is_amount(channel: JsonObject) -> bool:
    quantitative = channel.get("type") == "quantitative" or "aggregate" in channel
    return quantitative and not channel.get("bin")
