"""Runs a scenario's turns in a session, and says how each went."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Literal, TypeAlias

from models.errors import CallboardError, UnansweredError
from models.events import Failed, Stopped
from models.inputs import Answer, Input, ToolCall
from models.values import Value
from tui.checks.behaviour import read_behaviour
from tui.checks.scenario.judging import (
    Mismatch,
    fits,
    mismatches,
    missing_calls,
    signature,
)
from tui.checks.scenario.reading import PlannedTurn
from tui.checks.scenario.shape import ToolAnswer
from tui.config import Tool
from tui.core.prepared_answers import PreparedAnswers
from tui.core.session import Session

Take: TypeAlias = Callable[[Sequence[Input] | Path, PreparedAnswers], Awaitable[None]]


class Fault(Value, frozen=True):
    """Why a turn did not pass."""

    kind: Literal["failed", "unanswered", "error"]
    mismatches: list[Mismatch]


class _ScenarioAnswers(PreparedAnswers):
    """Each answer is used once, in order, and then the last that fits is used again."""

    def __init__(self, tools: dict[str, Tool], answers: list[ToolAnswer]) -> None:
        super().__init__(tools)
        self._answers = answers
        self._unused = list(answers)

    def has(self, call: ToolCall) -> bool:
        return any(fits(answer, call) for answer in self._answers) or super().has(call)

    def take(self, call: ToolCall) -> Answer:
        for index, answer in enumerate(self._unused):
            if fits(answer, call):
                return self._unused.pop(index).to(call)
        for answer in reversed(self._answers):
            if fits(answer, call):
                return answer.to(call)
        return super().take(call)


async def check_turn(
    session: Session, take: Take, turn: PlannedTurn, allowance: float
) -> Fault | None:
    """`allowance` is the time that is not the agent's, such as that of speaking to it."""
    conversation, expect = session.conversation, turn.step.expect
    if ended := conversation.ended:
        actual = f"the agent had ended the session: {ended.reason or 'no reason given'}"
        return Fault("failed", [Mismatch("a session that takes this turn", actual)])
    first, earlier = len(conversation.turns) - 1, list(conversation.turn.entries)
    answers = _ScenarioAnswers(session.profile.tools, turn.step.answer)
    inputs = [item for _, item in turn.inputs]
    for item in inputs if turn.wav else ():
        session.stage(item)
    problem: Exception | None = None
    try:
        limit = turn.within and turn.within + allowance
        await _in_time(session, take(turn.wav or inputs, answers), limit)
    except (TimeoutError, CallboardError) as error:
        problem = error
    conduct = read_behaviour(conversation.turns[first:], conversation.variables, earlier)
    entries = conduct.entries
    unknown = [call for call in conduct.unanswered if not session.tools.is_automatic(call)]
    if isinstance(problem, TimeoutError):
        actual = "it was still running"
        if conduct.text:
            actual += f", having said:\n{conduct.text}"
        return Fault("failed", [Mismatch(f"a turn that is over within {turn.within:g} s", actual)])
    if isinstance(problem, UnansweredError) and not (unknown and expect.unanswered):
        calls = "\n".join(signature(call.name, call.args) for call in unknown)
        left = Mismatch("only calls that a [[turn.answer]] answers", calls or str(problem))
        missing = list(missing_calls(expect.calls, conduct))
        return Fault("failed" if missing else "unanswered", [*missing, left])
    causes = [str(entry.failure) for entry in entries if isinstance(entry, Failed)]
    causes += ["The call ended during it." for entry in entries if isinstance(entry, Stopped)]
    if problem and not isinstance(problem, UnansweredError):
        causes.append(str(problem))
    if causes:
        return Fault("error", [Mismatch("a turn that finishes", causes[0])])
    found = list(mismatches(expect, conduct))
    return Fault("failed", found) if found else None


async def _in_time(session: Session, turn: Awaitable[None], seconds: float | None) -> None:
    """Raises TimeoutError. The clock stands still during a wait for quota."""
    counted = None

    def extend(_: object) -> None:
        nonlocal counted
        deadline = timeout.when()
        if deadline and session.resend_at not in (None, counted) and not timeout.expired():
            counted = session.resend_at or 0
            timeout.reschedule(deadline + counted - time.time())

    async with asyncio.timeout(seconds) as timeout:
        unsubscribe = session.subscribe(extend)
        try:
            await turn
        finally:
            unsubscribe()
