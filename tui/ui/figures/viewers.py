"""A chart or a picture on the whole screen, saved to a file, or opened in another program."""

import asyncio
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar
from uuid import uuid4

from textual import work
from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.geometry import Offset

from models.errors import CallboardError, InputError
from models.events import Chart, Picture
from tui.files import file_name, write_private
from tui.render.charts import ChartRenderer
from tui.render.charts.drawing import PixelScreen
from tui.render.charts.specs import chart_table, chart_title
from tui.render.lines import MUTED, Line, indent, line_width, one_line, spread
from tui.render.pictures import describe, picture_lines, picture_png, suffix
from tui.ui.figures.pixels import Pixels, terminal_graphics
from tui.ui.widgets.caption import Caption, links
from tui.ui.widgets.dialogs import Modal, save_file, show_toast
from tui.ui.widgets.keys import key_name
from tui.ui.widgets.lines_view import LinesView
from tui.ui.widgets.other_programs import launch
from tui.ui.widgets.paint import painter


class Viewer(Modal[None]):
    """A figure in real pixels where the terminal has them, and otherwise in cells."""

    DEFAULT_CSS = """
    Viewer { background: $background; padding: 0 1; }
    Viewer > Container { height: 1fr; align: center middle; overflow: hidden hidden; }
    Viewer LinesView { height: 1fr; }
    """
    BINDINGS = [
        # Some terminals claim a graphics protocol and have only part of it.
        Binding("p", "switch", "Switch between pixels and cells", id="viewer.pixels"),
        Binding("s", "save", "Save", id="viewer.save"),
        Binding("o", "outside", "Open", id="viewer.outside", tooltip="Open in another program"),
        Binding("escape", "dismiss", "Close", id="viewer.close"),
    ]
    HINTS: ClassVar[dict[str, str]] = {"save": "save", "outside": "open", "dismiss": "close"}
    FOOTER_LINES = 1

    def __init__(self, charts: ChartRenderer, caption: str, pixels: bool) -> None:
        """`pixels` allows real pixels."""
        super().__init__()
        self.charts, self.caption, self._wants_pixels = charts, one_line(caption), pixels
        self._has_pixels = False  # the terminal has said that it can draw them
        self.lines: list[Line] = [[("Drawing…", MUTED)]]
        self.corner = Offset()  # where the lines start within the view
        self.view = LinesView(self._centred)
        self._area = Container(self.view)
        self._footer = Caption(self.footer, self)

    def compose(self) -> ComposeResult:
        yield from (self._area, self._footer)

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.redraw())

    def on_resize(self) -> None:
        self.redraw()

    def on_screen_resume(self) -> None:
        """Paint again later, since a toast that follows a dialog leaves a hole in a sixel."""
        self.set_timer(self.app.NOTIFICATION_TIMEOUT + 1, self._area.refresh)

    async def draw(self, width: int, height: int, background: str | None) -> None:
        """Set `lines` to the figure in cells."""
        raise NotImplementedError

    async def png(self, screen: PixelScreen) -> bytes:
        """Return the figure in pixels."""
        raise NotImplementedError

    @work(exclusive=True, group="draw")
    async def redraw(self) -> None:
        background = None if self.app.no_color else painter(self.app).background
        width, height = self.size.width - 1, max(1, self.size.height - self.FOOTER_LINES)
        await self.draw(width, height, background)
        self.view.redraw()
        self._footer.redraw()
        pixels = await self._in_pixels(width, height) if background else None
        self._show_pixels(pixels if self._wants_pixels else None)

    def show_cells(self) -> None:
        """Show `lines` now, and leave pixels off until the user asks for them again."""
        self._wants_pixels = False
        self._show_pixels(None)
        self.view.redraw()

    def _show_pixels(self, pixels: Pixels | None) -> None:
        if shown := self._area.query(Pixels):
            shown.set(display=False).remove()
        self.view.display = not pixels
        if pixels:
            self._area.mount(pixels)
        self._footer.redraw()

    async def _in_pixels(self, width: int, height: int) -> Pixels | None:
        if not (graphics := await terminal_graphics(self.app) if self._wants_pixels else None):
            return None
        self._has_pixels, room = True, graphics.room(width, height)
        try:
            png = await self.png(graphics.screen(self.app, room))
            return await Pixels.fitted(graphics, png, room)
        except (CallboardError, ValueError):  # the cells say why, or manage where pixels cannot
            return None

    def action_switch(self) -> None:
        self._wants_pixels = not self._wants_pixels
        self.redraw()

    def _centred(self, width: int) -> list[Line]:
        left = max(0, width - max(map(line_width, self.lines), default=0)) // 2
        self.corner = Offset(left, max(0, self.view.size.height - len(self.lines)) // 2)
        return indent([*[[]] * self.corner.y, *self.lines], " " * left)

    def footer(self, width: int) -> list[Line]:
        switch = {"switch": "cells" if self._wants_pixels else "pixels"} if self._has_pixels else {}
        return [spread([(self.caption, MUTED)], self.hints(switch | self.HINTS), width)]

    def hints(self, words: dict[str, str]) -> Line:
        """Return a link for each of these actions: its key, and then its word."""
        keys = {
            binding.action: key_name(binding.key)
            for node, binding, *_ in self.active_bindings.values()
            if node is self
        }
        return links({f"{keys[act]} {word}": act for act, word in words.items() if act in keys})


class PictureScreen(Viewer):
    def __init__(self, charts: ChartRenderer, picture: Picture, pixels: bool) -> None:
        super().__init__(charts, picture.alt or describe(picture), pixels)
        self.picture = picture

    async def draw(self, width: int, height: int, background: str | None) -> None:
        self.lines = await picture_lines(self.picture, width, height, background, self.charts)

    async def png(self, screen: PixelScreen) -> bytes:
        return await picture_png(self.picture, self.charts, screen.background)

    @work
    async def action_save(self) -> None:
        await save_picture(self.app, self.picture)

    def action_outside(self) -> None:
        open_outside(self.app, self.charts, self.picture)


def open_chart_rows(app: App[Any], chart: Chart) -> None:
    from tui.ui.data import open_table

    if table := chart_table(chart.spec):
        open_table(app, table)
    else:
        show_toast(app, "This chart has no rows of its own.")


def open_picture(app: App[Any], charts: ChartRenderer, picture: Picture, pixels: bool) -> None:
    """`pixels` allows real pixels, where the terminal can draw them."""
    app.push_screen(PictureScreen(charts, picture, pixels))


async def save_chart(app: App[Any], charts: ChartRenderer, chart: Chart) -> None:
    """Ask for a file's name, and save the chart as PNG or SVG. Await this from a worker."""
    loop = asyncio.get_running_loop()

    def content(path: Path) -> bytes:
        export = {".svg": charts.svg, ".png": charts.png}.get(path.suffix.lower())
        if not export:
            raise InputError("A chart's file name must end in .svg or .png.")
        try:
            return asyncio.run_coroutine_threadsafe(export(chart.spec), loop).result()
        except CallboardError as error:
            raise CallboardError(f"Chart not saved: {error}") from error

    name = file_name(chart_title(chart.spec) or chart.result_name or "chart", ".png")
    await save_file(app, "Save the chart as .png or .svg", name, content)


async def save_picture(app: App[Any], picture: Picture) -> None:
    """Save a picture as it was received. Await this from a worker."""
    name = file_name(picture.alt or "picture", suffix(picture))
    await save_file(app, "Save the picture as", name, lambda _: picture.data)


def open_outside(app: App[Any], charts: ChartRenderer, figure: Picture | Chart) -> None:
    """Open a figure in another program, as a PNG made here: a remote SVG could run scripts."""

    async def run() -> None:
        try:
            if isinstance(figure, Chart):
                png = await charts.png(figure.spec)
            else:
                png = await picture_png(figure, charts, None)
            path = Path(_scratch_folder().name, f"{uuid4().hex[:8]}.png")
            await asyncio.to_thread(write_private, path, png)
        except CallboardError as error:
            show_toast(app, f"Not opened: {error}", problem=True)
        else:
            launch(app, str(path))

    app.run_worker(run())


@cache
def _scratch_folder() -> TemporaryDirectory[str]:
    """Kept until Callboard exits, since the other program reads it in its own time."""
    return TemporaryDirectory(prefix="callboard-", ignore_cleanup_errors=True)
