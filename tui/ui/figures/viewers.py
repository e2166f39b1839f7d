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

from models.errors import CallboardError, InputError
from models.events import Chart, Picture
from tui.files import file_name, write_private
from tui.render.charts import ChartRenderer
from tui.render.charts.specs import chart_table, chart_title
from tui.render.lines import MUTED, Line, indent, line_width, one_line, spread
from tui.render.pictures import describe, picture_lines, picture_png, suffix
from tui.ui.figures.pixels import Pixels, pixel_renderer
from tui.ui.widgets.caption import Caption, links
from tui.ui.widgets.dialogs import Modal, save_file, show_toast
from tui.ui.widgets.lines_view import LinesView
from tui.ui.widgets.other_programs import launch
from tui.ui.widgets.paint import painter


class _Viewer(Modal[None]):
    DEFAULT_CSS = """
    _Viewer { background: $background; padding: 0 1; }
    _Viewer > Container { height: 1fr; align: center middle; overflow: hidden hidden; }
    _Viewer LinesView {
        height: 1fr;
        scrollbar-size-vertical: 1; scrollbar-gutter: stable; scrollbar-background: $background;
    }
    """
    BINDINGS = [
        Binding("s", "save", "Save", id="viewer.save"),
        Binding("o", "outside", "Open", id="viewer.outside"),
        Binding("escape", "dismiss", "Close", id="viewer.close"),
    ]
    HINTS: ClassVar[dict[str, str]] = {"save": "save", "outside": "open", "dismiss": "close"}

    def __init__(self, charts: ChartRenderer, caption: str) -> None:
        super().__init__()
        self.charts, self.caption = charts, one_line(caption)
        self.lines: list[Line] = [[("Drawing…", MUTED)]]
        self.view = LinesView(self._centred)
        self.stage = Container(self.view)

    def compose(self) -> ComposeResult:
        yield self.stage
        yield Caption(self._footer, self)

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.redraw())

    def on_resize(self) -> None:
        self.redraw()

    @work(exclusive=True, group="draw")
    async def redraw(self) -> None:
        background = None if self.app.no_color else painter(self.app).background
        await self.draw(self.size.width - 1, max(1, self.size.height - 1), background)
        self.view.redraw()

    async def draw(self, width: int, height: int, background: str | None) -> None:
        raise NotImplementedError

    def _centred(self, width: int) -> list[Line]:
        left = max(0, width - max(map(line_width, self.lines), default=0)) // 2
        top = max(0, self.view.size.height - len(self.lines)) // 2
        return indent([*[[]] * top, *self.lines], " " * left)

    def _footer(self, width: int) -> list[Line]:
        keys = {
            binding.action: self.app.get_key_display(binding)
            for node, binding, *_ in self.active_bindings.values()
            if node is self
        }
        hints = {f"{keys[act]} {word}": act for act, word in self.HINTS.items() if act in keys}
        return [spread([(self.caption, MUTED)], links(hints), width)]


class ChartScreen(_Viewer):
    BINDINGS = [Binding("d", "rows", "Rows", id="viewer.rows")]
    HINTS = {"rows": "rows", **_Viewer.HINTS}

    def __init__(self, charts: ChartRenderer, chart: Chart) -> None:
        super().__init__(charts, chart.result_name)
        self.chart = chart

    async def draw(self, width: int, height: int, background: str | None) -> None:
        self.lines = await self.charts.draw(self.chart.spec, width, height, background)

    def action_rows(self) -> None:
        open_chart_rows(self.app, self.chart)

    @work
    async def action_save(self) -> None:
        await save_chart(self.app, self.charts, self.chart)

    def action_outside(self) -> None:
        open_outside(self.app, self.charts, self.chart)


class PictureScreen(_Viewer):
    # Some terminals claim a graphics protocol and have only part of it.
    BINDINGS = [Binding("p", "switch", "Switch between pixels and blocks", id="viewer.pixels")]
    HINTS = {"switch": "pixels", **_Viewer.HINTS}

    def __init__(self, charts: ChartRenderer, picture: Picture, pixels: bool) -> None:
        super().__init__(charts, picture.alt or describe(picture))
        self.picture, self.pixels = picture, pixels

    async def draw(self, width: int, height: int, background: str | None) -> None:
        pixels = await self._in_pixels(width, height, background) if background else None
        if not pixels:
            self.lines = await picture_lines(self.picture, width, height, background, self.charts)
        await self.stage.remove_children(Pixels)
        self.view.display = not pixels
        if pixels:
            await self.stage.mount(pixels)

    async def _in_pixels(self, width: int, height: int, background: str) -> Pixels | None:
        renderer = await pixel_renderer(self.app) if self.pixels else None
        if not renderer:
            return None
        try:
            png = await picture_png(self.picture, self.charts, background)
            return await Pixels.fitted(renderer, png, width, height)
        except (CallboardError, ValueError):  # half blocks say why, or manage where pixels cannot
            return None

    def action_switch(self) -> None:
        self.pixels = not self.pixels
        self.redraw()

    def on_screen_resume(self) -> None:
        """Paint again later, since a toast that follows a dialog leaves a hole in a sixel."""
        self.set_timer(self.app.NOTIFICATION_TIMEOUT + 1, self.stage.refresh)

    @work
    async def action_save(self) -> None:
        await save_picture(self.app, self.picture)

    def action_outside(self) -> None:
        open_outside(self.app, self.charts, self.picture)


def open_chart(app: App[Any], charts: ChartRenderer, chart: Chart) -> None:
    app.push_screen(ChartScreen(charts, chart))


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
    """Await this from a worker."""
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
    """Save it as it was received. Await this from a worker."""
    name = file_name(picture.alt or "picture", suffix(picture))
    await save_file(app, "Save the picture as", name, lambda _: picture.data)


def open_outside(app: App[Any], charts: ChartRenderer, figure: Picture | Chart) -> None:
    """The other program gets a PNG made here, never a remote file: an SVG could run scripts."""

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
