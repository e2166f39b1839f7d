"""Spaces out a widget's redraws, however often its content changes."""

import asyncio
from collections.abc import Callable

from textual.widget import Widget


class FrameTimer:
    def __init__(self, widget: Widget, draw: Callable[[], None]) -> None:
        self._widget, self._draw = widget, draw
        self._next: asyncio.TimerHandle | None = None
        self._drawn_at = 0.0

    def draw_after(self, pause: float) -> None:
        """Draw once `pause` seconds have passed since the last frame, unless one is due sooner."""
        loop = asyncio.get_running_loop()
        when = max(self._drawn_at + pause, loop.time())
        if not self._next or when < self._next.when() - 0.001:
            self.cancel()
            self._next = loop.call_at(when, self._widget.call_later, self.draw_now)

    def draw_now(self) -> None:
        self.cancel()
        self._drawn_at = asyncio.get_running_loop().time()
        self._draw()

    def cancel(self) -> None:
        if self._next:
            self._next.cancel()
            self._next = None
