"""Draws shapes in cells: fills as block characters, and lines as braille.

Positions are in cells. Fills are drawn as pixels, eight by eight to a cell, and each cell then
takes the block character that is most like its pixels.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

from PIL import Image, ImageDraw

from tui.render.charts.cell_grid import Cell, CellGrid
from tui.render.charts.outlines import signed_area
from tui.render.charts.palette import SOLID, Paint, Palette, Rgb, to_hex
from tui.render.charts.scene import Point
from tui.render.lines import PLAIN, StyledText, TextStyle

CELL_PIXELS = 8
_FAR = 10_000  # cells; Pillow's coordinates overflow
_BRAILLE = ((1, 8), (2, 16), (4, 32), (64, 128))
_DASH, _DASH_PERIOD = 3, 5  # in dots
# Where a line's dots lie, from its middle: half a dot to either side, or on it.
_ACROSS, _DOWN, _CENTRED = [(-1 / 4, 0), (1 / 4, 0)], [(0, -1 / 8), (0, 1 / 8)], [(0.0, 0.0)]

_Dots = dict[Cell, dict[TextStyle, int]]


def _mask(inside: Callable[[int, int], bool]) -> int:
    return sum(
        1 << (y * CELL_PIXELS + x)
        for y in range(CELL_PIXELS)
        for x in range(CELL_PIXELS)
        if inside(x, y)
    )


def _block(left: int, top: int, right: int, bottom: int) -> int:
    return _mask(lambda x, y: left <= x < right and top <= y < bottom)


_FULL = _block(0, 0, 8, 8)
_QUARTERS = [_block(x, y, x + 4, y + 4) for y in (0, 4) for x in (0, 4)]
_BLOCKS = {
    SOLID: _FULL,
    **{glyph: _block(0, 8 - n, 8, 8) for n, glyph in enumerate("▁▂▃▄▅▆▇", 1)},
    **{glyph: _block(0, 0, n, 8) for n, glyph in enumerate("▏▎▍▌▋▊▉", 1)},
    "▀": _block(0, 0, 8, 4),
    "▐": _block(4, 0, 8, 8),
    "▔": _block(0, 0, 8, 1),
    "▕": _block(7, 0, 8, 8),
    **dict(zip("▘▝▖▗", _QUARTERS, strict=True)),
    **{glyph: _FULL ^ quarter for glyph, quarter in zip("▟▙▜▛", _QUARTERS, strict=True)},
}


class Canvas:
    def __init__(self, columns: int, rows: int, palette: Palette) -> None:
        self.columns, self.rows, self.palette = columns, rows, palette
        self._image = Image.new(
            "RGB", (columns * CELL_PIXELS, rows * CELL_PIXELS), palette.background
        )
        self._draw = ImageDraw.Draw(self._image, "RGBA")
        self._line_dots: _Dots = defaultdict(dict)
        self._point_dots: _Dots = defaultdict(dict)  # the dots of points, which lines cover
        self._glyphs: dict[Cell, StyledText] = {}

    def box(self, left: float, top: float, right: float, bottom: float, paint: Paint) -> None:
        """Fill a rectangle. One that is too thin to show is drawn at the least size that does."""
        x, x2 = _pixels(left, right, self.columns)
        y, y2 = _pixels(top, bottom, self.rows)
        if x >= x2 or y >= y2:
            return
        self._draw.rectangle((x, y, x2 - 1, y2 - 1), self.palette.fill(paint))
        if paint.opacity == 1 and self._glyphs:  # it hides the whisker that runs behind it
            for column in range(x // CELL_PIXELS, math.ceil(x2 / CELL_PIXELS)):
                for row in range(y // CELL_PIXELS, math.ceil(y2 / CELL_PIXELS)):
                    self._glyphs.pop((column, row), None)

    def polygon(self, rings: list[list[Point]], paint: Paint) -> None:
        """Fill a polygon. A ring that winds against the largest one is a hole."""
        outlines = [[(_pixel(x), _pixel(y)) for x, y in ring] for ring in rings if len(ring) > 2]
        if len(outlines) == 1:
            self._draw.polygon(outlines[0], self.palette.fill(paint))
        elif outlines:
            outlines.sort(key=lambda outline: -abs(signed_area(outline)))
            stencil = Image.new("1", self._image.size)
            pen, winding = ImageDraw.Draw(stencil), signed_area(outlines[0])
            for outline in outlines:
                pen.polygon(outline, int(signed_area(outline) * winding >= 0))
            self._draw.bitmap((0, 0), stencil, self.palette.fill(paint))

    def small_point(self, x: float, y: float, style: TextStyle, large: bool) -> None:
        """Draw a point that is smaller than a cell: one dot, or a square of four."""
        offsets = [(dx / 4, dy / 8) for dx in (-1, 1) for dy in (-1, 1)] if large else [(0, 0)]
        for dx, dy in offsets:
            self._dot(self._point_dots, x + dx, y + dy, style)

    def line(
        self, points: list[Point], style: TextStyle, dashed: bool = False, thick: bool = False
    ) -> None:
        """Draw a line through the points, one dot wide or if `thick` two."""
        travelled = 0.0
        for (x0, y0), (x1, y1) in pairwise(points):
            dots = max(abs(x1 - x0) * 2, abs(y1 - y0) * 4)
            steps = max(1, math.ceil(dots))
            is_steep = abs(y1 - y0) * 4 > abs(x1 - x0) * 2
            offsets = (_ACROSS if is_steep else _DOWN) if thick else _CENTRED
            for step in self._visible_steps(x0, y0, x1, y1, steps):
                share = step / steps
                if not dashed or (travelled + dots * share) % _DASH_PERIOD < _DASH:
                    x, y = x0 + (x1 - x0) * share, y0 + (y1 - y0) * share
                    for dx, dy in offsets:
                        self._dot(self._line_dots, x + dx, y + dy, style)
            travelled += dots

    def glyph(self, x: float, y: float, glyph: str, style: TextStyle) -> None:
        if self.holds(x, y):
            self._glyphs[min(int(x), self.columns - 1), min(int(y), self.rows - 1)] = glyph, style

    def holds(self, x: float, y: float) -> bool:
        return -0.01 <= x <= self.columns + 0.01 and -0.01 <= y <= self.rows + 0.01

    def fill_at(self, column: int, row: int) -> Rgb | None:
        """Return the colour of the fill that takes up most of a cell."""
        if not (self.palette.coloured and 0 <= column < self.columns and 0 <= row < self.rows):
            return None
        colour = Counter(_colours(self._tile(column, row))).most_common(1)[0][0]
        return None if colour == self.palette.background else colour

    def paint_onto(self, grid: CellGrid) -> None:
        background, coloured = self.palette.background, self.palette.coloured
        for row in range(self.rows):
            for column in range(self.columns):
                if span := _fill_span(self._tile(column, row), background, coloured):
                    grid.cells[column, row] = span
        dotted = (self._point_dots | self._line_dots).items()
        braille = {cell: _braille(styles, cell[0], coloured) for cell, styles in dotted}
        for cell, (glyph, style) in (braille | self._glyphs).items():
            fill = self.fill_at(*cell)
            grid.cells[cell] = glyph, self.palette.on_fill(style, fill, 1.8) if fill else style

    def _dot(self, layer: _Dots, x: float, y: float, style: TextStyle) -> None:
        if self.holds(x, y):
            column, across = divmod(min(int(x * 2), self.columns * 2 - 1), 2)
            row, down = divmod(min(int(y * 4), self.rows * 4 - 1), 4)
            styles = layer[column, row]
            styles[style] = styles.get(style, 0) | _BRAILLE[down][across]

    def _tile(self, column: int, row: int) -> bytes:
        x, y = column * CELL_PIXELS, row * CELL_PIXELS
        return self._image.crop((x, y, x + CELL_PIXELS, y + CELL_PIXELS)).tobytes()

    def _visible_steps(self, x0: float, y0: float, x1: float, y1: float, steps: int) -> range:
        """Return a line's steps that lie on the canvas, so that a far outlier costs nothing."""
        first, last = 0.0, 1.0
        for start, end, size in (x0, x1, self.columns), (y0, y1, self.rows):
            if start != end:
                enters, leaves = sorted((edge - start) / (end - start) for edge in (-1, size + 1))
                first, last = max(first, enters), min(last, leaves)
        return range(math.ceil(first * steps), math.floor(last * steps) + 1)


