"""Runs charts and pictures in a child process.

vl-convert holds the GIL for as long as it works, and a hostile spec can hang it or fill the
memory. In a child, that costs one chart.
"""

import asyncio
import os
import pickle
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from models.errors import CallboardError
from models.values import JsonObject
from tui.render.lines import WARNING, Line, one_line, shorten
from tui.render.wrap import wrap

TIME_LIMIT = 20.0  # seconds for one job
MEMORY_LIMIT = 2 << 30  # of address space that can be written; V8 claims 0.6 GB of it at the start
FALLBACK_ROWS = 10
REASON_WIDTH = 200


class ChartRenderer:
    def __init__(self, time_limit: float = TIME_LIMIT, memory_limit: int = MEMORY_LIMIT) -> None:
        self._time_limit, self._memory_limit = time_limit, memory_limit
        # One thread sees each exchange through, so a cancelled caller leaves no reply unread.
        self._queue = ThreadPoolExecutor(1, "chart-renderer")
        self._child: subprocess.Popen[bytes] | None = None
        self._closed = False
        self._fatal: list[tuple[object, str]] = []  # inputs that cost a child, and how

    def warm(self) -> None:
        """Start the child now, so that the first chart does not wait for it."""
        if not self._child and not self._closed:
            self._queue.submit(self._exchange, "warm", ())

    async def draw(
        self, spec: JsonObject, width: int, height: int | None, background: str | None
    ) -> list[Line]:
        """Return the chart's lines or, if it cannot be drawn, the reason and its rows.

        With no height it takes a natural one. With no background it has no colour.
        """
        try:
            lines: list[Line] = await self.run("draw", spec, width, height, background)
        except CallboardError as error:
            max_rows = FALLBACK_ROWS if background else None
            return await asyncio.to_thread(_fallback, spec, str(error), width, max_rows)
        return lines

    async def svg(self, spec: JsonObject) -> bytes:
        return bytes(await self.run("svg", spec))

    async def png(self, spec: JsonObject) -> bytes:
        return bytes(await self.run("png", spec))

    async def run(self, job: str, *arguments: object) -> Any:
        """Return the result of a worker's job. Raises CallboardError with a short reason."""
        if self._closed:
            raise CallboardError("Callboard is closing.")
        return await asyncio.wrap_future(self._queue.submit(self._exchange, job, arguments))

    def close(self) -> None:
        self._closed = True
        if child := self._child:
            child.kill()
        with suppress(RuntimeError):  # closed already
            self._queue.submit(self._end_child)
        self._queue.shutdown(wait=False)

    def _exchange(self, job: str, arguments: tuple[object, ...]) -> Any:
        subject = arguments[0] if arguments else object()
        for fatal, reason in self._fatal:  # or each resize would hold up the other charts again
            if fatal is subject:
                raise CallboardError(reason)
        try:
            request = pickle.dumps((job, arguments))
        except RecursionError:
            raise CallboardError("it is nested too deeply.") from None
        child = self._living_child()
        assert child.stdin and child.stdout
        started = time.monotonic()
        try:
            child.stdin.write(request)
            child.stdin.flush()
            problem, result = pickle.load(child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self._end_child()
            reason = "the renderer ran out of memory or was stopped."
            if time.monotonic() - started >= self._time_limit:
                reason = f"it took over {self._time_limit:g} seconds."
            self._fatal.append((subject, reason))
            raise CallboardError(reason) from None
        if problem:
            raise CallboardError(shorten(one_line(problem), REASON_WIDTH))
        return result

    def _living_child(self) -> "subprocess.Popen[bytes]":
        if self._child and self._child.poll() is not None:
            self._end_child()
        if not self._child and not self._closed:
            self._child = self._start()
        if not self._child or self._closed:  # also if it was closed while the child started
            raise CallboardError("Callboard is closing.")
        return self._child

    def _start(self) -> "subprocess.Popen[bytes]":
        limits = str(self._time_limit), str(self._memory_limit)
        try:
            return subprocess.Popen(
                [sys.executable, "-P", "-m", "tui.render.charts.worker", *limits],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env={**os.environ, "TZ": "UTC"},
                # Away from the terminal, on POSIX and on Windows, so Ctrl+C never reaches it.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise CallboardError(f"the renderer did not start: {error.strerror}.") from error

    def _end_child(self) -> None:
        child, self._child = self._child, None
        if child:
            with suppress(OSError), child:  # leaving closes its pipes and waits for it
                child.kill()


def _fallback(spec: JsonObject, reason: str, width: int, max_rows: int | None) -> list[Line]:
    from tui.render.charts.specs import chart_table
    from tui.render.tables import table_lines

    lines = wrap([(f"Chart not drawn: {reason}", WARNING)], width)
    table = chart_table(spec)
    return lines + table_lines(table, width, max_rows) if table else lines
