"""Adapts a compiled Vega spec for cells.

Vega keeps the data, scales, ticks and marks. Where a label goes is decided later by
counting cells, so no font affects what is shown.
"""

import json
import re
from collections.abc import Iterator

from models.values import JsonObject
from tui.render.charts.compiler import groups
from tui.render.charts.item_values import report_values
from tui.render.charts.palette import Palette

SCALE_REPORT = "callboard_scales"
RAMP_LENGTH = 200
_SCALE_USE = re.compile(r"""(?:"scale": "|scale\(\\?["'])(\w+)""")
_DISCRETE = ("band", "point")
_JITTER_PARTS = 3


def adapt_for_cells(
    vega: JsonObject, palette: Palette, width: int, rows: int, with_fields: bool
) -> None:
    """Change a spec in place. `with_fields` keeps each item's data, for a cursor to read."""
    plots = list(_plots(vega))
    side_by_side = "layout" in vega and vega["layout"].get("columns") != 1
    tick_counts = {
        "x": 3 if side_by_side else max(2, width // 13),
        "y": min(6, max(3, round(rows / 3))),
    }
    scales = {scale["name"]: scale for group in groups(vega) for scale in group.get("scales", ())}
    vega["autosize"] = "pad"
    for scale in scales.values():
        _adapt_ramp(scale, palette)
    for group in groups(vega):
        for axis in group.get("axes", ()):
            _adapt_axis(axis, scales[axis["scale"]], tick_counts)
        for legend in group.get("legends", ()):
            legend.update(direction="vertical", labelOverlap=False, gradientLength=RAMP_LENGTH)
            legend.setdefault("tickCount", 4)
        for mark in group.get("marks", ()):
            _adapt_mark(mark)
            report_values(mark, with_fields)
    for plot in plots:
        plot["marks"] = [*plot.get("marks", ()), _scale_report(plot, scales, "projections" in vega)]


def _plots(group: JsonObject) -> Iterator[JsonObject]:
    if "layout" not in group:
        yield group
        return
    for mark in group.get("marks", ()):
        if mark["type"] == "group" and "role" not in mark:  # those with a role are headers
            yield from _plots(mark)


def _adapt_axis(axis: JsonObject, scale: JsonObject, tick_counts: dict[str, int]) -> None:
    axis.update(labelOverlap=False, labelBound=False, labelLimit=0, labelFontSize=0)
    count = tick_counts["x" if axis["orient"] in ("top", "bottom") else "y"]
    asked = axis.get("tickCount")
    if isinstance(asked, dict) and "signal" in asked and scale["type"] not in _DISCRETE:
        axis["tickCount"] = count


def _adapt_ramp(scale: JsonObject, palette: Palette) -> None:
    if not scale["name"].endswith(("color", "fill", "stroke")):
        return
    default = scale.get("range") in ("ramp", "heatmap", "ordinal")
    if (default or scale["type"] != "ordinal") and (ramp := palette.ramp(default)):
        scale.update(range={"scheme": ramp}, interpolate="rgb")


def _adapt_mark(mark: JsonObject) -> None:
    mark.get("encode", {}).get("update", {}).pop("tooltip", None)
    if mark["type"] == "shape":  # a shape is a function, which a scenegraph leaves out
        mark["type"] = "path"
        mark["transform"] = [
            {"field": "datum", **step, "type": "geopath"} for step in mark.get("transform", ())
        ]


def _scale_report(plot: JsonObject, scales: dict[str, JsonObject], projected: bool) -> JsonObject:
    """Return a mark that carries a plot's scales into the scenegraph, which leaves them out."""
    used = [name for name in _SCALE_USE.findall(json.dumps(plot.get("marks"))) if name in scales]
    by_channel = {name.rpartition("_")[2]: scales[name] for name in reversed(used)}
    marks = [mark for group in groups(plot) for mark in group.get("marks", ())]
    # Lists, because the scenegraph drops the keys that it does not know.
    x, y = (_scale_facts(by_channel.get(name), by_channel.get(f"{name}Offset")) for name in "xy")
    facts = f"[{x}, {y}, {any(map(_has_baseline, marks)):d}, {projected:d}]"
    update = {"description": {"signal": facts}}
    return {"type": "rule", "name": SCALE_REPORT, "encode": {"update": update}}


def _scale_facts(scale: JsonObject | None, offset: JsonObject | None) -> str:
    """Return an expression that describes a scale: null for none, and [] for a continuous one.

    For bands it lists their number, where the first and the last start, their breadth, and how
    many bars stand in each.
    """
    if not scale or scale["type"] not in _DISCRETE:
        return "[]" if scale else "null"
    parts = "1"
    if offset:
        discrete = offset["type"] in _DISCRETE
        parts = f"length(domain({offset['name']!r}))" if discrete else str(_JITTER_PARTS)
    name = repr(scale["name"])
    domain = f"domain({name})"
    ends = f"scale({name}, {domain}[0]), scale({name}, peek({domain}))"
    return f"[length({domain}), {ends}, bandwidth({name}), {parts}]"


def _has_baseline(mark: JsonObject) -> bool:
    """Return whether a mark is filled from a baseline, unlike a band that floats around a line."""
    encoding = mark.get("encode", {}).get("update", {})
    if mark["type"] == "area":
        base = encoding.get("y2", {})
        return not isinstance(base, dict) or str(base.get("field", "_start")).endswith("_start")
    styles = set(mark.get("style", ()))
    return bool(styles & {"bar", "rect"}) and "boxplot-box" not in styles
