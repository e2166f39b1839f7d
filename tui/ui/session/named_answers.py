"""Offers a waiting tool call's named answers by number, so that sending one takes one key."""

from contextlib import suppress

from models.errors import CallboardError, InputError
from models.outbox import AnswerText
from tui.answer_json import answer_of, text_of
from tui.core.answer_history import named_answers
from tui.core.pending_call import PendingCall
from tui.core.prepared_answers import named_answer
from tui.core.session import Session

MOST_OFFERS = 9


class NamedOffers:
    """The named answers of the first tool call that waits for the user."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._read_for: PendingCall | None = None
        self._answers: dict[str, AnswerText] = {}

    def names(self) -> list[str]:
        pending = next(iter(self._session.tools.open_calls), None)
        if pending is not self._read_for:  # it reads a file, so not on every frame
            self._read_for, self._answers = pending, self._read(pending) if pending else {}
        return list(self._answers)[:MOST_OFFERS]

    def send(self, number: int) -> None:
        names = self.names()
        if not (self._read_for and 0 < number <= len(names)):
            raise InputError(f"There is no answer {number}.")
        answer = answer_of(self._read_for.call, self._answers[names[number - 1]])
        self._session.tools.answer(self._read_for, answer)

    def _read(self, pending: PendingCall) -> dict[str, AnswerText]:
        call, tool = pending.call, self._session.tools.tool(pending.call)
        answers = {name: text_of(named_answer(tool, name, call)) for name in tool.answers}
        with suppress(CallboardError):  # the Tools pane's menu reports a damaged file
            return answers | named_answers(self._session).read(call.name)
        return answers
