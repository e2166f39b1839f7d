"""Reads Vega's scenegraph as plots. The spec must have been through `adapt_for_cells`."""

import math
import re
from collections.abc import Iterator
from itertools import groupby

from models.values import Json, JsonObject
from tui.render.charts.adapting import RAMP_LENGTH, SCALE_REPORT
from tui.render.charts.outlines import path_rings, polar, slice_outline
from tui.render.charts.scene import Axis, Bands, Dimension, Group, Item, Legend, Mark, Plot, Tick
from tui.render.lines import one_line, shorten

MAX_LABEL = 600
RAMP_CELLS = 30
_SERIES = ("line", "trail", "area")


def read_view(group: JsonObject, headers: tuple[JsonObject, ...] = ()) -> Plot | Group:
    """Read a view. `headers` are the groups in which a facet keeps its name and axes."""
    reports = _scale_reports(group)
    view = (
        _plot(group, reports[0]["items"][0]["description"], headers) if reports else _group(group)
    )
    view.title = " · ".join(filter(None, (_title(holder) for holder in (*headers, group))))
    view.subtitle = _title(group, "title-subtitle")
    view.legends = [_legend(legend) for legend in _children(group, "legend")]
    return view


def _scale_reports(group: JsonObject) -> list[JsonObject]:
    return [mark for mark in group.get("items", ()) if mark.get("name") == SCALE_REPORT]


def _group(group: JsonObject) -> Group:
    cells = _children(group, "scope")
    report = next(filter(None, map(_scale_reports, cells)), [])
    # A facet with no rows has no marks at all, but must keep its place.
    cells = [{**cell, "items": items} for cell in cells if (items := cell.get("items") or report)]
    faceted = any(mark.get("name", "").endswith("cell") for mark in group.get("items", ()))
    rows: list[list[JsonObject]] = []
    for cell in cells:  # Vega fills its grid row by row
        if not rows or _at(cell, "y") >= _at(rows[-1][0], "y") + max(1, _at(rows[-1][0], "height")):
            rows.append([])
        rows[-1].append(cell)
    titles = (_title(holder) for holder in _children(group, "row-title", "column-title"))
    return Group(
        [[read_view(cell, _headers(group, cell)) for cell in row] for row in rows],
        faceted,
        " and ".join(filter(None, titles)),
    )


def _headers(group: JsonObject, cell: JsonObject) -> tuple[JsonObject, ...]:
    sides = {"row-header": "y", "row-footer": "y", "column-header": "x", "column-footer": "x"}
    return tuple(
        min(found, key=lambda header: abs(_at(header, along) - _at(cell, along)))
        for role, along in sides.items()
        if (found := _children(group, role))
    )


def _plot(group: JsonObject, facts: Json, headers: tuple[JsonObject, ...]) -> Plot:
    x_scale, y_scale, has_baseline, projected = facts
    axes = [axis for holder in (group, *headers) for axis in _children(holder, "axis")]
    across = [axis for axis in axes if axis["orient"] in ("top", "bottom")]
    down = [axis for axis in axes if axis["orient"] in ("left", "right")]
    plot = Plot(
        _dimension("x", _at(group, "width"), x_scale, across),
        _dimension("y", _at(group, "height"), y_scale, down),
        [mark for mark in _marks(group, 0, 0) if mark.items],
        bool(has_baseline),
    )
    for bands in filter(None, (plot.x.bands, plot.y.bands)):
        bands.tiled = plot.has_baseline and bands.breadth > 0.99 * bands.step
    _turn_labels_outwards(plot)
    placed = plot.x.scaled or plot.y.scaled
    plot.keeps_shape = not placed and (bool(projected) or plot.has("arc"))
    return plot


def _turn_labels_outwards(plot: Plot) -> None:
    """Align a pie's labels away from it. In cells they are wider, and would cover it."""
    rim = max((_at(item.style, "outerRadius") for item in plot.items("arc")), default=math.inf)
    for item in plot.items("text"):
        side = math.sin(_at(item.style, "theta"))
        if _at(item.style, "radius") >= rim and abs(side) > 0.3:
            item.style["align"] = "left" if side > 0 else "right"


def _dimension(along: str, length: float, scale: Json, axes: list[JsonObject]) -> Dimension:
    dimension = Dimension(max(length, 1), scaled=scale is not None)
    if scale and scale[0]:
        count, first, last, breadth, parts = (fact or 0 for fact in scale)
        step = abs(last - first) / max(1, count - 1) or dimension.length
        dimension.bands = Bands(count, min(first, last) + breadth / 2, step, breadth, max(1, parts))
    for axis in axes:
        labels = [label for label in _children(axis, "axis-label") if _is_seen(label)]
        ticks = [Tick(_at(label, along), text) for label in labels if (text := _text(label))]
        title = _field_title(axis, "axis-title")
        found = Axis(sorted(ticks), title)
        if (ticks or title) and found not in dimension.axes:
            dimension.axes.append(found)
        dimension.grid |= bool(_children(axis, "axis-grid"))
    return dimension


