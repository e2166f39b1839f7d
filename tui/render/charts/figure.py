"""Draws a whole chart."""

from models.values import JsonObject
from tui.render.charts import bitmaps, compiler
from tui.render.lines import Line


def draw(spec: JsonObject, width: int, height: int | None, background: str | None) -> list[Line]:
    return bitmaps.half_blocks(compiler.to_png(spec), False, width, height, background or "#ffffff")
