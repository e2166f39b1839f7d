"""Where the user types."""

from textual import events
from textual.binding import Binding
from textual.message import Message

from tui.ui.widgets.text_box import TextBox


class Prompt(TextBox):
    DEFAULT_CSS = """
    Prompt, Prompt:focus {
        width: 1fr; height: 1; border: none; padding: 0 1 0 0;
        background: $background; scrollbar-size: 0 0;
    }
    """
    BINDINGS = [
        Binding("enter", "submit", "Send", show=False, id="prompt.send"),
        Binding(
            "ctrl+j,shift+enter,alt+enter",
            "new_line",
            "New line; or end the line with a backslash",
            show=False,
            id="prompt.new_line",
        ),
        Binding("up", "recall(-1)", "Earlier message", show=False, id="prompt.earlier"),
        Binding("down", "recall(1)", "Later message", show=False, id="prompt.later"),
    ]
    TALLEST = 8

    class Submitted(Message):
        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    def __init__(self) -> None:
        placeholder = "Type a message, or / for commands"
        super().__init__(placeholder=placeholder, highlight_cursor_line=False)
        self.cursor_blink = False  # an idle Callboard does nothing at all
        self.launching = True
        self.earlier: list[str] = []
        self.on_their_way: list[str] = []  # submitted, and not yet in a session
        self._recalled = 0  # how far back; 0 is the draft
        self._draft = ""

    def replace_text(self, text: str) -> None:
        """Unlike setting `text`, this can be undone."""
        self.replace(text, (0, 0), self.document.end)
        self.move_cursor(self.document.end)

    def restore(self, text: str) -> None:
        """Give back text that was not sent, ahead of whatever has been typed since."""
        if text:
            self.replace_text("\n".join(filter(None, (text, self.text))))

    def take(self) -> str:
        text, self._recalled = self.text, 0
        if self.earlier[-1:] != [text]:
            self.earlier.append(text)
        self.replace_text("")
        return text

    def on_text_area_changed(self) -> None:
        self.on_resize()

    def on_resize(self) -> None:
        height = min(self.wrapped_document.height, self.TALLEST)
        if height != self.size.height:
            self.styles.height = height
        elif self.wrapped_document.height <= self.TALLEST:  # it scrolled before it had grown
            self.scroll_y = self.scroll_target_y = 0

    async def on_key(self, event: events.Key) -> None:
        """Run these bindings in their turn. Textual's own dispatch races with fast typing."""
        # Until the screen is up, the terminal turns Enter into ctrl+j.
        key = "enter" if event.key == "ctrl+j" and self.launching else event.key
        active = self.screen.active_bindings.get(key) if not event.is_printable else None
        if key == "enter" or (active and active.node is self and active.binding.id):
            event.stop()
            event.prevent_default()
            await self.run_action(active.binding.action if active else "new_line")

    def action_submit(self) -> None:
        row, column = self.cursor_location
        if self.document[row][:column].endswith("\\"):
            self.replace("\n", (row, column - 1), (row, column))
        elif self.text.strip():
            self.on_their_way.append(text := self.take())
            self.post_message(self.Submitted(text))

    def action_new_line(self) -> None:
        self.replace("\n", *self.selection, maintain_selection_offset=False)

    def action_recall(self, direction: int) -> None:
        navigator, here = self.navigator, self.cursor_location
        if direction < 0 and not navigator.is_first_wrapped_line(here):
            self.action_cursor_up()
        elif direction > 0 and not navigator.is_last_wrapped_line(here):
            self.action_cursor_down()
        elif 0 <= (back := self._recalled - direction) <= len(self.earlier):
            self._draft = self._draft if self._recalled else self.text
            self._recalled = back
            self.replace_text(self.earlier[-back] if back else self._draft)
