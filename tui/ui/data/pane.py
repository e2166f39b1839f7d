"""Lists the session's tables, and shows one of them."""

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding

from models.entries import Entry, ToolExchange, Turn
from models.events import Result
from models.records_in_json import tables_of
from models.tables import Table
from tui.conversation.audience import FullView
from tui.core.session import Session
from tui.render.lines import MUTED, Line, plain
from tui.render.wrap import wrap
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
        Binding("t", "list", "Tables", id="data.list"),
    ]

    def __init__(self, session: Session, shown: FullView) -> None:
        super().__init__(session, shown)
        self.tables: list[Table] = []  # in order of arrival, with asides last
        self._turn = 0  # the turns before this one have been read
        self._log_length = 0
        self._read: dict[int, object] = {}  # keeps each alive, so that its id stays its own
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
        found = [pair for turn in turns[self._turn :] for pair in self._new_tables(turn)]
        self._turn = max(len(turns) - 1, 0)
        if not found:
            return
        self._add(*(table for _, table in found))
        answers = [table for _, table in found if not table.aside]
        results = [t for entry, t in found if isinstance(entry, Result) and not t.aside]
        if not self.view.display or (answers and not self._in_use):
            self._select((results or answers or self.tables)[-1])
        self._list.redraw()

    def show(self, table: Table) -> None:
        self.sync()
        # Each search of an entry makes new tables, but over the same rows.
        listed = (t for t in self.tables if t is table or (t.rows and t.rows is table.rows))
        if not (known := next(listed, None)):
            self._add(table)
        self._select(known or table)

    def take_focus(self) -> None:
        if self.view.display:
            self.view.grid.focus()

    def on_resize(self) -> None:
        self._list.redraw()

    @property
    def _in_use(self) -> bool:
        """A new table must not take the place of one that the user is working in."""
        grid = self.view.grid
        return self.has_focus_within and bool(grid.cursor or grid.sort or grid.words)

    def _add(self, *tables: Table) -> None:
        self.tables = sorted([*self.tables, *tables], key=lambda table: bool(table.aside))

    def _new_tables(self, turn: Turn) -> list[tuple[Entry, Table]]:
        found = []
        for entry in turn.entries:
            source = entry.answer if isinstance(entry, ToolExchange) else entry
            if id(source) not in self._read:
                self._read[id(source)] = source
                found += [(entry, table) for table in tables_of(entry)]
        return found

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
        return choice_lines(count, self._chosen, lambda i: title(self.tables[i]), width, height)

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
