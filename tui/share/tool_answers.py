"""Answers a visitor's tool calls when they need no person, or when there is no screen."""

import asyncio

from models.errors import UnansweredError
from models.inputs import Answer
from tui.core import changes
from tui.core.answering import AUTOMATIC_ROUNDS
from tui.core.session import Session

UNAVAILABLE = "This tool is not available."  # the reason stays private, as the agent may repeat it


class ToolAnswers:
    """Tells each widget that it was shown. With `declines`, gives every other call an error."""

    def __init__(self, session: Session, declines: bool) -> None:
        self._session, self._declines = session, declines
        self._turn = self._rounds = 0
        session.subscribe(self._on_change)

    @property
    def gave_up(self) -> bool:
        """Whether calls wait that nobody will answer, because the agent never stops making them."""
        return self._declines and self._is_endless and bool(self._session.tools.unanswered)

    @property
    def _is_endless(self) -> bool:
        session = self._session
        too_many = (
            self._turn == session.conversation.turn.number and self._rounds >= AUTOMATIC_ROUNDS
        )
        return too_many or any(
            isinstance(one.error, UnansweredError) for one in session.tools.pending
        )

    def _on_change(self, _: changes.Change) -> None:
        if self._session.conversation.pending:
            asyncio.get_running_loop().call_soon(self._answer)  # the session is still mid-step

    def _answer(self) -> None:
        session, turn = self._session, self._session.conversation.turn
        waiting = session.tools.unanswered
        if session.closed or turn.state != "waiting" or not waiting or self._is_endless:
            return
        if any(one.state == "running" for one in waiting):
            return
        if self._declines or all(one.call.usual_result for one in waiting):
            self._rounds = self._rounds + 1 if self._turn == turn.number else 1
            self._turn = turn.number
            for pending in waiting:
                if result := pending.call.usual_result:
                    session.tools.answer(pending, Answer.result(pending.call, result))
            session.tools.decline(UNAVAILABLE)
