"""A side pane that is an outline, with a heading, a search line and a footer."""

from textual.app import ComposeResult
from textual.widgets import Input

from tui.conversation.audience import FullView
from tui.core.session import Session
from tui.render.lines import Line
from tui.ui.widgets.caption import Caption
from tui.ui.widgets.cursor_view import SearchLine
from tui.ui.widgets.outline import Outline
from tui.ui.widgets.pane import Pane


class OutlinePane(Pane):
    def __init__(self, session: Session, shown: FullView, search_hint: str) -> None:
        super().__init__(session, shown)
        self.outline = Outline()
        self.head = Caption(self.head_lines, self)
        self._search = SearchLine(self.outline, search_hint)
        self._footer = Caption(lambda width: [self.outline.footer(self.links(), width)], self)

    def head_lines(self, width: int) -> list[Line]:
        raise NotImplementedError

    def links(self) -> dict[str, str]:
        """Return the pane's own words for the footer, each with its action."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield from (self.head, self.outline, self._search, self._footer)

    def take_focus(self) -> None:
        self.screen.set_focus(self.outline)

    def on_cursor_view_changed(self) -> None:
        self._footer.redraw()

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self.outline.search(event.value)

    def action_search(self) -> None:
        self._search.open()

    async def action_outline(self, action: str) -> None:
        await self.outline.run_action(action)