def _marks(group: JsonObject, left: float, top: float) -> Iterator[Mark]:
    for mark in group.get("items", ()):
        kind, items = mark["marktype"], mark["items"]
        if mark.get("role") == "scope":
            for inner in items:
                yield from _marks(inner, left + _at(inner, "x"), top + _at(inner, "y"))
        elif mark.get("role") != "mark" or mark.get("name") == SCALE_REPORT:
            continue
        elif kind not in _SERIES:
            yield Mark(kind, [_item(kind, item, left, top) for item in items if _is_seen(item)])
        elif items and _is_seen(items[0]):
            for defined, run in groupby(items, lambda item: item.get("defined") is not False):
                if defined:
                    yield Mark(kind, [_item(kind, item, left, top) for item in run])


def _item(kind: str, style: JsonObject, left: float, top: float) -> Item:
    x, y = left + _at(style, "x"), top + _at(style, "y")
    match kind:
        case "rect":
            x, x2 = sorted((x, x + _at(style, "width")))
            y, y2 = sorted((y, y + _at(style, "height")))
            return Item(x, y, x2, y2, style)
        case "area" if style.get("orient") == "horizontal":
            return Item(x, y, x + _at(style, "width"), y, style)
        case "area":
            return Item(x, y, x, y + _at(style, "height"), style)
        case "rule":
            x2 = x if style.get("x2") is None else left + _at(style, "x2")
            y2 = y if style.get("y2") is None else top + _at(style, "y2")
            return Item(x, y, x2, y2, style)
        case "arc":
            return Item(x, y, x, y, style, [slice_outline(x, y, style)])
        case "path":
            return Item(x, y, x, y, style, path_rings(style.get("path") or ""))
        case "text":
            x, y = polar(x, y, _at(style, "radius"), _at(style, "theta"))
            style["text"] = _text(style)
    return Item(x, y, x, y, style)


def _legend(group: JsonObject) -> Legend:
    legend = Legend(_field_title(group, "legend-title"))
    for body in _children(group, "legend-entry"):
        legend.entries += [
            (symbol, " ".join(map(_text, _children(entry, "legend-label"))))
            for entry in _children(body, "scope")
            for symbol in _children(entry, "legend-symbol")
        ]
        if swatches := _children(body, "legend-gradient", "legend-band"):
            legend.ramp = [_swatch(swatches, (i + 0.5) / RAMP_CELLS) for i in range(RAMP_CELLS)]
            legend.ticks = sorted(
                Tick(1 - _at(label, "y") / RAMP_LENGTH, text)
                for label in _children(body, "legend-label")
                if (text := _text(label))
            )
    return legend


def _swatch(swatches: list[JsonObject], share: float) -> JsonObject:
    y = (1 - share) * RAMP_LENGTH
    swatch = min(swatches, key=lambda s: max(_at(s, "y") - y, y - _at(s, "y") - _at(s, "height")))
    if not isinstance(swatch.get("fill"), dict):
        return swatch
    stop = min(swatch["fill"]["stops"], key=lambda stop: abs(stop["offset"] - share))
    return {**swatch, "fill": stop["color"]}


def _children(group: JsonObject, *roles: str) -> list[JsonObject]:
    """Return the items of a group's marks that have these roles."""
    return [
        item
        for mark in group.get("items", ())
        if mark.get("role") in roles
        for item in mark["items"]
    ]


def _title(group: JsonObject, role: str = "title-text") -> str:
    titles = _children(group, "title")
    return " ".join(_text(text) for title in titles for text in _children(title, role))


def _field_title(guide: JsonObject, role: str) -> str:
    """Return a title without the escapes that it inherits from its field's name."""
    return re.sub(r"\\([.\[\]'\"])", r"\1", " ".join(map(_text, _children(guide, role))))


def _text(item: JsonObject) -> str:
    text = item.get("text", "")
    parts = text if isinstance(text, list) else [text]
    words = " ".join(_as_javascript(part) for part in parts)
    return shorten(one_line(words[: MAX_LABEL * 4]).strip(), MAX_LABEL)


def _as_javascript(value: Json) -> str:
    return str(value).lower() if isinstance(value, bool) else "" if value is None else str(value)


def _is_seen(item: JsonObject) -> bool:
    paints = (item.get("fill"), item.get("stroke"))
    return item.get("opacity") != 0 and any(p not in (None, "", "transparent") for p in paints)


def _at(item: JsonObject, key: str) -> float:
    """Return a coordinate, or zero if it is missing or invalid, as Vega does."""
    value = item.get(key)
    return value if isinstance(value, int | float) else 0
