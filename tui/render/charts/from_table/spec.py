"""Writes the Vega-Lite spec for a table's chart."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from models.values import Json, JsonObject, to_json
from tui.render.charts.from_table.fields import Field, label, unused_name
from tui.render.charts.from_table.rows import ROW_COUNT, ChartRows, Row
from tui.render.charts.from_table.settings import Band, Settings, usual_aggregate

_MARKS = {"bar": "bar", "line": "line", "area": "area", "scatter": "circle", "pie": "arc"}
_MOST_MARKED_POINTS = 20  # a longer line has no marker on each point
_LATEST_YEAR = 9999
_MOST_NAMED = 5  # amounts in a title
_PANELS_ACROSS = 3
_ROOM_FOR_NAMES = 50  # characters along the bottom of a plot


def table_spec(fields: list[Field], settings: Settings, notes: Sequence[str] = ()) -> JsonObject:
    """Return a chart's spec. Its subtitle has these notes, and says what was done to the rows."""
    rows = ChartRows(settings, len(fields[0].keys))
    if settings.kind == "pie" and any((row.y or 0) < 0 for row in rows.rows):
        why = "A pie cannot show negative values, so these are bars."
        return table_spec(fields, settings._replace(kind="bar", colour=None), [*notes, why])
    writer = _SpecWriter(rows)
    mark: JsonObject = {"type": _MARKS[settings.kind]}
    if settings.kind == "line" and len({row.x for row in rows.rows}) <= _MOST_MARKED_POINTS:
        mark["point"] = True
    encoding = writer.pie_encoding() if settings.kind == "pie" else writer.encoding()
    if settings.kind == "scatter" and settings.y:
        names = (field for field in fields if field.role == "category" and field not in settings)
        if naming := max(names, key=lambda field: field.distinct, default=None):
            encoding["tooltip"] = writer.add(
                naming.name, [naming.keys[r.source] for r in rows.rows]
            )
    view: JsonObject = {"mark": mark, "encoding": encoding}
    if band := settings.band:
        if layer := writer.band_layer(band, encoding):
            view = {"layer": [layer, view]}
        else:
            rows.notes.append(f"Leaves out the range from {band.low.name} to {band.high.name}.")
    by = listed(field.name for field in (settings.x, rows.series, *rows.panels) if field)
    return {
        "title": {
            "text": writer.subject + (f" by {by}" if by else ""),
            "subtitle": [*notes, *rows.notes],
            "anchor": "start",
        },
        **writer.in_panels(view),
        "data": {"values": writer.values()},
    }


