"""The session's earlier calls, which the pane shows while none waits."""

from tui.render.lines import Line
from tui.ui.tools import call_lines
from tui.ui.tools.pending import Pending, exchanges
from tui.ui.widgets.lines_view import LinesView


class History(LinesView):
    def __init__(self, pending: Pending) -> None:
        super().__init__(self._lines)
        self._pending = pending
        self._drawn_for: object = None

    def sync(self) -> None:
        """It can be long, so it is not drawn again for each streamed word."""
        session = self._pending.session
        conversation = session.conversation
        entries = conversation.turn.entries if conversation.turns else []
        state = (len(conversation.turns), len(entries), len(conversation.pending), session.busy)
        if state != self._drawn_for:
            self._drawn_for = state
            self.redraw()

    def _lines(self, width: int) -> list[Line]:
        return call_lines.history(exchanges(self._pending.session), self._pending.unsent, width)
