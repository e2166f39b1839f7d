"""Gathers visitors' feedback from their sessions, and writes it as a table or a scenario."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple

from msgspec import convert

from models.entries import Turn
from models.records import Feedback, Record, latest_start
from models.tables import Column, Table
from tui.checks.behaviour import read_behaviour
from tui.checks.scenario import to_scenario
from tui.conversation.log import Log
from tui.core.session import Session
from tui.files import file_name, write_private
from tui.render import wording
from tui.services.translate import translator
from tui.storage.store import Store

_COLUMNS = "time agent session visitor turn verdict comment question answer"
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

    names = _COLUMNS.split()
    columns = tuple(Column(name, "INTEGER" if name == "turn" else "STRING") for name in names)
    return Table(columns, [dict(zip(names, row(one), strict=True)) for one in found], "feedback")


def save_scenario(rated: RatedTurn) -> Path:
    """Write a turn's scenario in the current folder, over no other file, and return its path."""
    content = _scenario(rated).encode(errors="replace")
    # The prefix keeps a visitor from choosing a name that a program reads, such as ruff.toml.
    stem = file_name(f"feedback {rated.question}", "")
    paths = (Path(f"{stem}_{number}.toml" if number > 1 else f"{stem}.toml") for number in count(1))
    path = next(one for one in paths if not one.exists() or _holds(one, content))
    write_private(path, content)
    return path


def _holds(path: Path, content: bytes) -> bool:
    try:
        return path.read_bytes() == content
    except OSError:
        return False


def _scenario(rated: RatedTurn) -> str:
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
