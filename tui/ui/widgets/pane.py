"""What the side panes have in common."""

from textual.widget import Widget

from tui.conversation.audience import FullView
from tui.core.session import Session


class Pane(Widget):
    """Shows one kind of detail of a session. It takes the session's turns from `shown`."""

    DEFAULT_CSS = "Pane { height: 1fr; }"

    def __init__(self, session: Session, shown: FullView) -> None:
        super().__init__()
        self.session = session
        self.shown = shown

    @property
    def wanted_rows(self) -> int:
        """The rows that it asks for beneath the chat, where it usually gets about half."""
        return 0

    def sync(self) -> None:
        """Catch up with the session. It is called up to 30 times a second while the pane shows."""
        raise NotImplementedError

    def take_focus(self) -> None:
        raise NotImplementedError
