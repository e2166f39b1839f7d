"""The session's earlier calls, which the pane shows while none waits."""

from tui.core.answer_history import exchanges
from tui.core.session import Session
from tui.render.lines import Line
from tui.ui.tools import call_lines
from tui.ui.widgets.lines_view import LinesView


class History(LinesView):
    def __init__(self, session: Session) -> None:
        super().__init__(self._lines)
        self._session = session
        self._drawn_for: object = None

    def sync(self) -> None:
        """Redraw if the calls have changed. It can be long, so a streamed word does not."""
        session = self._session
        conversation = session.conversation
        entries = conversation.turn.entries if conversation.turns else []
        state = (len(conversation.turns), len(entries), len(conversation.pending), session.busy)
        if state != self._drawn_for:
            self._drawn_for = state
            self.redraw()

    def _lines(self, width: int) -> list[Line]:
        return call_lines.history(exchanges(self._session), self._session.outbox.answers, width)
