"""The jobs of the renderer's child process."""

from collections.abc import Callable

from tui.job_process import serve
from tui.render.charts import bitmaps, compiler, figure, fitting, transformed

_SMALL_CHART = {"data": {"values": [{"n": 1}]}, "mark": "bar", "encoding": {"x": {"field": "n"}}}

JOBS: dict[str, Callable[..., object]] = {
    "warm": lambda: figure.draw(_SMALL_CHART, 40, None, None),
    "draw": figure.draw,
    "svg": compiler.to_svg,
    "png": compiler.to_png,
    "phone_svg": fitting.phone_svg,
    "projector_svg": fitting.projector_svg,
    "screen_png": fitting.screen_png,
    "rows": transformed.transformed_rows,
    "half_blocks": bitmaps.half_blocks,
    "bitmap": bitmaps.to_png,
}


if __name__ == "__main__":
    serve(JOBS)