def whole(start: float, end: float) -> tuple[int, int]:
    """Round a span to whole units, keeping at least one if it has any size."""
    low, high = math.floor(start + 0.5), math.floor(end + 0.5)
    if low == high and end - start > 1e-6:
        low = math.floor((start + end) / 2)
        high = low + 1
    return low, high


def _braille(styles: dict[TextStyle, int], column: int, bold: bool) -> StyledText:
    """Return a cell's dots. It has one colour, so series that share cells take turns."""
    style, dots = list(styles.items())[column % len(styles)]
    return chr(0x2800 + dots), style._replace(bold=bold)


def _pixels(start: float, end: float, cells: int) -> tuple[int, int]:
    low, high = whole(start * CELL_PIXELS, end * CELL_PIXELS)
    return max(0, low), min(cells * CELL_PIXELS, high)


def _pixel(position: float) -> float:
    return round(max(-_FAR, min(_FAR, position)) * CELL_PIXELS - 0.51)


def _colours(tile: bytes) -> list[Rgb]:
    return list(zip(tile[::3], tile[1::3], tile[2::3], strict=True))


@lru_cache(maxsize=8192)
def _fill_span(tile: bytes, background: Rgb, coloured: bool) -> StyledText | None:
    """Return the block character and colours that best match a cell's pixels, if it has any."""
    pixels = _colours(tile)
    counts = Counter(pixels)
    empty = counts.pop(background, 0)
    if not counts:
        return None
    main, *others = (colour for colour, _ in counts.most_common(2))
    # Where a shape ends matters more than where two of its colours meet.
    other = others[0] if others and empty < CELL_PIXELS and coloured else background
    behind = sum(1 << index for index, pixel in enumerate(pixels) if pixel == other)
    shape = _FULL ^ behind
    options = [((shape ^ mask).bit_count(), False, glyph) for glyph, mask in _BLOCKS.items()]
    if coloured:
        options += [((behind ^ mask).bit_count(), True, glyph) for glyph, mask in _BLOCKS.items()]
    if other != background:  # many fonts leave a seam of background above an upper block
        options = [option for option in options if option[2] not in "▀▔"]
    misfit, inverted, glyph = min(options)
    if misfit > shape.bit_count() or (inverted and glyph == SOLID):
        return None
    if not coloured:
        pattern = chr(main[0] * 256 + main[1])
        if pattern == SOLID:
            return glyph, PLAIN
        return (pattern, PLAIN) if empty <= len(pixels) // 2 else None
    if glyph == SOLID:  # the background closes the seams that some fonts leave between blocks
        return glyph, TextStyle(to_hex(main), to_hex(main))
    front, back = (other, main) if inverted else (main, other)
    return glyph, TextStyle(to_hex(front), "" if back == background else to_hex(back))
