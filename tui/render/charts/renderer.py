"""Runs charts and pictures in a child process.

vl-convert holds the GIL for as long as it works, and a hostile spec can hang it or fill the
memory. In a child, that costs one chart.
"""

import asyncio
from typing import Any

from models.errors import CallboardError
from models.values import JsonObject
from tui.job_process import ChildLostError, JobProcess
from tui.render.charts.drawing import Drawing, PixelScreen
from tui.render.lines import WARNING, Line, one_line, shorten
from tui.render.wrap import wrap

TIME_LIMIT = 20.0  # seconds for one job
MEMORY_LIMIT = 2 << 30  # of address space that can be written; V8 claims 0.6 GB of it at the start
FALLBACK_ROWS = 10
REASON_WIDTH = 200


class ChartRenderer:
    def __init__(self, time_limit: float = TIME_LIMIT, memory_limit: int = MEMORY_LIMIT) -> None:
        worker = "tui.render.charts.worker"
        self._process = JobProcess(worker, "the renderer", time_limit, memory_limit)
        self._failed: list[tuple[object, str]] = []  # inputs that ended a child, with the reason

    def warm(self) -> None:
        """Start the child now, so that the first chart does not wait for it."""
        self._process.warm()

    async def draw(
        self, spec: JsonObject, width: int, height: int | None, background: str | None
    ) -> list[Line]:
        """Return the chart's lines or, if it cannot be drawn, the reason and its rows.

        With no height it takes a natural one. With no background it has no colour.
        """
        return (await self.drawing(spec, width, height, background, with_points=False)).lines

    async def drawing(
        self,
        spec: JsonObject,
        width: int,
        height: int | None,
        background: str | None,
        with_points: bool = True,
    ) -> Drawing:
        """Return the lines of `draw`, together with the data points that a cursor can read."""
        try:
            drawing: Drawing = await self.run("draw", spec, width, height, background, with_points)
        except CallboardError as error:
            max_rows = FALLBACK_ROWS if background else None
            return Drawing(await asyncio.to_thread(_fallback, spec, str(error), width, max_rows))
        return drawing

    async def svg(self, spec: JsonObject) -> bytes:
        return bytes(await self.run("svg", spec))

    async def png(self, spec: JsonObject) -> bytes:
        return bytes(await self.run("png", spec))

    async def phone_svg(self, spec: JsonObject) -> bytes:
        return bytes(await self.run("phone_svg", spec))

    async def projector_svg(self, spec: JsonObject) -> bytes:
        return bytes(await self.run("projector_svg", spec))

    async def screen_png(self, spec: JsonObject, screen: PixelScreen) -> bytes:
        return bytes(await self.run("screen_png", spec, screen))

    async def rows(self, spec: JsonObject) -> list[JsonObject]:
        """Return a spec's rows after its top-level transforms."""
        return list(await self.run("rows", spec))

    async def run(self, job: str, *arguments: object) -> Any:
        """Return the result of a worker's job. Raises CallboardError with a short reason."""
        subject = arguments[0] if arguments else object()
        for failed, reason in self._failed:  # or each resize would hold up the other charts again
            if failed is subject:
                raise CallboardError(reason)
        try:
            return await self._process.run(job, *arguments)
        except ChildLostError as error:
            self._failed.append((subject, str(error)))
            raise
        except CallboardError as error:
            raise CallboardError(shorten(one_line(str(error)), REASON_WIDTH)) from None

    def close(self) -> None:
        self._process.close()


def _fallback(spec: JsonObject, reason: str, width: int, max_rows: int | None) -> list[Line]:
    from tui.render.charts.specs import chart_table
    from tui.render.tables import table_lines

    lines = wrap([(f"Chart not drawn: {reason}", WARNING)], width)
    table = chart_table(spec)
    return lines + table_lines(table, width, max_rows) if table else lines
