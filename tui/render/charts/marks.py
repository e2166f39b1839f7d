"""Paints a plot's marks."""

import math
from itertools import pairwise

from rich.cells import cell_len

from tui.render.charts.canvas import CELL_PIXELS, Canvas, whole
from tui.render.charts.cell_grid import Cell, CellGrid
from tui.render.charts.outlines import interpolated
from tui.render.charts.palette import SOLID, Paint, Palette, paint_of
from tui.render.charts.rulers import BandRuler, Ruler
from tui.render.charts.scene import Item, Mark, Plot, Point
from tui.render.lines import shorten

MAX_MARKERS = 200  # more points than this are drawn in braille, which is finer
MAX_FOUR_DOT_POINTS = 400
_MOST_THICK_LINES = 6  # more would run into each other
_MARKER_SPACING = 9  # columns between the markers that name a line when there is no colour


class MarkPainter:
    def __init__(self, plot: Plot, x: Ruler, y: Ruler, palette: Palette, with_values: bool) -> None:
        """`with_values` says that sideways bars will have their values written after them."""
        self._with_values = with_values
        self.plot, self.x, self.y, self.palette = plot, x, y, palette
        self.canvas = Canvas(x.cells, y.cells, palette)
        self._lines = [mark for mark in plot.marks if mark.kind in ("line", "trail")]
        self._line_colours = len({str(line.items[0].style.get("stroke")) for line in self._lines})
        self._has_boxes = any(_role(mark) == "box" for mark in plot.marks)
        self._written: set[Cell] = set()

    def paint_onto(self, grid: CellGrid, limits: tuple[int, int]) -> None:
        """Paint every mark. Text may leave the plot, as far as the limits."""
        painters = {
            "rect": self._rects,
            "rule": self._rules,
            "line": self._line,
            "trail": self._line,
            "area": self._area,
            "symbol": self._symbols,
            "arc": self._slices,
            "path": self._regions,
        }
        for mark in self.plot.marks:
            if mark.kind != "text":
                painters[mark.kind](mark)
        if not self.palette.coloured:
            self._name_lines()
        self.canvas.paint_onto(grid)
        for item in self.plot.items("text"):
            self._text(item, grid, limits)

    def _place(self, points: list[Point]) -> list[Point]:
        return [(self.x.at(x), self.y.at(y)) for x, y in points]

    def _path(self, mark: Mark, points: list[Point]) -> list[Point]:
        return interpolated(self._place(points), str(mark.items[0].style.get("interpolate")))

    def _rects(self, mark: Mark) -> None:
        role = _role(mark)
        upright = self._is_upright(mark)
        for item in mark.items:
            paint = paint_of(item.style, "fill", "stroke")
            width, height = item.x2 - item.x, item.y2 - item.y
            if not paint:
                continue
            if role == "tick" or (role is None and min(width, height) == 1):
                self._tick(item, paint)
            elif width and height:
                self._rect(item, paint, upright, is_bar=role in ("bar", "box"))

    def _is_upright(self, mark: Mark) -> bool:
        if (self.plot.x.bands is None) != (self.plot.y.bands is None):
            return self.plot.y.bands is None
        if isinstance(self.y, BandRuler):
            return False
        widths, heights = zip(*((i.x2 - i.x, i.y2 - i.y) for i in mark.items), strict=True)
        return bool(max(widths) - min(widths) <= max(heights) - min(heights))

    def _rect(self, item: Item, paint: Paint, upright: bool, is_bar: bool) -> None:
        """Paint a rectangle. A cell shows a fraction one way only: along a bar's length."""
        left, right = self.x.span(max(item.x, 0), min(item.x2, self.plot.x.length))
        top, bottom = self.y.span(max(item.y, 0), min(item.y2, self.plot.y.length))
        patterned = self.palette.pattern(paint) != SOLID
        if patterned or (_has_room(self.x) and (upright or not is_bar)):
            left, right = _whole_cells(left, right, self.x, is_bar and upright)
        if patterned or (_has_room(self.y) and not (upright and is_bar)):
            top, bottom = _whole_cells(top, bottom, self.y, is_bar and not upright)
        if is_bar and upright and right - left >= 3 and not self.plot.x.bands:
            right -= 1
        if is_bar and not patterned and upright and _bands_touch(self.x):
            right -= 1 / CELL_PIXELS  # a hairline parts bars that have no cell between them
        elif is_bar and not patterned and not upright and right - left >= 0.5:
            # The glyph for part of a cell is seldom just as tall as the bar, and shows as a nub.
            # So bars that touch, and those whose values are written out, end on whole cells.
            touch = _bands_touch(self.y)
            if touch or self._with_values:
                left, right = whole(left, right)
            top += touch / CELL_PIXELS
        self.canvas.box(left, top, right, bottom, paint)

    def _tick(self, item: Item, paint: Paint) -> None:
        if item.x2 - item.x < item.y2 - item.y:
            x = (item.x + item.x2) / 2
            self._rule(Item(x, item.y, x, item.y2, item.style), paint)
        else:
            y = (item.y + item.y2) / 2
            # With no colour behind it, a median would wipe out a box that is one row tall.
            inset = (item.x2 - item.x) / 3 if self._has_boxes and not self.palette.coloured else 0
            self._rule(Item(item.x + inset, y, item.x2 - inset, y, item.style), paint)

    def _rules(self, mark: Mark) -> None:
        for item in mark.items:
            if paint := paint_of(item.style, "stroke"):
                self._rule(item, paint)

    def _rule(self, item: Item, paint: Paint) -> None:
        style, dashed = self.palette.line_style(paint), _is_dashed(item)
        left, right = self.x.span(*sorted((item.x, item.x2)))
        top, bottom = self.y.span(*sorted((item.y, item.y2)))
        if item.y == item.y2 and item.x != item.x2:
            if self.y.on_edges:
                top -= 1e-3  # a rule on an edge belongs to the cell above it
            glyph = "╌" if dashed else _by_position("▔─▁", top)
            for column in _covered(left, right, self.x):
                self.canvas.glyph(column, top, glyph, style)
        elif item.x == item.x2 and item.y != item.y2:
            glyph = "╎" if dashed else "│" if self.plot.x.bands else _by_position("▏│▕", left)
            for row in _covered(top, bottom, self.y):
                self.canvas.glyph(left, row, glyph, style)
        else:
            self.canvas.line(self._place([(item.x, item.y), (item.x2, item.y2)]), style, dashed)

    def _line(self, mark: Mark) -> None:
        first = mark.items[0]
        if paint := paint_of(first.style, "stroke", "fill"):
            points = self._path(mark, [(item.x, item.y) for item in mark.items])
            style = self.palette.line_style(paint)
            if len(points) == 1:
                self.canvas.glyph(*points[0], self.palette.marker(paint, {}), style)
            thick = self._line_colours <= _MOST_THICK_LINES and len(points) <= self.x.cells
            self.canvas.line(points, style, _is_dashed(first), thick)

    def _name_lines(self) -> None:
        """Put its legend's marker along each line, to tell lines apart without colour."""
        painted = [
            (m, p) for m in self._lines if (p := paint_of(m.items[0].style, "stroke", "fill"))
        ]
        if len({paint.colour for _, paint in painted}) < 2:
            return
        for mark, paint in painted:
            due = 2 * self.palette.series(paint) % _MARKER_SPACING
            marker, style = self.palette.marker(paint, {}), self.palette.line_style(paint)
            points = self._path(mark, [(item.x, item.y) for item in mark.items])
            self.canvas.glyph(*points[-1], marker, style)
            for (x0, y0), (x1, y1) in pairwise(points):
                for column in range(max(0, math.ceil(x0)), min(self.x.cells, math.ceil(x1))):
                    if column % _MARKER_SPACING == due:
                        y = y0 + (y1 - y0) * (column - x0) / (x1 - x0)
                        self.canvas.glyph(column, y, marker, style)

    def _area(self, mark: Mark) -> None:
        if not (paint := paint_of(mark.items[0].style, "fill", "stroke")):
            return
        edge = self._path(mark, [(item.x, item.y) for item in mark.items])
        base = self._path(mark, [(item.x2, item.y2) for item in mark.items])
        xs, ys = zip(*edge, *base, strict=True)
        if max(xs) - min(xs) < 1:  # such as the error band of a forecast of one point
            column = max(0, min(self.x.cells - 1, math.floor(xs[0])))
            self.canvas.box(column, min(ys), column + 1, max(ys), paint)
        else:
            self.canvas.polygon([edge + base[::-1]], paint)

    def _symbols(self, mark: Mark) -> None:
        painted = [(i, p) for i in mark.items if (p := paint_of(i.style, "fill", "stroke"))]
        markers = [self.palette.marker(paint, item.style) for item, paint in painted]
        longest = max((len(line.items) for line in self._lines), default=0)
        if len(mark.items) >= longest > self.x.cells / 2:  # they would hide their own line
            as_dots = True
        else:
            as_dots = len(painted) > MAX_MARKERS and len(set(markers)) == 1
        for (item, paint), marker in zip(painted, markers, strict=True):
            x, y = self.x.at(item.x), self.y.at(item.y)
            style = self.palette.line_style(paint)
            if as_dots:
                self.canvas.small_point(x, y, style, large=len(painted) <= MAX_FOUR_DOT_POINTS)
            else:
                self.canvas.glyph(x, y, marker, style)

    def _slices(self, mark: Mark) -> None:
        for item in mark.items:
            if paint := paint_of(item.style, "fill", "stroke"):
                self.canvas.polygon([self._place(ring) for ring in item.rings], paint)

    def _regions(self, mark: Mark) -> None:
        """Paint a map's regions, by their borders if they have one colour and would merge."""
        by_colour = len({paint_of(item.style, "fill") for item in mark.items}) > 1
        for item in mark.items:
            rings = [self._place(ring) for ring in item.rings]
            if not (paint := paint_of(item.style, "fill", "stroke")):
                continue
            for ring in rings:
                if len(ring) == 1:
                    self.canvas.glyph(*ring[0], "●", self.palette.line_style(paint))
                elif not by_colour or ring[0] != ring[-1]:
                    self.canvas.line(ring, self.palette.line_style(paint))
            if by_colour:
                self.canvas.polygon([ring for ring in rings if ring[0] == ring[-1]], paint)

    def _text(self, item: Item, grid: CellGrid, limits: tuple[int, int]) -> None:
        """Write a label in the nearest free cells beside its mark."""
        text = shorten(item.style["text"], limits[1] - limits[0])
        paint, size = paint_of(item.style, "fill"), cell_len(text)
        x, y = self.x.at(item.x), self.y.at(item.y)
        if not (paint and text and -2 <= y <= self.y.cells + 2):
            return
        column = max(limits[0], min(_text_column(item, x, size), limits[1] - size))
        in_band = isinstance(self.y, BandRuler)
        first = math.floor(y) if in_band else _text_row(item, y)
        for row in (first,) if in_band else (first, first - 1, first + 1):
            cells = {(column + offset, min(row, self.y.cells - 1)) for offset in range(size)}
            if self._written.isdisjoint(cells):
                row = min(row, self.y.cells - 1)
                self._written |= cells | {(column - 1, row), (column + size, row)}
                grid.write(column, row, text, self.palette.text_style(paint))
                for cell in cells:
                    if behind := self.canvas.fill_at(*cell):
                        glyph, style = grid.cells[cell]
                        grid.cells[cell] = glyph, self.palette.on_fill(style, behind, 4)
                return


