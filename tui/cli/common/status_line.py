"""A line on stderr that shows progress, and a wait for quota."""

import asyncio
import math
import shutil
import sys
import time

from tui.render.lines import shorten

COUNTDOWN_STEP_IN_LOGS = 15  # seconds


class StatusLine:
    """A terminal gets one line that is redrawn. A log gets only the countdown, now and then."""

    def __init__(self) -> None:
        self._on_terminal = sys.stderr.isatty()
        self._progress = self._countdown = ""
        self._drawn = 0  # cells
        self._resend_at = 0.0
        self._timer: asyncio.TimerHandle | None = None

    def show(self, progress: str) -> None:
        self._progress = progress
        self._draw()

    def count_down(self, seconds: float) -> None:
        """Show the seconds until a request that was refused for quota goes again."""
        self._resend_at = time.monotonic() + seconds
        if not self._timer:
            self._tick()

    def erase(self) -> None:
        """Make room for other output. The line comes back when it next changes."""
        if self._drawn:
            print("\r" + " " * self._drawn + "\r", end="", file=sys.stderr, flush=True)
            self._drawn = 0

    def _tick(self) -> None:
        left = max(self._resend_at - time.monotonic(), 0)
        line = f"Over quota. Sending again in {math.ceil(left)} s."
        if not self._on_terminal and (left or not self._timer):
            print(line, file=sys.stderr)
        self._countdown, self._timer = line if left else "", None
        if left:
            step = min(left, 1 if self._on_terminal else COUNTDOWN_STEP_IN_LOGS)
            self._timer = asyncio.get_running_loop().call_later(step, self._tick)
        self._draw()

    def _draw(self) -> None:
        if self._on_terminal:
            width = shutil.get_terminal_size().columns - 1
            text = shorten("  ".join(filter(None, (self._progress, self._countdown))), width)
            print(f"\r{text:<{self._drawn}}\r", end="", file=sys.stderr, flush=True)
            self._drawn = len(text)
