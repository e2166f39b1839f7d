"""Takes one turn of a scenario, and says what was wrong with it."""

import asyncio
import time
from collections.abc import Awaitable

from models.errors import CallboardError, UnansweredError
from models.events import Failed, Stopped
from tui.checks.behaviour import Behaviour, read_behaviour
from tui.checks.results import Fault
from tui.checks.scenario.judging import mismatches
from tui.checks.scenario.judging.calls import missing_calls, signature
from tui.checks.scenario.judging.mismatch import Mismatch
from tui.checks.scenario.reading import PlannedTurn
from tui.conversation.outcome import outcome_of
from tui.core.session import Session
from tui.core.turns import Turns

WHOLE_ANSWER = "a whole answer"


async def check_turn(
    session: Session, turns: Turns, sending: Awaitable[None], turn: PlannedTurn, speaking: float
) -> tuple[Behaviour, Fault | None]:
    """Await a turn, and compare it with all that is expected of it, except prose.

    The time limit leaves out the seconds of `speaking` to the agent, and the quiet after its reply.
    """
    conversation = session.conversation
    first, earlier = len(conversation.turns) - 1, list(conversation.turn.entries)
    problem: Exception | None = None
    limit, began = turn.within and turn.within + speaking, time.monotonic()
    try:
        async with asyncio.timeout(limit and limit + turns.longest_quiet):
            await sending
    except (TimeoutError, CallboardError) as error:
        problem = error
    if limit and time.monotonic() - began - turns.quiet_for > limit:
        problem = TimeoutError()
    behaviour = read_behaviour(conversation.turns[first:], conversation.variables, earlier)
    return behaviour, _fault(session, turn, behaviour, problem)


def _fault(
    session: Session, turn: PlannedTurn, behaviour: Behaviour, problem: Exception | None
) -> Fault | None:
    expect = turn.step.expect
    if isinstance(problem, TimeoutError):
        actual = "it was still running"
        if behaviour.text:
            actual += f", having said:\n{behaviour.text}"
        return Fault("failed", [Mismatch(f"a turn that is over within {turn.within:g} s", actual)])
    unknown = [call for call in behaviour.unanswered if not session.tools.is_automatic(call)]
    if isinstance(problem, UnansweredError) and not (unknown and expect.unanswered):
        calls = "\n".join(signature(call.name, call.args) for call in unknown)
        left = Mismatch("only calls that a [[turn.answer]] answers", calls or str(problem))
        missing = list(missing_calls(expect.calls, behaviour))
        return Fault("failed" if missing else "unanswered", [*missing, left])
    entries = behaviour.entries
    causes = [str(entry.failure) for entry in entries if isinstance(entry, Failed)]
    causes += ["The call ended during it." for entry in entries if isinstance(entry, Stopped)]
    if problem and not isinstance(problem, UnansweredError):
        causes.append(str(problem))
    if causes:
        return Fault("error", [Mismatch("a turn that finishes", causes[0])])
    found = list(mismatches(expect, behaviour))
    outcome = outcome_of(behaviour.turns)
    # An agent may set variables without a word, if that is what the turn is for.
    if outcome.state == "failed" and expect and not (found or expect.variables):
        found.append(Mismatch(WHOLE_ANSWER, outcome.reason))
    return Fault("failed", found) if found else None
