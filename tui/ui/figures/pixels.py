"""Real pixels, in terminals that speak sixel or the Kitty graphics protocol.

textual-image's own widgets encode on the event loop, which takes a third of a second for a
screenful, so its Rich renderables are run in a thread instead.
"""

import asyncio
import io
import re
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from rich.console import Console
from rich.control import Control
from rich.segment import Segment
from rich.style import Style
from textual.app import App, SuspendNotSupported
from textual.geometry import Size
from textual.strip import Strip
from textual.widget import Widget

from tui.render.charts.drawing import PixelScreen
from tui.render.lines import PLAIN
from tui.ui.widgets.paint import painter

_SIXEL_LIMIT = re.compile(r"\x1b\[\?2;0;([1-9]\d*);([1-9]\d*)S")
_SIXEL_COLOUR = re.compile(r"#(\d+);2;\d+;\d+;\d+")


class Graphics(NamedTuple):
    """How a terminal draws pixels."""

    renderer: Any  # textual-image's class for its protocol
    cell: Size  # in pixels
    largest: Size | None  # picture, in pixels. xterm shows nothing of a larger one.

    def room(self, columns: int, rows: int) -> Size:
        """Return the cells that a picture can fill. A sixel needs a spare line below it."""
        rows -= 1
        if self.largest:
            columns = min(columns, self.largest.width // self.cell.width)
            rows = min(rows, self.largest.height // self.cell.height)
        return Size(columns, max(1, rows))

    def screen(self, app: App[Any], room: Size) -> PixelScreen:
        """Return the size in pixels of so many cells, with the theme's colours."""
        theme = painter(app)
        text = theme.style(PLAIN).color
        size = room.width * self.cell.width, room.height * self.cell.height
        return PixelScreen(*size, self.cell.height, theme.background, text.name if text else "gray")


async def terminal_graphics(app: App[Any]) -> Graphics | None:
    """Return how this terminal draws pixels, or None if it cannot. The first call asks it."""
    if app.is_headless:
        return None
    for slow_import in ("numpy", "PIL.Image"):  # before the screen is given up
        await asyncio.to_thread(import_module, slow_import)
    return _ask_terminal(app)


@cache
def _ask_terminal(app: App[Any]) -> Graphics | None:
    # Textual would take the answers for keys. An error must not leave the block, or it never
    # resumes, and textual-image lets out several kinds from unusual terminals.
    with suppress(SuspendNotSupported), app.suspend(), suppress(Exception):
        cell = import_module("textual_image.widget").get_cell_size()  # importing it asks
        from textual_image.renderable import Image, SixelImage, TGPImage

        if Image in (SixelImage, TGPImage):
            return Graphics(Image, Size(*cell), _largest_sixel() if Image is SixelImage else None)
    return None


def _largest_sixel() -> Size | None:
    """Ask the terminal for the largest sixel that it draws. Not every one answers."""
    from textual_image._terminal import TerminalError, capture_terminal_response

    with suppress(TerminalError, TimeoutError):
        with capture_terminal_response("\x1b[?2;", "S", timeout=0.1) as response:
            print("\x1b[?2;4;0S", end="", file=sys.__stdout__, flush=True)
        if limit := _SIXEL_LIMIT.fullmatch(response.sequence):
            return Size(int(limit[1]), int(limit[2]))
    return None


class Pixels(Widget):
    """A PNG, as large as fits in so many cells."""

    ALLOW_SELECT = False

    def __init__(self, renderable: Any, lines: list[list[Segment]]) -> None:
        super().__init__()
        self._renderable, self._lines = renderable, lines
        self.styles.width = Segment.get_line_length(lines[0])
        self.styles.height = len(lines)

    @classmethod
    async def fitted(cls, graphics: Graphics, png: bytes, room: Size) -> "Pixels":
        def encode() -> tuple[Any, list[list[Segment]]]:
            renderable = graphics.renderer(io.BytesIO(png), "auto", "auto")
            console = Console(file=io.StringIO(), width=room.width, height=room.height)
            # A sixel comes on a last line, after the blank ones that it goes back up to cover.
            segments = renderable.__rich_console__(console, console.options)
            return renderable, list(Segment.split_lines(map(_as_segment, segments)))

        return cls(*await asyncio.to_thread(encode))

    def render_line(self, y: int) -> Strip:
        background = painter(self.app).style(PLAIN)
        line = self._lines[y] if y < len(self._lines) and self.screen.is_active else []
        styled = [
            Segment(text, Style() if control else background + style, control)
            for text, style, control in line
        ]
        return Strip(styled).extend_cell_length(self.size.width, background)

    def on_unmount(self) -> None:
        self._renderable.cleanup()


def _as_segment(part: Segment | Control) -> Segment:
    """Select each sixel colour after defining it, as xterm needs and textual-image 0.12 omits."""
    segment = part if isinstance(part, Segment) else part.segment
    return segment._replace(text=_SIXEL_COLOUR.sub(r"\g<0>#\1", segment.text))