def text_side(item: Item) -> int:
    """Return whether a label lies to the left of its position (-1), on it, or to the right (1)."""
    return {"left": 1, "right": -1}.get(item.style.get("align", "left"), 0) or _sign(item, "dx")


def _text_column(item: Item, x: float, size: int) -> int:
    space = abs(_sign(item, "dx"))
    match text_side(item):
        case 1:
            return math.ceil(x) + space
        case -1:
            return math.floor(x) - space - size
    return math.floor(x - size / 2 + 0.5)


def _text_row(item: Item, y: float) -> int:
    side = _sign(item, "dy") or {"bottom": -1, "top": 1}.get(item.style.get("baseline", ""), 0)
    return math.ceil(y) if side > 0 else math.floor(y) + side


def _sign(item: Item, key: str) -> int:
    value = item.style.get(key)
    return (value > 0) - (value < 0) if isinstance(value, int | float) else 0


def _role(mark: Mark) -> str | None:
    """Return what a mark stands for. Bars, ticks, boxes and heat maps are all rectangles."""
    return mark.items[0].style.get("ariaRoleDescription")


def _is_dashed(item: Item) -> bool:
    dashes = item.style.get("strokeDash")
    return isinstance(dashes, list) and any(dashes[1::2])


def _by_position(glyphs: str, position: float) -> str:
    return glyphs[round(position % 1 * 2)]


def _has_room(ruler: Ruler) -> bool:
    return not (isinstance(ruler, BandRuler) and ruler.crowded)


def _bands_touch(ruler: Ruler) -> bool:
    return isinstance(ruler, BandRuler) and ruler.gapless and not ruler.crowded and ruler.cells > 1


def _covered(start: float, end: float, ruler: Ruler) -> range:
    in_one_band = isinstance(ruler, BandRuler) and end - start <= ruler.thickness
    low, high = _whole_cells(start, end, ruler, in_one_band)
    return range(max(0, low), min(ruler.cells, high))


def _whole_cells(start: float, end: float, ruler: Ruler, is_breadth: bool) -> tuple[int, int]:
    """Round a span to cells, so that bars of one breadth in pixels have one in cells."""
    if not is_breadth or (not isinstance(ruler, BandRuler) and end - start > 1.5):
        return whole(start, end)
    size = max(1, round(end - start))
    if isinstance(ruler, BandRuler) and ruler.bands.parts == 1 and size > 1:
        size -= int(ruler.thickness - size) % 2  # to stand in the middle of its band
    low = math.floor((start + end - size) / 2 + 0.5)
    low = max(0, min(ruler.cells - size, low)) if end > 0 and start < ruler.cells else low
    return low, low + size
