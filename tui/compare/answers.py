"""Gives one side the tool answers that the other got."""

from models.entries import ToolExchange, Turn
from models.events import ServerTool
from models.inputs import Answer, ToolCall
from tui.compare.differences import changed_fields
from tui.core.pending_call import PendingCall
from tui.core.prepared_answers import PreparedAnswers
from tui.core.session import Session


def are_alike(first: ToolCall, second: ToolCall) -> bool:
    """Return whether two calls have one name, and arguments that differ only in wording."""
    return first.name == second.name and not any(changed_fields(first.args, second.args))


class RecordedAnswers(PreparedAnswers):
    """Answers calls as a source did in one turn, in order. The last answer that fits is reused."""

    def __init__(self, turn: Turn, others: PreparedAnswers) -> None:
        super().__init__({})
        self._others = others
        self._recorded: list[Answer] = []
        for entry in turn.entries:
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
        exact = [a for a in self._recorded if (a.call.name, a.call.args) == (call.name, call.args)]
        return exact or [answer for answer in self._recorded if are_alike(answer.call, call)]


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
