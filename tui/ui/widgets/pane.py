"""What the side panes have in common."""

from collections.abc import Sequence

from textual.message import Message
from textual.widget import Widget

from models.inputs import Input
from tui.core.session import Session


class Pane(Widget):
    """Shows one session. Another session gets new panes."""

    DEFAULT_CSS = "Pane { height: 1fr; }"

    class Send(Message):
        """Asks the app to send these inputs, and to report it if it cannot."""

        def __init__(self, inputs: Sequence[Input]) -> None:
            super().__init__()
            self.inputs = inputs

    def __init__(self, session: Session, presenting: bool = False) -> None:
        super().__init__()
        self.session = session
        self.presenting = presenting  # no ids, traces, variables or project names

    def sync(self) -> None:
        """Catch up with the conversation. Called once mounted, and up to 30 times a second."""
        raise NotImplementedError

    def take_focus(self) -> None:
        raise NotImplementedError
