"""A table's grid, between its question and query above and its actions below."""

import asyncio
from collections.abc import Callable

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input

from models.tables import Table
from tui.render import wording
from tui.render.arrange import summary
from tui.render.cells import MISSING
from tui.render.lines import (
    FAINT,
    MUTED,
    PLAIN,
    WARNING,
    Line,
    TextStyle,
    clean,
    crop,
    line_width,
    one_line,
    spread,
    web_url,
)
from tui.render.table_files import (
    OWN,
    cell_text,
    delimited_rows,
    in_column_order,
    incomplete_note,
    tsv_row,
)
from tui.render.wrap import wrap
from tui.ui.data.grid import Grid
from tui.ui.data.saving import copy_table, save_table
from tui.ui.widgets.caption import Caption, links
from tui.ui.widgets.cursor_view import SearchLine
from tui.ui.widgets.dialogs import pick, show_toast
from tui.ui.widgets.other_programs import open_link
from tui.ui.widgets.value_dialog import ValueDialog

_ROOMY = 16  # lines; a shorter view leaves out the query, and has one line under the grid


class TableView(Widget):
    DEFAULT_CSS = "TableView { height: 1fr; }"
    BINDINGS = [
        Binding("slash", "filter", "Filter", priority=True, id="grid.filter"),
        Binding("space,enter", "cell", "Cell", id="grid.cell", tooltip="Show the whole cell"),
        Binding("r", "row", "Show the whole row", show=False, id="grid.row"),
        Binding("i", "summary", "Sum up the column", show=False, id="grid.summary"),
        Binding("b", "group", "Count and sum by the column", show=False, id="grid.group"),
        Binding("v", "chart", "Chart", id="grid.chart", tooltip="Chart the table"),
        Binding("q", "query", "Show the question and query", show=False, id="grid.query"),
        Binding("o", "job", "Open the job in a browser", show=False, id="grid.job"),
        Binding("c", "copy_cell", "Copy the cell", show=False, id="grid.copy_cell"),
        Binding("C", "copy_row", "Copy the row", show=False, id="grid.copy_row"),
        Binding("a", "copy_table", "Copy the table", show=False, id="grid.copy_table"),
        Binding("w", "save", "Save", id="grid.save", tooltip="Save the table"),
    ]

    class Made(Message):
        """The user made a table from this one."""

        def __init__(self, table: Table) -> None:
            super().__init__()
            self.table = table

    class ChartWanted(Message):
        """The user asked for a chart of these rows. The app, which draws charts, handles it."""

        def __init__(self, table: Table, column: str, filtered: bool) -> None:
            super().__init__()
            self.table, self.column, self.filtered = table, column, filtered

    def __init__(self, table: Table) -> None:
        super().__init__()
        self.grid = Grid(table)
        self._origin = Caption(self._origin_lines, self)
        self._search = SearchLine(self.grid, "Words, or such as: year >= 2020 and team = OKC")
        self._footer = Caption(self._footer_lines, self)

    @property
    def table(self) -> Table:
        return self.grid.table

    def compose(self) -> ComposeResult:
        yield from (self._origin, self.grid, self._search, self._footer)

    def show(self, table: Table) -> None:
        self._search.value = ""
        self.grid.show(table)
        self._origin.redraw()

    def on_resize(self) -> None:
        self._origin.redraw()
        self._footer.redraw()

    def on_cursor_view_changed(self) -> None:
        self._footer.redraw()

    def on_grid_opened(self) -> None:
        self.action_cell()

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self.grid.filter(event.value)

    @property
    def _job_url(self) -> str:
        return web_url(self.table.job_url)

    def _origin_lines(self, width: int) -> list[Line]:
        """Return the question and the query's start, in as many lines as the grid can spare."""
        table, height = self.table, self.size.height
        actions = {"query": "query"} if table.query else {}
        actions |= {"job": "job"} if self._job_url else {}
        about = f"{OWN} {table.question}" if table.own else table.question
        question: Line = [(one_line(about[: 3 * width]), MUTED)]
        lines = []
        if about or actions:
            lines.append(spread(question, links(actions), width))
        if height >= _ROOMY:
            spare = max(height // 5, height - len(table.rows) - 7)
            query = _query_lines(table.query[: (spare + 1) * width], table.query_language, width)
            if len(query) > spare:
                query[spare - 1 :] = [[(" … more", TextStyle("muted", action="query"))]]
            lines += [*query, []] if lines else []
        if table.capped:
            lines += wrap([(incomplete_note(table), WARNING)], width)
        return lines

    def _footer_lines(self, width: int) -> list[Line]:
        grid, total = self.grid, len(self.table.rows)
        place = f"{grid.cursor + 1:,} of {grid.count:,}" if grid.count else "0 rows"
        if grid.count < total:
            place += f" (from {total:,})"
        if grid.hidden:
            place += f" · {grid.hidden} hidden"
        status: Line = [("Working…" if grid.busy else place, MUTED)]
        value: Line = []
        if grid.cells and grid.row is not None:
            value = [(grid.cells.label, MUTED), (": ", FAINT), grid.cells.exact(grid.row, width)]
        names = ["sort", "filter", "group", "hide", *["unhide"] * bool(grid.hidden)]
        names += ["chart", "summary", "row", "copy", "save"]
        actions = links({name: name for name in names})
        if grid.problem:
            return wrap([(one_line(grid.problem), WARNING)], width)[:3]
        if self.size.height >= _ROOMY:
            return [spread(value, status, width), *wrap(actions, width)]
        if width - line_width([*actions, *status, *value]) < 4:
            return [spread(value, status, width)]
        return [spread([*status, ("  ", PLAIN), *value], actions, width)]

    def action_sort(self) -> None:
        self.grid.action_sort()

    def action_hide(self) -> None:
        self.grid.action_hide()

    def action_unhide(self) -> None:
        self.grid.action_show_all()

    @work(exclusive=True, group="group")
    async def action_group(self) -> None:
        from tui.ui.data.grouping import grouped

        grid = self.grid
        if cells := grid.cells:
            parts = self.table, cells.column, grid.order, grid.columns
            self.post_message(self.Made(await asyncio.to_thread(grouped, *parts)))

    @work(exclusive=True, group="chart")
    async def action_chart(self) -> None:
        grid = self.grid
        column, filtered = grid.cells.column.name if grid.cells else "", grid.filtered
        shown = await asyncio.to_thread(self.table.part, grid.order, grid.columns)
        self.post_message(self.ChartWanted(shown, column, filtered))

    def action_filter(self) -> None:
        self.grid.keep_filter()
        self._search.open()

    def action_cell(self) -> None:
        cells, row = self.grid.cells, self.grid.row
        if cells and row is not None:
            if (value := cells.value(row)) is MISSING:
                show_toast(self.app, f"Row {row + 1:,} has no value for {cells.label}.")
            else:
                self.app.push_screen(
                    ValueDialog.of_value(f"{cells.label} · row {row + 1:,}", value)
                )

    def action_row(self) -> None:
        if (row := self.grid.row) is not None:
            values = in_column_order(self.table, self.table.rows[row])
            self.app.push_screen(ValueDialog.of_value(f"Row {row + 1:,}", values))

    @work(exclusive=True, group="summary")
    async def action_summary(self) -> None:
        if cells := self.grid.cells:
            facts = await asyncio.to_thread(summary, cells, self.grid.order)

            def draw(width: int) -> list[Line]:
                lines = ([(f"{n:<11}", MUTED), (one_line(t[:width]), PLAIN)] for n, t in facts)
                return [crop(line, width) for line in lines]

            heading = cells.label + (" · filtered rows" if self.grid.filtered else "")
            self.app.push_screen(ValueDialog(heading, draw, lambda: "\n".join(map(tsv_row, facts))))

    def action_query(self) -> None:
        table, query = self.table, self.table.query
        if not query:
            show_toast(self.app, "There is no query to show for this table.")
            return

        def draw(width: int) -> list[Line]:
            lines = _query_lines(query, table.query_language, width)
            if not table.question:
                return lines
            return [*wrap([(clean(table.question), MUTED)], width), [], *lines]

        self.app.push_screen(ValueDialog("Query", draw, lambda: query))

    def action_job(self) -> None:
        if self._job_url:
            open_link(self.app, self._job_url)
        else:
            show_toast(self.app, "There is no job to open for this table.")

    @work
    async def action_copy(self) -> None:
        choices: dict[str, Callable[[], None]] = {
            "The cell": self.action_copy_cell,
            "The row": self.action_copy_row,
            "The table, for a spreadsheet": self.action_copy_table,
            "The table, as Markdown": lambda: self.action_copy_table(".md"),
            "The table, as JSON": lambda: self.action_copy_table(".json"),
        }
        if (choice := await pick(self.app, "Copy", list(choices))) is not None:
            [*choices.values()][choice]()

    def action_copy_cell(self) -> None:
        cells, row = self.grid.cells, self.grid.row
        if cells and row is not None:
            self.grid.copy(lambda: cell_text(cells.value(row), cells.numeric), "cell")

    def action_copy_row(self) -> None:
        if (row := self.grid.row) is not None:
            part = self.table.part([row], self.grid.columns)
            self.grid.copy(lambda: "".join(delimited_rows(part, "\t")), "row")

    def action_copy_table(self, suffix: str = ".tsv") -> None:
        copy_table(self.grid, suffix)

    @work
    async def action_save(self) -> None:
        await save_table(self.grid)


def _query_lines(query: str, language: str, width: int) -> list[Line]:
    if not query:
        return []
    from tui.render.code import code_lines

    return code_lines(query, language, width)


def title(table: Table) -> Line:
    name = one_line(table.name[:200]) or "Result"
    return [
        (name, MUTED if table.aside else PLAIN),
        (f"  {wording.count(len(table.rows), 'row')}", MUTED),
    ]
