"""Curves as lists of points."""

import math
import re
from itertools import pairwise

from models.values import JsonObject
from tui.render.charts.scene import Point

_ARC_STEP = math.radians(3)
_SUBPATH = re.compile(r"M([^MZm]*)")
_NUMBER = re.compile(r"-?\d*\.?\d+(?:e[-+]?\d+)?")


def polar(x: float, y: float, radius: float, angle: float) -> Point:
    return x + radius * math.sin(angle), y - radius * math.cos(angle)


def slice_outline(x: float, y: float, arc: JsonObject) -> list[Point]:
    start, end, outer, inner = (
        arc.get(key) or 0 for key in ("startAngle", "endAngle", "outerRadius", "innerRadius")
    )
    sweep = max(-math.tau, min(math.tau, end - start))
    steps = math.ceil(abs(sweep) / _ARC_STEP)
    angles = [start + sweep * step / steps for step in range(steps + 1)] if steps else []
    rim = [polar(x, y, outer, angle) for angle in angles]
    return rim + [polar(x, y, inner, angle) for angle in reversed(angles)]


def path_rings(path: str) -> list[list[Point]]:
    """Return a projected shape's rings. A point's circle becomes its centre."""
    rings = []
    for match in _SUBPATH.finditer(path):
        numbers = [float(number) for number in _NUMBER.findall(match[1])]
        ring = list(zip(numbers[::2], numbers[1::2], strict=False))
        if ring:
            rings.append([*ring, ring[0]] if path.startswith("Z", match.end()) else ring)
    return rings


def signed_area(ring: list[Point]) -> float:
    return sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in pairwise(ring)) / 2


def interpolated(points: list[Point], method: str) -> list[Point]:
    """Return a line's points with its steps added. Smooth curves become straight lines."""
    if method.endswith("-closed"):
        return [*points, points[0]]
    share = {"step-before": 0.0, "step": 0.5, "step-after": 1.0}.get(method)
    if share is None:
        return points
    stepped = points[:1]
    for (x0, y0), (x1, y1) in pairwise(points):
        riser = x0 + (x1 - x0) * share
        stepped += [(riser, y0), (riser, y1), (x1, y1)]
    return stepped
