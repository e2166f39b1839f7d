"""Finds the cell of each bar, point and slice of a plot."""

import math
from itertools import groupby

from tui.render.charts.drawing import DataPoint
from tui.render.charts.rulers import Ruler
from tui.render.charts.scene import Item, Plot, Point


def point_groups(plot: Plot, x: Ruler, y: Ruler) -> list[list[DataPoint]]:
    """Return the items that have fields, grouped by their place on the main axis."""
    found: dict[tuple[float, float], list[DataPoint]] = {}
    items = [(mark.kind, item) for mark in plot.marks for item in mark.items if item.fields]
    for index, (kind, item) in enumerate(items):
        across, down = _middle(kind, item)
        if not (-1 <= across <= plot.x.length + 1 and -1 <= down <= plot.y.length + 1):
            continue
        colour = str(item.style.get("fill" if kind in ("rect", "area") else "stroke"))
        point = DataPoint(_cell(x, across), _cell(y, down), item.fields, colour)
        place = (
            (index, 0) if plot.keeps_shape else (down, across) if plot.sideways else (across, down)
        )
        here = found.setdefault(place, [])
        # Layers repeat a row, such as a line and the marker on it. The fuller one stays.
        known, new = set(here[-1].fields.values()) if here else None, set(item.fields.values())
        if known and known <= new:
            here[-1] = point._replace(colour=here[-1].colour)
        elif not known or not new <= known:
            here.append(point)
    groups = groupby(sorted(found), lambda place: round(place[0], 6))
    return [[point for place in places for point in found[place]] for _, places in groups]


def _middle(kind: str, item: Item) -> Point:
    ring = max(item.rings, key=len, default=[])
    if kind == "arc" and ring:  # halfway along its outer and its inner edge
        ring = [ring[len(ring) // 4], ring[-1 - len(ring) // 4]]
    ring = ring or [(item.x, item.y), (item.x, item.y) if kind == "area" else (item.x2, item.y2)]
    return sum(x for x, _ in ring) / len(ring), sum(y for _, y in ring) / len(ring)


def _cell(ruler: Ruler, pixel: float) -> int:
    return max(0, min(ruler.cells - 1, math.floor(ruler.at(pixel))))
