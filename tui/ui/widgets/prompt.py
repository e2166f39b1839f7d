"""The field in which the user types messages and commands."""

from collections.abc import Callable

from textual import events
from textual.binding import Binding

from tui.ui.widgets.text_box import TextBox, run_own_binding


def is_command(text: str) -> bool:
    return text.startswith("/") and not text.startswith("//")


def message_in(text: str) -> str:
    """Return the message that typed text would send, which for a command is none."""
    return "" if is_command(text) or not text.strip() else text.removeprefix("/")


def as_typed(message: str) -> str:
    """Return what to put in the prompt so that it sends this message, and runs no command."""
    return f"/{message}" if message.startswith("/") else message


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

    def __init__(self, submit: Callable[[str], None]) -> None:
        placeholder = "Type a message, or / for commands"
        super().__init__(placeholder=placeholder, highlight_cursor_line=False)
        self.cursor_blink = False  # an idle Callboard does nothing at all
        self.launching = True
        self.earlier: list[str] = []
        self.submitted: list[str] = []  # lines that have not reached a session yet
        self._submit = submit
        self._recalled = 0  # how far back; 0 is the text that is being typed
        self._before_recall = ""

    @property
    def unsent(self) -> str:
        """All that the user has typed as a message, and no session has taken."""
        return "\n".join(filter(None, map(message_in, (*self.submitted, self.text))))

    def show(self, text: str) -> None:
        """Show another session's draft. Undo does not lead back to this one's."""
        self.move_cursor((0, 0))
        self.load_text(text)
        self.move_cursor(self.document.end)
        self._recalled = 0

    def replace_text(self, text: str) -> None:
        """Replace the text, in a way that can be undone."""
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
        # Until the screen is up, the terminal turns Enter into ctrl+j.
        key = "enter" if event.key == "ctrl+j" and self.launching else event.key
        if not await run_own_binding(self, event, key) and key == "enter":  # another key sends
            event.stop()
            event.prevent_default()
            self.action_new_line()

    def action_submit(self) -> None:
        row, column = self.cursor_location
        if self.document[row][:column].endswith("\\"):
            self.replace("\n", (row, column - 1), (row, column))
        elif self.text.strip():
            self.submitted.append(text := self.take())
            self._submit(text)

    def action_new_line(self) -> None:
        self.replace("\n", *self.selection, maintain_selection_offset=False)

    def action_recall(self, direction: int) -> None:
        navigator, here = self.navigator, self.cursor_location
        if direction < 0 and not navigator.is_first_wrapped_line(here):
            self.action_cursor_up()
        elif direction > 0 and not navigator.is_last_wrapped_line(here):
            self.action_cursor_down()
        elif 0 <= (back := self._recalled - direction) <= len(self.earlier):
            self._before_recall = self._before_recall if self._recalled else self.text
            self._recalled = back
            self.replace_text(self.earlier[-back] if back else self._before_recall)
