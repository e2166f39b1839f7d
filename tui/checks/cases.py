"""The cases of a suite, whichever format they were written in."""

from collections.abc import Sequence
from pathlib import Path

from models.values import Value
from tui.checks.scenario.reading import Plan


class Judgement(Value, frozen=True):
    """What became of an expectation that is written in prose."""

    expectation: str
    met: bool | None  # None if it was not judged
    reason: str


class Case(Value, frozen=True):
    plan: Plan
    unjudged: Sequence[Judgement] = ()  # what its file expects, and nothing here can check
    mocked: Sequence[str] = ()  # tools that must not really run
    speech_seconds: dict[Path | None, float] = {}  # the length of each WAV file

    @property
    def tags(self) -> Sequence[str]:
        return self.plan.scenario.tags.items


class Skipped(Value, frozen=True):
    """A test that cannot be run."""

    path: Path
    title: str
    reason: str
    tags: Sequence[str] = ()
