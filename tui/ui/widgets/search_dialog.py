"""The base of the dialogs that narrow a list as the user types."""

from typing import TypeVar

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Static

from tui.ui.widgets.dialogs import Dialog, Options
from tui.ui.widgets.text_box import TextLine

_STEPS = {"down": 1, "up": -1, "pagedown": 8, "pageup": -8}

_Result = TypeVar("_Result")


class SearchDialog(Dialog[_Result]):
    """A search line that keeps the focus, the list, and a line of hints beneath it."""

    DEFAULT_CSS = """
    SearchDialog > Vertical { width: 100; height: 80%; }
    SearchDialog OptionList { height: 1fr; max-height: 100%; margin: 1 0; }
    SearchDialog Static { color: $text-muted; }
    """
    WRAPS = True  # whether an arrow key goes from one end of the list to the other

    def __init__(self, search: str, placeholder: str) -> None:
        super().__init__()
        self._search = TextLine(search, placeholder, compact=True)
        self._list = Options(compact=True)
        self._list.can_focus = False
        self._hints = Static()

    def compose(self) -> ComposeResult:
        yield Vertical(self._search, self._list, self._hints)

    def on_key(self, event: events.Key) -> None:
        """Move the highlight. It is done in the screen's own queue, so keys keep their order."""
        if event.key in _STEPS and (index := self._list.highlighted) is not None:
            step, count = _STEPS[event.key], self._list.option_count
            wanted = (index + step) % count if self.WRAPS and abs(step) == 1 else index + step
            self._list.highlighted = min(max(wanted, 0), count - 1)
