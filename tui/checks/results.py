"""How the cases of a suite went."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from msgspec import Struct

from models.entries import Turn
from models.values import Value
from tui.checks.behaviour import Behaviour
from tui.checks.cases import Case, Judgement, Skipped
from tui.checks.scenario.judging.mismatch import Mismatch

Verdict: TypeAlias = Literal["passed", "unjudged", "flaky", "failed", "unanswered", "error"]


class Fault(Value, frozen=True):
    """Why an attempt did not pass."""

    kind: Literal["failed", "unanswered", "error"]
    mismatches: Sequence[Mismatch]
    turn: int = 0  # its number, or 0 for the conversation as a whole


class SeenReply(Value, frozen=True):
    """What the user got in one turn."""

    text: str
    sql: Sequence[str]
    heard: str  # the user's speech, as the agent recognised it


class Attempt(Value, frozen=True):
    """One time through a case, in a session of its own."""

    fault: Fault | None
    replies: Sequence[SeenReply]  # one for each turn that was sent
    judgements: Sequence[Judgement]
    seconds: float
    session_id: str  # empty if it was not stored
    # These hold whole tables, so they are kept only for the report page.
    behaviours: Sequence[Behaviour]
    transcript: Sequence[Turn]


class Result(Value, frozen=True):
    """All the attempts at one case."""

    case: Case
    attempts: Sequence[Attempt]
    min_pass: float

    @property
    def passes(self) -> int:
        return sum(not attempt.fault for attempt in self.attempts)

    @property
    def accepted(self) -> bool:
        """Whether enough of the attempts passed."""
        return self.passes > 0 and self.passes / len(self.attempts) >= self.min_pass

    @property
    def shown(self) -> Attempt:
        """The attempt that explains the verdict best."""
        for kind in ("failed", "error", "unanswered"):
            for attempt in self.attempts:
                if attempt.fault and attempt.fault.kind == kind:
                    return attempt
        return self.attempts[0]

    @property
    def unjudged(self) -> list[Judgement]:
        judgements = (each for attempt in self.attempts for each in attempt.judgements)
        return list({each.expectation: each for each in judgements if each.met is None}.values())

    @property
    def verdict(self) -> Verdict:
        if fault := self.shown.fault:
            return "flaky" if self.passes else fault.kind
        return "unjudged" if self.unjudged else "passed"

    @property
    def seconds(self) -> float:
        return sum(attempt.seconds for attempt in self.attempts)


class Run(Struct):
    """A suite's results so far. It can be reported at any moment, as when a signal stops it."""

    target: str
    started_at: float
    seconds: float = 0
    results: list[Result] = []  # in the order of the files
    skipped: list[Skipped] = []
    problem: str = "The run was stopped before its end."  # empty once every case has finished
    session_id: str = ""  # of its entry in the session list

    @property
    def exit_code(self) -> int:
        """The code for a run that came to its end."""
        refused = [result for result in self.results if not result.accepted]
        if kinds := {each.fault.kind for r in refused for each in r.attempts if each.fault}:
            return 3 if kinds == {"unanswered"} else 1
        return 4 if self.skipped or any(result.unjudged for result in self.results) else 0
