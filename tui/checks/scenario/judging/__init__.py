"""Compares what an agent did in a turn with what was expected of it."""

from collections.abc import Iterator

from tui.checks.behaviour import Behaviour
from tui.checks.scenario.judging.calls import call_mismatches
from tui.checks.scenario.judging.conduct import conduct_mismatches
from tui.checks.scenario.judging.data import data_mismatches
from tui.checks.scenario.judging.mismatch import Mismatch
from tui.checks.scenario.judging.text import text_mismatches
from tui.checks.scenario.patterns import SlowPatternError
from tui.checks.scenario.shape import Expect


def mismatches(expect: Expect, behaviour: Behaviour) -> Iterator[Mismatch]:
    """Yield each way in which a turn is not as expected. Prose and `within` are not judged here."""
    for kind in (text_mismatches, call_mismatches, conduct_mismatches, data_mismatches):
        try:
            yield from kind(expect, behaviour)
        except SlowPatternError as error:
            yield Mismatch(f"a match of /{error.pattern}/", str(error))
