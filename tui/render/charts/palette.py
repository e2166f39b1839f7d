"""Turns a mark's colour into one that shows on the theme, or without colour into a glyph."""

from bisect import bisect
from functools import lru_cache
from typing import NamedTuple

from PIL import ImageColor

from models.values import JsonObject
from tui.render.lines import PLAIN, TextStyle

Rgb = tuple[int, int, int]

BLACK, WHITE = (0, 0, 0), (255, 255, 255)
SOLID = "█"
_PATTERNS = "█▒░▓#=+%x/o*@~:abcdefghijklmnpqrstuvwyz"
_LEVELS = "·░▒▓█"
_FAINT_PATTERN = "░"
_MARKERS = "●○▲□◆+×▽*◇■△abcdefghijklmnpqrstuvwyz"
_SIZES, _SIZE_STEPS = "·•●", (0.12, 0.45)
_SHAPES = {
    "square": "■",
    "cross": "+",
    "diamond": "◆",
    "triangle": "▲",
    "triangle-up": "▲",
    "triangle-down": "▼",
    "triangle-right": "►",
    "triangle-left": "◄",
}
# With no colour, continuous scales are given this ramp, so that a level can be read from its blue.
_CODED_RAMP = ["rgb(1, 2, 0)", "rgb(1, 2, 255)"]
_DARK_RAMP = ["#2b4566", "#3a78ad", "#5db4c6", "#cdeec0"]  # on a dark page, more is brighter
_LEAST_FILL_OPACITY = 0.3
_GRID_STRENGTH = 0.11


class Paint(NamedTuple):
    colour: Rgb
    opacity: float


class Palette:
    def __init__(self, background: str | None) -> None:
        self.coloured = background is not None
        self.background = _parse(background or "black") or BLACK
        self.largest_symbol = 0.0  # set where symbols differ in size
        self.has_ramp = False
        self._dark = _luminance(self.background) < 0.18
        self._series: dict[Rgb, int] = {}
        self._filled: set[Rgb] = set()

    @property
    def grid_style(self) -> TextStyle | None:
        """The style of grid lines. Without colour there are none, as they would look like data."""
        colour = _mix(self.background, WHITE if self._dark else BLACK, _GRID_STRENGTH)
        return TextStyle(to_hex(colour)) if self.coloured else None

    def ramp(self, default: bool) -> list[str] | None:
        """Return the colours to use instead of a continuous scale's own, if any."""
        if not self.coloured:
            return _CODED_RAMP
        return _DARK_RAMP if default and self._dark else None

    def series(self, paint: Paint) -> int:
        """Return a paint's series number. Series are numbered as they are first met."""
        return self._series.setdefault(paint.colour, len(self._series))

    def fill(self, paint: Paint) -> tuple[int, int, int, int]:
        """Return the pixel to fill a shape with. With no colour, it holds a glyph's code."""
        self._filled.add(paint.colour)
        if not self.coloured:
            return (*divmod(ord(self.pattern(paint)), 256), 0, 255)
        return (*self._visible(paint.colour), round(255 * max(paint.opacity, _LEAST_FILL_OPACITY)))

    def is_filled(self, paint: Paint) -> bool:
        return paint.colour in self._filled

    def pattern(self, paint: Paint) -> str:
        """Return the glyph that fills a shape."""
        if self.coloured:
            return SOLID
        if (level := _level(paint)) is not None:
            return _LEVELS[int(level * len(_LEVELS))]
        return (
            _FAINT_PATTERN
            if paint.opacity < 0.5
            else _PATTERNS[self.series(paint) % len(_PATTERNS)]
        )

    def marker(self, paint: Paint, style: JsonObject) -> str:
        """Return the glyph for a point."""
        if shape := _SHAPES.get(str(style.get("shape"))):
            return shape
        if not self.coloured and (level := _level(paint)) is not None:
            return _LEVELS[int(level * len(_LEVELS))]
        if not self.coloured and (series := self.series(paint)):
            return _MARKERS[series % len(_MARKERS)]
        if self.largest_symbol and isinstance(size := style.get("size"), int | float):
            return _SIZES[bisect(_SIZE_STEPS, size / self.largest_symbol)]
        return _MARKERS[0]

    def line_style(self, paint: Paint) -> TextStyle:
        """Return the style for lines and points, which need more contrast than a fill does."""
        least = 1 if self.has_ramp else 7 if self._dark else 3.8  # levels must stay apart
        colour = _with_contrast(self._visible(paint.colour), self.background, least)
        return self._text_style(colour, min(1, 0.45 + 0.75 * paint.opacity))

    def fill_style(self, paint: Paint) -> TextStyle:
        return self._text_style(paint.colour, max(paint.opacity, _LEAST_FILL_OPACITY))

    def text_style(self, paint: Paint) -> TextStyle:
        if not self.coloured or max(paint.colour) - min(paint.colour) < 24:
            return PLAIN
        return TextStyle(to_hex(_with_contrast(paint.colour, self.background, 3.5)))

    def on_fill(self, style: TextStyle, behind: Rgb, least: float) -> TextStyle:
        """Return a style with a fill behind it, and at least this contrast with the fill."""
        colour = _parse(style.colour) or (BLACK if _luminance(behind) > 0.18 else WHITE)
        return TextStyle(to_hex(_with_contrast(colour, behind, least)), to_hex(behind), style.bold)

    def _text_style(self, colour: Rgb, opacity: float) -> TextStyle:
        if not self.coloured:
            return PLAIN
        return TextStyle(to_hex(_mix(self.background, self._visible(colour), opacity)))

    def _visible(self, colour: Rgb) -> Rgb:
        if self._dark and max(colour) < 56 and max(colour) - min(colour) < 8:
            return _mix(self.background, WHITE, 0.8)  # the spec's black means the text's colour
        return _with_contrast(colour, self.background, 1.8 if self._dark else 1.25)


