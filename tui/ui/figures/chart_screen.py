"""A chart on the whole screen, where it can be read with a cursor and changed."""

import asyncio
from typing import Any

from textual import work
from textual.app import App
from textual.binding import Binding
from textual.events import Click
from textual.geometry import Region
from textual.message import Message

from models.errors import CallboardError
from models.events import Chart
from models.tables import Table
from models.values import JsonObject
from tui.render.charts import ChartRenderer
from tui.render.charts.drawing import Drawing, PixelScreen, packed
from tui.render.lines import BOLD, MUTED, Line, crop
from tui.ui.figures.chart_cursor import ChartCursor
from tui.ui.figures.chart_editor import ChartEditor
from tui.ui.figures.viewers import Viewer, open_chart_rows, open_outside, save_chart
from tui.ui.widgets.dialogs import show_toast

_READOUT_LINES = 2
_PAGES = 10  # a page key moves the cursor this part of the way
_CHANGES = {
    "change('kind')": "kind",
    "change('x')": "axis",
    "change('y')": "amount",
    "change('colour')": "colour",
    "change('aggregate')": "aggregate",
}


def _cursor_key(keys: str, action: str, description: str, id: str) -> Binding:
    return Binding(keys, action, description, priority=True, id=f"viewer.{id}")


class ChartScreen(Viewer):
    BINDINGS = [
        _cursor_key("left", "move(-1, 0)", "Move the cursor left", "left"),
        _cursor_key("right", "move(1, 0)", "Move the cursor right", "right"),
        _cursor_key("up", "move(0, -1)", "Move the cursor up", "up"),
        _cursor_key("down", "move(0, 1)", "Move the cursor down", "down"),
        _cursor_key("pageup", "page(-1)", "Move the cursor a tenth back", "page_back"),
        _cursor_key("pagedown", "page(1)", "Move the cursor a tenth on", "page_on"),
        _cursor_key("home", f"page({-_PAGES})", "First value", "first"),
        _cursor_key("end", f"page({_PAGES})", "Last value", "last"),
        Binding("k", "change('kind')", "Change the kind of chart", id="viewer.kind"),
        Binding("x", "change('x')", "Change the categories or times", id="viewer.x"),
        Binding("y", "change('y')", "Change the amount", id="viewer.y"),
        Binding("c", "change('colour')", "Change what the colours show", id="viewer.colour"),
        Binding("a", "change('aggregate')", "Change how rows are combined", id="viewer.aggregate"),
        Binding("u", "undo", "Undo all changes", id="viewer.undo"),
        Binding("enter", "keep", "Keep your chart in the chat", id="viewer.keep"),
        Binding("d", "rows", "Show the chart's rows", id="viewer.rows"),
    ]
    HINTS = {"rows": "rows", **Viewer.HINTS}
    FOOTER_LINES = _READOUT_LINES + 1

    class Kept(Message):
        """The user wants their chart in the chat. The app, which has the session, handles it."""

        def __init__(self, spec: JsonObject) -> None:
            super().__init__()
            self.spec = spec

    def __init__(
        self, charts: ChartRenderer, chart: Chart, pixels: bool, editor: ChartEditor | None = None
    ) -> None:
        """`editor` made the chart, if it is of a table."""
        super().__init__(charts, chart.result_name, pixels)
        self.chart = self._original = chart
        self._editor, self._is_of_table = editor, bool(editor)
        self._changing = asyncio.Lock()  # one change at a time, in the order of the keys
        self._drawing = Drawing([])
        self._cursor = ChartCursor(self._drawing)

    async def draw(self, width: int, height: int, background: str | None) -> None:
        self._drawing = await self.charts.drawing(self.chart.spec, width, height, background)
        earlier, self._cursor = self._cursor, ChartCursor(self._drawing)
        self._cursor.carry_over(earlier)
        self.lines = self._cursor.marked_lines()

    async def png(self, screen: PixelScreen) -> bytes:
        return await self.charts.screen_png(self.chart.spec, screen)

    def footer(self, width: int) -> list[Line]:
        """Return the values at the cursor, and under them the keys, in the lines that are left."""
        readout = packed(self._readout(), width)
        if len(readout) > _READOUT_LINES:
            readout[1:] = [[*crop(readout[1], width - 2), (" …", MUTED)]]
        changes = _CHANGES | ({"undo": "undo"} if self.chart is not self._original else {})
        changes |= {"keep": "keep"} if self._is_new else {}
        return [*[*readout, self.hints(changes)][:_READOUT_LINES], *super().footer(width)]

    def _readout(self) -> list[Line]:
        if not (point := self._cursor.point):
            return [[("The arrow keys read out values." if self._drawing.groups else "", MUTED)]]
        return [[(f"{title} ", MUTED), (value, BOLD)] for title, value in point.fields.items()]

    def action_move(self, across: int, down: int) -> None:
        if not self._drawing.groups:  # such as the rows of a chart that was not drawn
            self.view.scroll_relative(y=down, animate=False)
        self._cursor.move(across, down)
        self._show_cursor()

    def action_page(self, pages: int) -> None:
        step = -(-len(self._drawing.groups) // _PAGES)
        self._cursor.go_to((self._cursor.place or (0, 0))[0] + pages * step)
        self._show_cursor()

    def on_click(self, event: Click) -> None:
        if (offset := event.get_content_offset(self.view)) is not None:
            self._cursor.go_near(*(offset + self.view.scroll_offset - self.corner))
            self._show_cursor()

    def _show_cursor(self) -> None:
        """Show the cursor, which needs cells: encoding pixels again would be too slow for a key."""
        if point := self._cursor.point:
            self.lines = self._cursor.marked_lines()
            self.show_cells()
            # Some lines around it come into view too, so that the title and the axis can.
            around = Region(0, max(0, point.row + self.corner.y - 5), 1, 11)
            self.view.scroll_to_region(around, animate=False, immediate=True)

    @work(group="change")
    async def action_change(self, setting: str) -> None:
        async with self._changing:
            try:
                self._editor = self._editor or await ChartEditor.of_spec(
                    self.chart.spec, self.charts
                )
                if await self._editor.ask(self.app, setting):
                    self._show(Chart(await self._editor.spec(), self._original.result_name))
            except CallboardError as error:
                show_toast(self.app, str(error), problem=True)

    def action_undo(self) -> None:
        if self._editor:
            self.workers.cancel_group(self, "change")
            self._editor.settings = self._editor.first
            self._show(self._original)

    def _show(self, chart: Chart) -> None:
        self.chart = chart
        self.view.scroll_home(animate=False)
        self.redraw()

    @property
    def _is_new(self) -> bool:
        """Whether the chart on the screen is not in the chat."""
        return self._is_of_table or self.chart is not self._original

    def action_keep(self) -> None:
        if self._is_new and self.is_active and not self._changing.locked():
            self.app.post_message(self.Kept(self.chart.spec))
            self.dismiss()

    def action_rows(self) -> None:
        open_chart_rows(self.app, self.chart)

    @work
    async def action_save(self) -> None:
        await save_chart(self.app, self.charts, self.chart)

    def action_outside(self) -> None:
        open_outside(self.app, self.charts, self.chart)


def open_chart(app: App[Any], charts: ChartRenderer, chart: Chart, pixels: bool) -> None:
    """`pixels` allows real pixels, where the terminal can draw them."""
    app.push_screen(ChartScreen(charts, chart, pixels))


async def open_table_chart(
    app: App[Any],
    charts: ChartRenderer,
    table: Table,
    pixels: bool,
    column: str = "",
    filtered: bool = False,
) -> None:
    """Fill the screen with a first choice of chart for a table. `column` is preferred as y."""
    charts.warm()
    asked_from = app.screen
    editor = await ChartEditor.of_table(table, column, filtered)
    chart = Chart(await editor.spec())
    if app.screen is asked_from:  # a key that was pressed twice opens one chart
        app.push_screen(ChartScreen(charts, chart, pixels, editor))
