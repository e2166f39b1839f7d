"""What the main screen and the comparison's screen share: the bars, the prompt and some keys."""

import asyncio
from collections.abc import Awaitable
from typing import TYPE_CHECKING

from textual.containers import Horizontal
from textual.screen import Screen
from textual.widget import Widget
from textual.worker import Worker

from models.errors import CallboardError
from tui.render.lines import PLAIN, Line, TextStyle, on_background
from tui.ui.widgets.caption import Caption
from tui.ui.widgets.prompt import Prompt

if TYPE_CHECKING:
    from tui.ui.transcript.window import Window

BRAND = TextStyle("primary", bold=True)


class ChatScreen(Screen[None]):
    """Its methods import what they need, because the first frame must not wait for that."""

    DEFAULT_CSS = """
    ChatScreen { overflow: hidden; background: $background; }
    ChatScreen > #status { padding: 0 2; }
    ChatScreen > #entry { height: auto; border-top: solid $panel; }
    ChatScreen #mark { width: 2; }
    """

    def __init__(self, presenting: bool = False) -> None:
        super().__init__()
        self.prompt = Prompt(self._submit)
        self._presenting = presenting
        self._in_order = asyncio.Lock()  # submitted lines take effect in the order typed
        self._header = Caption(self._draw_header, self)
        mark = Caption(lambda _: [[(">", BRAND)]], self, "mark")
        self._entry = Horizontal(mark, self.prompt, id="entry")
        self._status = Caption(lambda width: [self._status_line(width)], self, "status")

    @property
    def window(self) -> "Window | None":
        """The widget that shows the turns."""
        raise NotImplementedError

    def _header_line(self, width: int) -> Line:
        raise NotImplementedError

    def _status_line(self, width: int) -> Line:
        raise NotImplementedError

    def _submit(self, text: str) -> None:
        raise NotImplementedError

    def _draw_header(self, width: int) -> list[Line]:
        return [on_background([("  ", PLAIN), *self._header_line(width - 4)], "panel", width)]

    def _put_toasts_above(self, widget: Widget) -> None:
        """Give the toasts rows of their own, so that they cover neither the chat nor the prompt."""
        for toasts in self.query("ToastRack"):
            self.move_child(toasts, before=widget)

    def attempt(self, work: Awaitable[object]) -> Worker[None]:
        """Run something that the user asked for, and tell them if it cannot be done."""
        return self.app.run_worker(self._reporting(work))

    async def _reporting(self, work: Awaitable[object]) -> None:
        try:
            await work
        except CallboardError as error:
            from tui.conversation.audience import error_sentence
            from tui.ui.widgets.dialogs import show_toast

            text = error_sentence(error) if self._presenting else str(error)
            show_toast(self.app, text, problem=True)

    def action_page(self, direction: int) -> None:
        if self.window:
            self.window.turn_page(direction)

    def action_copy_or_quit(self) -> None:
        text = getattr(self.focused, "selected_text", "") or self.get_selected_text()
        if (window := self.window) and not text:
            text, window.marked = window.marked_text(), None
            window.redraw()
        if text:
            self.app.copy_to_clipboard(text)
        else:
            self.app.call_later(self.app.action_quit)
