"""Gives one side the tool answers that the other got."""

from models.entries import ToolExchange
from models.events import ServerTool
from models.inputs import Answer, ToolCall
from tui.checks.behaviour import Behaviour
from tui.checks.varying import Varying
from tui.compare.differences import changed_fields
from tui.core.pending_call import PendingCall
from tui.core.prepared_answers import PreparedAnswers
from tui.core.session import Session


class RecordedAnswers(PreparedAnswers):
    """Answers calls as a source did in one turn, in order. The last answer that fits is reused."""

    def __init__(self, source: Behaviour, others: PreparedAnswers) -> None:
        super().__init__({})
        self._others = others
        self._varying = Varying(source)
        self._recorded: list[Answer] = []
        for entry in source.entries:
            if isinstance(entry, ToolExchange) and entry.answer:
                self._recorded.append(Answer(entry.call, entry.answer.response))
            elif isinstance(entry, ServerTool) and isinstance(entry.response, dict):
                # A log does not always say which of its tools were the client's.
                self._recorded.append(Answer(ToolCall(entry.name, entry.args), entry.response))

    def has(self, call: ToolCall) -> bool:
        return bool(self._fitting(call)) or self._others.has(call)

    def take(self, call: ToolCall) -> Answer:
        if not (fitting := self._fitting(call)):
            return self._others.take(call)
        if len(fitting) > 1:
            self._recorded.remove(fitting[0])
        return Answer(call, fitting[0].response)

    def _fitting(self, call: ToolCall) -> list[Answer]:
        """Return the answers to the same call, or else to one that differs only in wording."""
        named = [answer for answer in self._recorded if answer.call.name == call.name]
        sides = self._varying, self._varying  # the new session gets the source's inputs
        return [answer for answer in named if answer.call.args == call.args] or [
            each for each in named if not any(changed_fields(each.call.args, call.args, sides))
        ]


class TypedAnswers:
    """The answers that a person gave in one turn, each kept for the other side's same call."""

    def __init__(self) -> None:
        self._kept: list[tuple[Session, Answer]] = []
        self._seen: set[PendingCall] = set()

    def share(self, session: Session) -> None:
        """Keep what a person has sent on this side, and answer its calls from the other's."""
        for pending in list(session.tools.pending):
            if pending in self._seen or pending.exchange.command_started:
                continue  # a command's output belongs to its own profile
            if pending.state == "sent" and pending.by_user and pending.answer:
                self._seen.add(pending)
                self._kept.append((session, pending.answer))
            elif pending.state == "open" and (answer := self._take(session, pending.call)):
                self._seen.add(pending)
                session.tools.answer(pending, Answer(pending.call, answer.response))

    def _take(self, session: Session, call: ToolCall) -> Answer | None:
        for index, (origin, answer) in enumerate(self._kept):
            is_same = (answer.call.name, answer.call.args) == (call.name, call.args)
            if origin is not session and is_same:
                return self._kept.pop(index)[1]
        return None
