"""A chart as plots in rows, with every position in Vega's pixels from its plot's corner."""

from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from models.values import JsonObject

Point = tuple[float, float]


class Item(Struct):
    """One bar, point, vertex or label. A point has the same value at both ends."""

    x: float
    y: float
    x2: float
    y2: float
    style: JsonObject  # the item as Vega made it
    rings: list[list[Point]] = []  # the outline of a slice or a region
    fields: dict[str, str] = {}  # its data as text, where a cursor will read it


class Mark(Struct):
    kind: str  # Vega's mark type
    items: list[Item]


class Tick(NamedTuple):
    at: float
    label: str


class Axis(Struct):
    ticks: list[Tick]
    title: str = ""


class Bands(Struct):
    """A scale of categories."""

    count: int
    first: float  # the middle of the first band
    step: float
    breadth: float  # zero on a scale of points
    parts: int  # how many bars stand side by side in one band
    tiled: bool = False  # the bands touch, as in a heat map


class Dimension(Struct):
    """One direction of a plot, with its scale and axes."""

    length: float
    scaled: bool = False
    bands: Bands | None = None
    axes: list[Axis] = []
    grid: bool = False

    @property
    def ticks(self) -> list[Tick]:
        return self.axes[0].ticks if self.axes else []


class Legend(Struct):
    title: str
    entries: list[tuple[JsonObject, str]] = []  # a symbol and its label
    ramp: list[JsonObject] = []  # swatches, from low to high
    ticks: list[Tick] = []  # along the ramp, from 0 to 1


class View(Struct, kw_only=True):
    title: str = ""
    subtitle: str = ""
    legends: list[Legend] = []


class Plot(View):
    x: Dimension
    y: Dimension
    marks: list[Mark]
    has_baseline: bool = False  # it has bars or areas, whose baseline must be the edge of a cell
    keeps_shape: bool = False  # a pie or a map

    @property
    def sideways(self) -> bool:
        """Whether its categories run down the side, with values along the bottom."""
        return bool(self.y.bands and not self.x.bands)

    def has(self, *kinds: str) -> bool:
        return any(mark.kind in kinds for mark in self.marks)

    def items(self, kind: str) -> list[Item]:
        return [item for mark in self.marks if mark.kind == kind for item in mark.items]

    def turned(self) -> "Plot":
        """Return the same plot with its categories down the side."""
        top = self.y.length

        def turn(item: Item) -> Item:
            outside = {"bottom": "left", "top": "right"}.get(item.style.get("baseline", ""))
            rise = -item.style.get("dy", 0)
            align = outside or ("center" if not rise else "left" if rise > 0 else "right")
            style = {**item.style, "align": align, "dx": rise, "dy": 0}
            return Item(top - item.y2, item.x, top - item.y, item.x2, style, fields=item.fields)

        axes = [
            Axis([Tick(top - at, label) for at, label in reversed(axis.ticks)], axis.title)
            for axis in self.y.axes
        ]
        marks = [Mark(mark.kind, [turn(item) for item in mark.items]) for mark in self.marks]
        return replace(self, x=replace(self.y, axes=axes), y=self.x, marks=marks)


class Group(View):
    rows: list[list["Plot | Group"]]
    faceted: bool = False
    split_by: str = ""  # the titles of a facet's fields


def views(view: Plot | Group) -> list[Plot | Group]:
    """Return a view and every view within it."""
    rows = view.rows if isinstance(view, Group) else []
    return [view, *(inner for row in rows for child in row for inner in views(child))]


def plots(view: Plot | Group) -> list[Plot]:
    return [inner for inner in views(view) if isinstance(inner, Plot)]
