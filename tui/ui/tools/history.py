"""The session's earlier calls, which the pane shows while none waits."""

from itertools import islice

from tui.core.answer_history import exchanges
from tui.core.session import Session
from tui.render.json_tree import json_lines
from tui.render.lines import (
    BOLD,
    ERROR,
    FAINT,
    MUTED,
    PLAIN,
    SUCCESS,
    WARNING,
    Line,
    clean,
    indent,
    spread,
)
from tui.render.wording import call_state
from tui.render.wrap import wrap
from tui.ui.tools.call_lines import tool_name
from tui.ui.widgets.lines_view import LinesView

MOST_CALLS = 20
MOST_LINES = 12  # of one call's arguments, or of its answer

_STYLES = {"answered": SUCCESS, "error": ERROR, "waiting": WARNING}
_EMPTY = (
    "When the agent calls a tool that runs on your side, the call waits here and you play "
    "the tool: give it a result or an error."
)


class History(LinesView):
    def __init__(self, session: Session) -> None:
        super().__init__(self._lines)
        self._session = session
        self._drawn_for: object = None

    def sync(self) -> None:
        """Redraw if the calls have changed. That is slow, so it is not done for a streamed word."""
        session = self._session
        conversation = session.conversation
        entries = conversation.turn.entries if conversation.turns else []
        state = (len(conversation.turns), len(entries), len(conversation.pending), session.busy)
        if state != self._drawn_for:
            self._drawn_for = state
            self.redraw()

    def _lines(self, width: int) -> list[Line]:
        lines: list[Line] = []
        unsent = {kept.tool: kept.answer for kept in self._session.outbox.answers if not kept.sent}
        for exchange in islice(exchanges(self._session), MOST_CALLS):
            call, answer, state = exchange.call, exchange.answer, call_state(exchange)
            lines += [
                spread([(tool_name(call), BOLD)], [(state, _STYLES.get(state, FAINT))], width)
            ]
            lines += indent(json_lines(call.args, width - 2, MOST_LINES)) if call.args else []
            if answer:
                reply = json_lines(answer.response, width - 2, MOST_LINES)
                lines += indent(reply, "▏ ", ERROR if answer.failed else SUCCESS)
            elif kept := unsent.pop(call.name, None):
                label = "Kept for this tool's next call:\n", MUTED
                words = wrap([label, (clean(kept.text[:2000]), PLAIN)], width - 2)
                lines += indent(words[:MOST_LINES])
            lines.append([])
        return lines[:-1] or [[("No call waits.", BOLD)], [], *wrap([(_EMPTY, MUTED)], width)]
