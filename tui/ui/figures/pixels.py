"""Real pixels, in terminals that speak sixel or the Kitty graphics protocol.

textual-image's own widgets encode on the event loop, which takes a third of a second for a
screenful, so its Rich renderables are run in a thread instead.
"""

import asyncio
import io
import re
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any

from rich.console import Console
from rich.control import Control
from rich.segment import Segment
from rich.style import Style
from textual.app import App, SuspendNotSupported
from textual.strip import Strip
from textual.widget import Widget

from tui.render.charts.drawing import PixelScreen
from tui.render.lines import PLAIN
from tui.ui.widgets.paint import painter

_SIXEL_COLOUR = re.compile(r"#(\d+);2;\d+;\d+;\d+")


async def pixel_renderer(app: App[Any]) -> Any:
    """Return the class that draws pixels in this terminal, or None. The first call asks it."""
    if app.is_headless:
        return None
    for slow_import in ("numpy", "PIL.Image"):  # before the screen is given up
        await asyncio.to_thread(import_module, slow_import)
    return _ask_terminal(app)


@cache
def _ask_terminal(app: App[Any]) -> Any:
    # Textual would take the answers for keys. An error must not leave the block, or it never
    # resumes, and textual-image lets out several kinds from unusual terminals.
    with suppress(SuspendNotSupported), app.suspend(), suppress(Exception):
        import_module("textual_image.widget")  # importing it asks, and keeps the size of a cell
        from textual_image.renderable import Image, SixelImage, TGPImage

        return Image if Image in (SixelImage, TGPImage) else None
    return None


def pixel_screen(app: App[Any], columns: int, rows: int) -> PixelScreen:
    """Return the size and colours of what `Pixels` fills. `pixel_renderer` must come first."""
    cell, theme = import_module("textual_image.widget").get_cell_size(), painter(app)
    text = theme.style(PLAIN).color
    size = columns * cell.width, max(1, rows - 1) * cell.height
    return PixelScreen(*size, cell.height, theme.background, text.name if text else "gray")


class Pixels(Widget):
    """A PNG, as large as fits in so many cells."""

    ALLOW_SELECT = False

    def __init__(self, renderable: Any, lines: list[list[Segment]]) -> None:
        super().__init__()
        self._renderable, self._lines = renderable, lines
        self.styles.width = Segment.get_line_length(lines[0])
        self.styles.height = len(lines)

    @classmethod
    async def fitted(cls, renderer: Any, png: bytes, width: int, height: int) -> "Pixels":
        def encode() -> tuple[Any, list[list[Segment]]]:
            renderable = renderer(io.BytesIO(png), "auto", "auto")
            console = Console(file=io.StringIO(), width=width, height=max(1, height - 1))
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
