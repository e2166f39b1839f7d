"""One table on the whole screen."""

from typing import Any

from textual.app import App, ComposeResult
from textual.binding import Binding

from models.tables import Table
from tui.render.lines import BOLD, spread
from tui.ui.data.view import TableView, title
from tui.ui.widgets.caption import Caption, links
from tui.ui.widgets.dialogs import Modal


class TableScreen(Modal[None]):
    DEFAULT_CSS = "TableScreen { background: $background; padding: 0 1; }"
    AUTO_FOCUS = "Grid"
    BINDINGS = [Binding("escape", "dismiss", "Close", id="grid.close")]

    def __init__(self, table: Table) -> None:
        super().__init__()
        self.view = TableView(table)

    def compose(self) -> ComposeResult:
        (name, _), size = title(self.view.table)
        close = links({"esc close": "dismiss"})
        yield Caption(lambda width: [spread([(name, BOLD), size], close, width)], self)
        yield self.view


def open_table(app: App[Any], table: Table) -> None:
    """Fill the screen with one table, until Esc."""
    app.push_screen(TableScreen(table))