def paint_of(style: JsonObject, *channels: str) -> Paint | None:
    """Return the paint of the first of these keys, fill or stroke, that has one."""
    for channel in channels:
        value = style.get(channel)
        if isinstance(value, dict) and value.get("stops"):  # a gradient
            value = value["stops"][-1].get("color")
        opacity = _opacity(style, "opacity") * _opacity(style, f"{channel}Opacity")
        if isinstance(value, str) and opacity and (colour := _parse(value)):
            return Paint(colour, opacity)
    return None


def to_hex(colour: Rgb) -> str:
    return "#" + bytes(colour).hex()


def _opacity(style: JsonObject, key: str) -> float:
    value = style.get(key)
    return max(0, min(1, value)) if isinstance(value, int | float) else 1


def _level(paint: Paint) -> float | None:
    """Return a paint's place on the coded ramp, from 0 to 1, or None if it is not on it."""
    return paint.colour[2] / 256 if paint.colour[:2] == (1, 2) else None


@lru_cache(maxsize=4096)
def _parse(name: str) -> Rgb | None:
    if name in ("", "none", "transparent"):
        return None
    if name.startswith("rgba("):  # Pillow cannot read CSS's fractional alpha
        name = f"rgb({name[5:].rpartition(',')[0]})"
    try:
        red, green, blue = (min(255, part) for part in ImageColor.getrgb(name)[:3])
    except ValueError:
        return 128, 128, 128
    return red, green, blue


def _mix(start: Rgb, end: Rgb, share: float) -> Rgb:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(start, end, strict=True))
    return red, green, blue


def _luminance(colour: Rgb) -> float:
    red, green, blue = (float((part / 255) ** 2.2) for part in colour)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _contrast(one: Rgb, other: Rgb) -> float:
    darker, lighter = sorted((_luminance(one), _luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


@lru_cache(maxsize=4096)
def _with_contrast(colour: Rgb, behind: Rgb, least: float) -> Rgb:
    """Return a colour, lightened or darkened until it has this contrast with the other."""
    away = WHITE if _luminance(behind) < 0.18 else BLACK
    shades = (_mix(colour, away, step / 25) for step in range(25))
    return next((shade for shade in shades if _contrast(shade, behind) >= least), away)
