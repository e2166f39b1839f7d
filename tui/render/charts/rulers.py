"""Maps Vega's pixels to cells, along one side of a plot.

Every category gets the same whole number of cells, and so does every step between ticks.
"""

import math
from itertools import pairwise

from msgspec import Struct

from tui.render.charts.scene import Bands, Plot, Tick

MAX_BAND_ROWS = 150  # past this many categories, they share rows
_WIDEST_BAND = 16
_TALLEST_BAR = 3
_MOST_WASTE = 0.2  # of the width, for the sake of whole cells


class Ruler(Struct):
    """A continuous scale."""

    cells: int
    factor: float
    offset: float = 0
    on_edges: bool = False  # ticks fall between cells, not in their middles

    def at(self, pixel: float) -> float:
        return round(self.offset + pixel * self.factor, 6)

    def span(self, start: float, end: float) -> tuple[float, float]:
        return self.at(start), self.at(end)


class BandRuler(Ruler, kw_only=True):
    """A scale of categories. `factor` is the cells from one category to the next."""

    bands: Bands
    thickness: float

    @property
    def crowded(self) -> bool:
        return self.thickness < self.bands.parts

    @property
    def gapless(self) -> bool:
        return self.thickness == self.factor

    def at(self, pixel: float) -> float:
        bands = self.bands
        index = max(0, min(bands.count - 1, round((pixel - bands.first) / bands.step)))
        share = (pixel - bands.first - index * bands.step) / (bands.breadth or bands.step)
        within = max(0, min(1, share + 0.5)) * self.thickness
        return round(self.offset + index * self.factor + within, 6)

    def span(self, start: float, end: float) -> tuple[float, float]:
        inset = min((end - start) / 2, self.bands.step * 1e-4)  # an edge belongs to two bands
        return self.at(start + inset), self.at(end - inset)


def across(plot: Plot, columns: int, label_width: int) -> Ruler:
    """Return the ruler for a plot's width."""
    bands = plot.x.bands
    if not bands:
        return _continuous(plot.x.length, columns, plot.x.ticks, plot.has_baseline, exact=False)
    step = columns // bands.count
    if not bands.breadth and step * bands.count < columns * (1 - _MOST_WASTE / 2):
        return _shared(bands, columns)
    if step < bands.parts:
        return _shared(bands, columns)
    if not plot.has("line", "area", "trail"):
        step = min(step, max(_WIDEST_BAND, label_width + 2, 7 * bands.parts))
    gap = 0 if bands.tiled or step == bands.parts else max(1, round(step / 4))
    thickness = max(1, (step - gap) // bands.parts) * bands.parts
    if gap and bands.parts == 1 and thickness > 3 and not thickness % 2:
        thickness -= 1  # so that a whisker or a label has a middle cell
    offset = (step - thickness + 1) // 2
    return BandRuler(step * bands.count, step, offset, bands=bands, thickness=thickness)


def down(plot: Plot, rows: int) -> Ruler:
    """Return the ruler for a plot's height."""
    bands = plot.y.bands
    if not plot.y.scaled and plot.y.length <= 40:  # a lone strip or bar
        bands = Bands(1, plot.y.length / 2, plot.y.length, plot.y.length, 1)
        rows = min(rows, 2)
    if not bands:
        return _continuous(plot.y.length, rows, plot.y.ticks, plot.has_baseline, exact=True)
    if bands.count * bands.parts > MAX_BAND_ROWS:
        return _shared(bands, max(rows, MAX_BAND_ROWS // 4))
    room = (rows + 1) // bands.count
    gap = int(not bands.tiled and (room > 1 or bands.parts > 1))
    part = max(1, min(_TALLEST_BAR, (room - gap) // bands.parts))
    if not bands.tiled and (rows < 20 or (part == 2 and not plot.has_baseline)):
        part = 1
    step = part * bands.parts + gap
    return BandRuler(step * bands.count - gap, step, bands=bands, thickness=step - gap)


def in_proportion(plot: Plot, columns: int, rows: int) -> tuple[Ruler, Ruler]:
    """Return rulers that keep a pie's or a map's shape. A cell is twice as tall as wide."""
    points = [
        point
        for mark in plot.marks
        for item in mark.items
        for ring in (item.rings if mark.kind in ("arc", "path") else [[(item.x, item.y)]])
        for point in ring
    ] or [(0, 0)]
    (left, right), (top, bottom) = ((min(side), max(side)) for side in zip(*points, strict=True))
    width, height = max(right - left, 1), max(bottom - top, 1)
    factor = min(columns / width, 2 * rows / height)
    return (
        Ruler(max(1, math.ceil(width * factor - 0.01)), factor, -left * factor),
        Ruler(max(1, math.ceil(height * factor / 2 - 0.01)), factor / 2, -top * factor / 2),
    )


def even_step(ticks: list[Tick], tolerance: float) -> float | None:
    """Return the distance between ticks, or None if they are not evenly spaced."""
    steps = [after.at - before.at for before, after in pairwise(ticks)]
    even = steps and min(steps) > 0 and max(steps) <= min(steps) * (1 + tolerance)
    return sum(steps) / len(steps) if even else None


def _shared(bands: Bands, cells: int) -> BandRuler:
    """Return a ruler for categories that do not each get whole cells."""
    return BandRuler(cells, cells / bands.count, bands=bands, thickness=cells / bands.count)


def _continuous(length: float, cells: int, ticks: list[Tick], on_edges: bool, exact: bool) -> Ruler:
    """Return a ruler with whole cells between ticks. If `exact`, the plot may grow for that."""
    factor = max(1, cells - 1) / length
    if step := even_step(ticks, 0.12):  # months are nearly even
        snapped = (max(1, round(step * factor)) if exact else math.floor(step * factor)) / step
        if abs(snapped / factor - 1) <= (0.5 if exact else _MOST_WASTE):
            factor = snapped
    anchor = next((at for at, label in ticks if label == "0"), ticks[0].at if ticks else length)
    offset = round((0 if on_edges else 0.5) - anchor * factor, 6) % 1
    if exact and on_edges and ticks and offset + ticks[0].at * factor < 0.5:
        offset += 1  # the top label stands on its line
    size = math.ceil(offset + length * factor - 1e-3)
    return Ruler(max(1, size), factor, offset, on_edges)
