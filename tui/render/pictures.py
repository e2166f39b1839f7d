"""Draws pictures as half blocks. The chart renderer's child process decodes them."""

from models.errors import CallboardError
from models.events import Picture
from tui.render.charts import ChartRenderer
from tui.render.lines import MUTED, WARNING, Line, one_line, shorten
from tui.render.wrap import wrap

MAX_BYTES = 32 << 20
BITMAP_BOX = (2560, 2560)
_SUFFIXES = {"svg": ".svg", "png": ".png", "jp": ".jpg", "webp": ".webp"}


async def picture_lines(
    picture: Picture, width: int, height: int | None, background: str | None, charts: ChartRenderer
) -> list[Line]:
    """Return the picture's lines, or why it cannot be shown. With no background, describe it."""
    if background is None:
        return wrap([(f"Picture ({describe(picture)}), not drawn without colour", MUTED)], width)
    try:
        lines: list[Line] = await charts.run(
            "half_blocks", _data(picture), _is_svg(picture), width, height, background
        )
    except CallboardError as error:
        return wrap([(f"Picture not shown ({describe(picture)}): {error}", WARNING)], width)
    return lines


async def picture_png(picture: Picture, charts: ChartRenderer, background: str | None) -> bytes:
    """Return the picture as plain pixels, which any program can safely be given."""
    data = _data(picture)
    return bytes(await charts.run("bitmap", data, _is_svg(picture), BITMAP_BOX, background))


def suffix(picture: Picture) -> str:
    kind = picture.mime_type.lower()
    return next((ending for word, ending in _SUFFIXES.items() if word in kind), ".bin")


def describe(picture: Picture) -> str:
    kind = shorten(one_line(picture.mime_type), 40) or "unknown type"
    return f"{kind}, {max(1, round(len(picture.data) / 1000)):,} kB"


def _is_svg(picture: Picture) -> bool:
    return suffix(picture) == ".svg"


def _data(picture: Picture) -> bytes:
    if len(picture.data) > MAX_BYTES:
        raise CallboardError(f"it is larger than {MAX_BYTES >> 20} MB.")
    return picture.data
