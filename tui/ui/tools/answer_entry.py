"""The answer to one tool call while it is being written."""

from collections.abc import Callable

from models.description import AgentTool
from models.errors import InputError
from models.inputs import Answer
from models.outbox import AnswerText
from tui.answer_json import answer_of
from tui.core.pending_call import CallState, PendingCall
from tui.ui.tools.form import UNSET
from tui.ui.tools.value_entry import ValueEntry


class AnswerEntry(ValueEntry):
    def __init__(self, pending: PendingCall, edited: Callable[[AnswerText], None]) -> None:
        """`edited` is given the text whenever the user has changed it."""
        super().__init__("The result, as JSON")
        self.pending = pending
        self.call = pending.call
        self.info = AgentTool(pending.call.name)
        self._edited = edited
        self._proposal: AnswerText | None = None
        self._times_opened = 0

    @property
    def state(self) -> CallState:
        return self.pending.state

    @property
    def typed(self) -> bool:
        return self.pending.by_user

    def follow(self) -> bool:
        """Take in the call's schema and any proposed answer. Return whether it has just opened."""
        pending = self.pending
        if pending.proposal and pending.proposal is not self._proposal:
            self._proposal = pending.proposal
            self.fill(pending.proposal)
        if pending.info != self.info:
            self.info = pending.info
            self.use_schema(pending.info.output_schema)
        opened = pending.times_opened != self._times_opened
        if opened or pending.state == "running":
            self._times_opened, self.note = pending.times_opened, pending.note
        return opened and pending.state == "open"

    def touch(self) -> None:
        super().touch()
        self._edited(self.written)

    def answer(self) -> Answer:
        """Return the answer. Raises InputError, which points at any fault in the JSON."""
        if self.failing:
            if not self.error.strip():
                raise InputError("Say what went wrong.")
            return answer_of(self.call, AnswerText(self.error, error=True))
        if (value := self.value()) is UNSET:
            raise InputError("Type a result first. {} is an empty one.")
        return Answer.result(self.call, value)
