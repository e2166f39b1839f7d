"""The base of the prompt and the answer editor."""

from collections.abc import Callable

from textual.widgets import TextArea


class TextBox(TextArea):
    def undo(self) -> None:
        self.travel(super().undo)

    def redo(self) -> None:
        self.travel(super().redo)

    def travel(self, through_history: Callable[[], None]) -> None:
        # Textual crashes if the scrollbar goes while the cursor is on a line that has gone.
        self.move_cursor((0, 0))
        through_history()
