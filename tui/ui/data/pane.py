"""Lists the session's tables, and shows one of them."""

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding

from models.tables import Table
from tui.conversation.audience import FullView
from tui.conversation.tables import TableList, short_name
from tui.core.session import Session
from tui.render.lines import MUTED, Line, plain
from tui.render.wrap import wrap
from tui.ui.data.full_screen import open_table
from tui.ui.data.view import TableView, title
from tui.ui.widgets.caption import Caption, choice_lines
from tui.ui.widgets.dialogs import pick
from tui.ui.widgets.pane import Pane

_EMPTY = "No tables yet. Query results and lists of records appear here."


class DataPane(Pane):
    BINDINGS = [
        Binding(
            "left_square_bracket", "step(-1)", "Previous table", show=False, id="data.previous"
        ),
        Binding("right_square_bracket", "step(1)", "Next table", show=False, id="data.next"),
        Binding("t", "list", "Tables", id="data.list", tooltip="Choose a table"),
    ]

    def __init__(self, session: Session, shown: FullView) -> None:
        super().__init__(session, shown)
        self.tables: list[Table] = []  # in the order of the chat, with asides last
        self._found = TableList()
        self._log_length = 0
        self._list = Caption(self._list_lines, self)
        self.view = TableView(Table((), []))
        self.view.display = False

    def compose(self) -> ComposeResult:
        yield from (self._list, self.view)

    def sync(self) -> None:
        if self._log_length == len(self.session.log):
            return
        self._log_length = len(self.session.log)
        turns = self.shown.turns()
        known, self.tables = set(self.tables), self._found.read(turns)
        if not (new := [table for table in self.tables if table not in known]):
            return
        answers = [table for table in new if not (table.aside or table.own)]
        results = [table for table in answers if table.question or table.query]
        is_listed = self.view.table in self.tables
        if not is_listed or (answers and not self._in_use):
            self._select((results or answers or self.tables)[-1])
        self._list.redraw()

    def show(self, table: Table) -> None:
        self.sync()
        # The chat and this pane make their own Table for a list of records, but share its rows.
        if listed := next((known for known in self.tables if known.rows is table.rows), None):
            self._select(listed)
        else:
            open_table(self.app, table)

    def take_focus(self) -> None:
        if self.view.display:
            self.view.grid.focus()

    def on_resize(self) -> None:
        self._list.redraw()

    @property
    def _in_use(self) -> bool:
        """Whether the user is working in this table, so that a new one must not replace it."""
        grid = self.view.grid
        return self.has_focus_within and bool(grid.cursor or grid.sort or grid.words or grid.hidden)

    def _select(self, table: Table) -> None:
        if table is not self.view.table:
            self.view.display = True
            self.view.show(table)
        self._list.redraw()

    @property
    def _chosen(self) -> int:
        return self.tables.index(self.view.table)

    def _list_lines(self, width: int) -> list[Line]:
        if not self.tables:
            return wrap([(_EMPTY, MUTED)], width)
        count, height = len(self.tables), self.size.height
        return choice_lines(count, self._chosen, self._describe, width, height)

    def _describe(self, place: int) -> Line:
        name: Line = [(f"{short_name(place)} ", MUTED)] if self.shown.shows_details else []
        return name + title(self.tables[place])

    def action_choose(self, index: int) -> None:
        if 0 <= index < len(self.tables):
            self._select(self.tables[index])

    def action_step(self, step: int) -> None:
        self.action_choose(self._chosen + step)

    @work
    async def action_list(self) -> None:
        tables = self.tables
        options = [f"{plain(title(table))}  {table.question[:200]}" for table in tables]
        if (index := await pick(self.app, "Tables of this session", options)) is not None:
            self._select(tables[index])