class _SpecWriter:
    def __init__(self, rows: ChartRows) -> None:
        self._rows, self._settings = rows, rows.settings
        self._columns: dict[str, Sequence[Json]] = {}
        _, _, y, _, aggregate, beside, *_ = rows.settings
        amounts = amounts_name(rows.settings.amounts)
        self.subject = self._aggregate_name(amounts, aggregate) if y else ROW_COUNT
        self._y_name = self._aggregate_name("Value", aggregate) if beside else self.subject
        # Only sums and counts can be stacked: a stack of means would mean nothing.
        self._stacks = (not y or aggregate == "sum") and not (rows.thinned or beside)

    def add(self, name: str, values: Sequence[Json], type: str = "nominal") -> JsonObject:
        """Add a column to the chart's data, and return a channel that shows it."""
        field = unused_name(name, self._columns.keys())
        self._columns[field] = values
        return {"field": field, "type": type, "title": field}

    def values(self) -> list[JsonObject]:
        rows = zip(*self._columns.values(), strict=True)
        return [dict(zip(self._columns, row, strict=True)) for row in rows]

    def in_panels(self, view: JsonObject) -> JsonObject:
        """Return a view at its size, or repeated for each of the rows' panels."""
        panels = [row.panel for row in self._rows.rows]
        if not any(panels):
            return {"width": 600, "height": 400, **view}
        name = listed(field.name for field in self._rows.panels) or "Amount"
        facet = self.add(name, panels) | {"sort": list(dict.fromkeys(panels)), "title": None}
        own_scales = {"theta": "independent"}
        if self._rows.plot_for_each_amount:
            own_scales["x" if self._is_sideways else "y"] = "independent"
        return {
            "facet": facet,
            "columns": _PANELS_ACROSS,
            "spec": {"width": 280, "height": 200, **view},
            "resolve": {"scale": own_scales},
        }

    def band_layer(self, band: Band, encoding: JsonObject) -> JsonObject | None:
        """Return a layer for a band, or None if the marks are no longer the rows it lies around."""
        rows, kind = self._rows, self._settings.kind
        if self._settings.amounts != (band.around,) or rows.aggregated or kind == "pie":
            return None
        low, high = (
            self.add(end.name, [end.numbers[row.source] for row in rows.rows], "quantitative")
            for end in (band.low, band.high)
        )
        across, along = "yx" if self._is_sideways else "xy"
        title = encoding[along]["title"]
        ends = {along: low | {"title": title}, f"{along}2": {"field": high["field"]}}
        is_area = kind in ("line", "area") and len({r.x for r in rows.rows}) == len(rows.rows)
        mark = {"type": "area", "opacity": 0.3} if is_area else {"type": "rule"}
        return {"mark": mark | {"color": "gray"}, "encoding": {across: encoding[across], **ends}}

    @property
    def _is_sideways(self) -> bool:
        rows = self._rows
        return self._settings.kind == "bar" and rows.by_category and _needs_rows(rows.rows)

    def pie_encoding(self) -> JsonObject:
        self._rows.rows.sort(key=lambda row: -(row.y or 0))
        slices, size = self._x()["x"], self._y()
        return {
            "color": self._in_own_colours(slices),
            "theta": size,
            "order": {**size, "sort": "descending"},
        }

    def encoding(self) -> JsonObject:
        kind, rows = self._settings.kind, self._rows
        encoding = self._x() | {"y": self._y()}
        x, y = encoding["x"], encoding["y"]
        if kind in ("line", "scatter"):
            y["scale"] = {"zero": False}
        if colour := self._colour(x):
            encoding["color"] = colour
        places = {(row.x, row.panel) for row in rows.rows}
        overlap = len(places) < len(rows.rows) and not self._stacks
        if overlap and kind == "bar":
            encoding["xOffset"] = {"field": encoding["color"]["field"], "sort": None}
            if encoding.pop("x2", None):  # bars can stand side by side only in a category
                x.update(type="ordinal", bin=False)
        elif kind == "area" and overlap:
            y["stack"], encoding["opacity"] = None, {"value": 0.5}
        if self._is_sideways:
            turned = {"x": "y", "y": "x", "xOffset": "yOffset"}
            return {turned.get(name, name): channel for name, channel in encoding.items()}
        return encoding

    def _x(self) -> JsonObject:
        """Return the x channel, and for ranges also x2."""
        kind, field, *_ = self._settings
        rows, name = self._rows, field.name if field else "Rows"
        keys = [row.x for row in rows.rows]
        if width := rows.range_width:
            start = self.add(name, keys, "quantitative") | {"bin": "binned"}
            end = self.add(f"{name}, up to", [key + width for key in keys])
            return {"x": start, "x2": {"field": end["field"]}}
        if rows.by_category or not field:
            return {"x": self.add(name, keys) | {"sort": None}}
        if field.role == "time" and (kind != "bar" or rows.time_unit):
            times = self.add(name, list(map(datetime.isoformat, keys)), "temporal")
            return {"x": times | ({"timeUnit": rows.time_unit} if rows.time_unit else {})}
        is_year = field.role == "period" and field.numeric and max(keys, default=0) <= _LATEST_YEAR
        if kind == "bar" or not (is_year or field.role == "amount"):
            labels = list(map(label, keys))
            for first in ("-01", "-01") if field.role == "time" else ():  # to months, then years
                if all(text.endswith(first) for text in labels):
                    labels = [text.removesuffix(first) for text in labels]
            ordered = list(
                dict.fromkeys(text for _, text in sorted(zip(keys, labels, strict=True)))
            )
            return {"x": self.add(name, labels, "ordinal") | {"sort": ordered}}
        channel = self.add(name, keys, "quantitative") | {"scale": {"zero": False}}
        if is_year:
            channel.update(
                axis={"format": "d", "tickMinStep": 1}, scale={"zero": False, "nice": False}
            )
        return {"x": channel}

    def _y(self) -> JsonObject:
        values = [row.y for row in self._rows.rows]
        channel = self.add(self._y_name, values, "quantitative")
        if not self._settings.y and self._settings.kind != "pie":
            channel["axis"] = {"tickMinStep": 1}
        return channel

    def _colour(self, x: JsonObject) -> JsonObject | None:
        rows = self._rows
        if shade := rows.shade:
            name = self._aggregate_name(shade.name, usual_aggregate(shade))
            channel = self.add(name, [row.shade for row in rows.rows], "quantitative")
            # Vega-Lite would otherwise leave out the rows that have no value to colour by.
            unknown = {"test": f"!isValid(datum[{to_json(channel['field'])}])", "value": "gray"}
            return channel | {"condition": unknown}
        if rows.series_for_each_amount:
            series = [row.series for row in rows.rows]
            return self.add("Amount", series) | {"sort": None, "legend": {"title": None}}
        if rows.series:
            return self._in_own_colours(self.add(rows.series.name, [r.series for r in rows.rows]))
        if self._settings.colour and self._settings.kind in ("bar", "scatter"):
            return self._in_own_colours({"field": x["field"], "type": "nominal", "legend": None})
        return None

    def _in_own_colours(self, channel: JsonObject) -> JsonObject:
        """Give a channel the colours of the original chart, if it has the same labels."""
        colours = dict(self._settings.colours)
        if not colours or set(self._columns[channel["field"]]) != set(colours):
            return channel
        return channel | {"scale": {"domain": list(colours), "range": list(colours.values())}}

    def _aggregate_name(self, name: str, aggregate: str) -> str:
        return f"{aggregate.capitalize()} of {name}" if self._rows.aggregated else name


def amounts_name(amounts: Sequence[Field]) -> str:
    names = [amount.name for amount in amounts]
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1} more"]
    return listed(names)


def listed(names: Iterable[str]) -> str:
    *others, last = list(names) or [""]
    return f"{', '.join(others)} and {last}" if others else last


def _needs_rows(rows: list[Row]) -> bool:
    """Return whether categories are too many, or their names too long, to stand side by side."""
    names = {row.x for row in rows}
    return len(names) * max(map(len, names), default=0) > _ROOM_FOR_NAMES
