"""The answers that a user has given an agent's tools before, to be offered again."""

from collections.abc import Iterator

from models.entries import ToolExchange
from models.outbox import AnswerText, KeptAnswer
from tui.answer_json import text_of
from tui.core.session import Session
from tui.storage.saved_answers import NamedAnswers


def named_answers(session: Session) -> NamedAnswers:
    return NamedAnswers(session.agent_key)


def exchanges(session: Session) -> Iterator[ToolExchange]:
    """Yield the session's tool calls, newest first."""
    for turn in reversed(session.conversation.turns):
        yield from (entry for entry in reversed(turn.entries) if isinstance(entry, ToolExchange))


def kept_answers(session: Session, tool: str) -> tuple[AnswerText | None, AnswerText | None]:
    """Return the tool's latest unsent and sent answers, from this session or the agent's others."""
    store = session.store
    unsent, sent = store.kept_answers(session.agent_key, tool) if store else (None, None)
    for kept in _own_answers(session, tool):
        unsent, sent = (None, kept.answer) if kept.sent else (kept.answer, sent)
    return unsent, sent


def last_answer(session: Session, tool: str) -> AnswerText | None:
    """Return what was last written for a tool. Raises CallboardError if a file is damaged."""
    if own := _own_answers(session, tool):
        return own[-1].answer
    for exchange in exchanges(session):
        if exchange.answer and exchange.call.name == tool:
            return text_of(exchange.answer)
    unsent, sent = kept_answers(session, tool)
    return unsent or sent or named_answers(session).earlier(tool)


def _own_answers(session: Session, tool: str) -> list[KeptAnswer]:
    """Return this session's answers to a tool, less those that are still being written."""
    waiting = {pending.key for pending in session.tools.unanswered}
    return [
        kept
        for kept in session.outbox.answers
        if kept.tool == tool and (kept.sent or kept.call_key not in waiting)
    ]
