"""The bases of the widgets that take typing."""

from collections.abc import Callable

from textual.events import Key
from textual.widget import Widget
from textual.widgets import Input, TextArea


async def run_own_binding(widget: Widget, event: Key, key: str) -> bool:
    """Run the widget's binding for a key now, and return whether it took the key.

    Textual runs a binding only after the keys that came with it, so where several arrive at once,
    as over a slow link, a backspace would delete a later character or none.
    """
    active = None if event.is_printable else widget.screen.active_bindings.get(key)
    if not active or active.node is not widget:
        return False
    if taken := await widget.app.run_action(active.binding.action, widget):
        event.stop()
        event.prevent_default()
    return taken


class TextLine(Input):
    async def on_key(self, event: Key) -> None:
        await run_own_binding(self, event, event.key)


class TextBox(TextArea):
    def undo(self) -> None:
        self.travel(super().undo)

    def redo(self) -> None:
        self.travel(super().redo)

    def travel(self, through_history: Callable[[], None]) -> None:
        # Textual crashes if the scrollbar goes while the cursor is on a line that has gone.
        self.move_cursor((0, 0))
        through_history()
