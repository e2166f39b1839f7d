"""Compares what an agent did in a turn with what was expected of it."""

from collections.abc import Iterator
from typing import Literal

from models.values import Value
from tui.checks.behaviour import Behaviour
from tui.checks.scenario.judging.calls import (
    argument,
    call_mismatches,
    fits,
    missing_calls,
    paired,
    signature,
)
from tui.checks.scenario.judging.conduct import conduct_mismatches
from tui.checks.scenario.judging.data import data_mismatches
from tui.checks.scenario.judging.mismatch import Mismatch
from tui.checks.scenario.judging.text import text_mismatches
from tui.checks.scenario.patterns import SlowPatternError
from tui.checks.scenario.shape import Expect

__all__ = ["Claim", "Mismatch", "claims", "fits", "mismatches", "missing_calls", "signature"]


class Claim(Value, frozen=True):
    """An expectation in prose, which only a judge can decide."""

    kind: Literal["statement", "reply", "argument"]
    expectation: str
    actual: str


def mismatches(expect: Expect, behaviour: Behaviour) -> Iterator[Mismatch]:
    """Yield each way in which a turn is not as expected. Prose and `within` are not judged here."""
    for kind in (text_mismatches, call_mismatches, conduct_mismatches, data_mismatches):
        try:
            yield from kind(expect, behaviour)
        except SlowPatternError as error:
            yield Mismatch(f"a match of /{error.pattern}/", str(error))


def claims(expect: Expect, behaviour: Behaviour) -> list[Claim]:
    """Return what is left for a judge, of a turn that has no mismatch."""
    found = [Claim("statement", text, behaviour.visible) for text in expect.meaning.items]
    found += [Claim("reply", text, behaviour.visible) for text in expect.reply.items]
    wanted = expect.calls or []
    if any(each.meaning for each in wanted):
        for index, call in paired(wanted, behaviour.calls).items():
            for name, text in wanted[index].meaning.items():
                found.append(Claim("argument", text, argument(call.args, name) or ""))
    return found
