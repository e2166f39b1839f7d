"""The application that shows sessions."""

from typing import TYPE_CHECKING

from textual.screen import Screen

from tui.core.workspace import Workspace
from tui.ui.base_app import BaseApp
from tui.ui.main.screen import MainScreen
from tui.ui.widgets.dialogs import show_toast

if TYPE_CHECKING:
    from tui.core.opening import Open
    from tui.ui.data.view import TableView
    from tui.ui.figures.chart_screen import ChartScreen


class Callboard(BaseApp):
    def __init__(self, workspace: Workspace, first: "Open") -> None:
        super().__init__(workspace.config)
        self.main = MainScreen(workspace, first)

    def get_default_screen(self) -> Screen[None]:
        return self.main

    async def on_mount(self) -> None:
        await self.main.takes_keys.wait()  # what was typed during the launch is queued behind this

    async def close_sessions(self) -> None:
        await self.main.leave()

    def on_table_view_made(self, message: "TableView.Made") -> None:
        """Show a table that the user made in any grid, and store it with the session."""
        from tui.ui.data import open_table

        open_table(self, message.table)
        if self.main.view:
            self.main.attempt(self.main.view.session.sql.keep(message.table))

    async def action_command_palette(self) -> None:  # type: ignore[override]
        await self.main.action_command("commands")

    def on_table_view_chart_wanted(self, message: "TableView.ChartWanted") -> None:
        from tui.ui.figures.chart_screen import open_table_chart

        if view := self.main.view:
            charts, pixels = view.around.charts, view.around.config.pixels
            table, column, filtered = message.table, message.column, message.filtered
            self.main.attempt(open_table_chart(self, charts, table, pixels, column, filtered))

    def on_chart_screen_kept(self, message: "ChartScreen.Kept") -> None:
        if view := self.main.view:
            view.session.keep_chart(message.spec)
            view.transcript.action_latest()
            if not view.shown.shows_details:
                show_toast(self, "Your chart is kept under Details.")

    def action_begin_command(self, start: str) -> None:
        """Put the start of a command in the prompt, for the user to finish."""
        self.main.prompt.restore(start)
        self.on_text_area_changed()  # at once, since the next key may be waiting already
        self.main.focus_home()

    def on_text_area_changed(self) -> None:
        if self.main.tabs and self.main.prompt.is_attached:  # the app may be closing
            self.main.tabs.place_prompt()
