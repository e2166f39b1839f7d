"""Gathers visitors' feedback from their sessions, and writes it as a table or a scenario."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec import convert

from models.entries import Turn
from models.records import Feedback, Record, latest_start
from models.tables import Column, Table
from tui.checks.behaviour import read_behaviour
from tui.checks.scenario import to_scenario
from tui.conversation.log import Log
from tui.core.session import Session
from tui.render import wording
from tui.services.translate import translator
from tui.storage.store import Store

_COLUMNS = (
    "time",
    "agent",
    "session",
    "visitor",
    "turn",
    "verdict",
    "comment",
    "question",
    "answer",
)
_LONGEST_QUOTE = 2000  # characters of a wrong answer, in a scenario


class RatedTurn(NamedTuple):
    at: float
    session: str  # its id, or "" if it is not stored
    feedback: Feedback
    turn: Turn
    log: Log
    answer: str  # as the visitor saw it

    @property
    def visitor(self) -> str:
        return latest_start(self.log.recent(0, 0)).visitor  # a resume may have added a start

    @property
    def question(self) -> str:
        return wording.said(self.turn.utterance) if self.turn.utterance else ""


def gather(
    store: Store, agent_key: str | None = None, open_sessions: Sequence[Session] = ()
) -> list[RatedTurn]:
    """Return the feedback on one agent or on all, newest first. It blocks.

    Visitors' open sessions are read too, because they may not be stored.
    """
    visited = (one for one in open_sessions if one.service and one.conversation.start.visitor)
    logs = [(session.id, session.log.recent()) for session in visited]
    stored = set(store.with_feedback(agent_key)) - {id for id, _ in logs}
    logs += [(id, store.open(id).read()) for id in stored]
    found = [rated for id, records in logs for rated in _rated_turns(id, records)]
    return sorted(found, key=lambda rated: -rated.at)


def as_table(found: Sequence[RatedTurn]) -> Table:
    def row(rated: RatedTurn) -> Iterator[object]:
        feedback = rated.feedback
        yield datetime.fromtimestamp(rated.at, UTC).isoformat(timespec="seconds")
        yield from (rated.log.conversation.start.label, rated.session, rated.visitor, feedback.turn)
        yield from (feedback.verdict, feedback.comment, rated.question, rated.answer)

    columns = tuple(Column(name, "INTEGER" if name == "turn" else "STRING") for name in _COLUMNS)
    return Table(columns, [dict(zip(_COLUMNS, row(one), strict=True)) for one in found], "feedback")


def as_scenario(rated: RatedTurn) -> str:
    """Return the session up to this turn. A wrong answer is not expected again, but judged."""
    feedback = rated.feedback
    log = Log(rated.log.recent(0, rated.turn.last), translator)
    title = f"{rated.visitor}: {' '.join(rated.question.split())[:60]}"
    if feedback.verdict != "wrong":
        return to_scenario(title, log)
    if feedback.comment:
        statement = f"The reply does not have the fault that this comment names: {feedback.comment}"
    else:
        statement = f"The reply differs in substance from: {rated.answer[:_LONGEST_QUOTE]}"
    return to_scenario(title, log, last_expects={"meaning": statement})


def _rated_turns(id: str, records: Sequence[Record]) -> Iterator[RatedTurn]:
    latest: dict[int, tuple[float, Feedback]] = {}
    for record in records:
        if record.kind == "feedback":
            feedback = convert(record.data, Feedback)
            latest[feedback.turn] = record.at, feedback
    if not latest:
        return
    log = Log(records, translator)
    for at, feedback in latest.values():
        if feedback.verdict or feedback.comment:  # otherwise it was taken back
            turn = log.conversation.turns[feedback.turn]
            yield RatedTurn(at, id, feedback, turn, log, read_behaviour([turn], {}).visible)
