"""Dialogs that list a session's tables for SQL, and the queries that its agent ran."""

from collections.abc import Sequence

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical

from models.queries import queries_of
from models.tables import Table
from tui.conversation.tables import short_name
from tui.core.session import Session
from tui.render.lines import BOLD, MUTED, PLAIN, PRIMARY, Line, indent, one_line, plain, spread
from tui.render.queries import queries_lines
from tui.render.wrap import wrap
from tui.ui.data.view import title
from tui.ui.widgets.caption import Caption, links
from tui.ui.widgets.lines_view import LinesView
from tui.ui.widgets.value_dialog import ValueDialog

_USAGE = "Name a table either way, as in: /sql SELECT count(*) FROM t1"
_LISTED_COLUMNS = 200


def tables_dialog(tables: Sequence[Table]) -> ValueDialog:
    def draw(width: int) -> list[Line]:
        lines = wrap([(_USAGE, MUTED)], width)
        for place, table in enumerate(tables):
            names = ", ".join(column.name for column in table.columns[:_LISTED_COLUMNS])
            lines += [[], *wrap([(f"{short_name(place)}  ", PRIMARY), *title(table)], width)]
            lines += indent(wrap([(one_line(names), PLAIN)], width - 2))
        return lines

    return ValueDialog("Tables for SQL", draw, lambda: "\n".join(map(plain, draw(100))))


class QueriesDialog(ValueDialog):
    BINDINGS = [
        Binding("left,left_square_bracket", "step(-1)", "Earlier turn", id="queries.earlier"),
        Binding("right,right_square_bracket", "step(1)", "Later turn", id="queries.later"),
    ]

    def __init__(self, session: Session, turns: list[int], turn: int) -> None:
        """`turns` are the numbers of those that ran a query."""
        super().__init__("Queries", self._lines, self._copied)
        self._session, self._turns, self._turn = session, turns, turn
        self._note = "Reading the jobs…"
        self._view = LinesView(self._lines)

    def compose(self) -> ComposeResult:
        steps = {"[ earlier": "step(-1)", "] later": "step(1)"} if len(self._turns) > 1 else {}
        actions = links(steps | {"c copy": "copy", "esc close": "dismiss(None)"})
        with Vertical():
            yield Caption(lambda width: [spread([("Queries", BOLD)], actions, width)], self)
            yield self._view

    @work
    async def on_mount(self) -> None:
        self._note = await self._session.read_costs()
        self._view.redraw()

    def action_step(self, step: int) -> None:
        place = self._turns.index(self._turn) + step
        self._turn = self._turns[max(0, min(place, len(self._turns) - 1))]
        self._view.redraw()
        self._view.scroll_home(animate=False)

    def _lines(self, width: int) -> list[Line]:
        conversation = self._session.conversation
        turns = conversation.turns
        return queries_lines(turns, turns[self._turn], conversation.costs, self._note, width)

    def _copied(self) -> str:
        turn = self._session.conversation.turns[self._turn]
        return "\n\n".join(query.text for query in queries_of(turn))
