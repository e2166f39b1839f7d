"""Pairs the turns of two sides, and compares each pair."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest

from models.entries import Turn
from models.errors import InputError
from models.inputs import SetVariables
from tui.compare.answers import TypedAnswers
from tui.compare.differences import Difference, TurnDifferences, differences
from tui.compare.sides import Side, message_of
from tui.conversation.outcome import Outcome, outcome_of, worst
from tui.core.outbox import Message
from tui.render.wording import describe


class TurnPair:
    """One input, with each side's turn for it."""

    def __init__(self, number: int, message: Message, turns: Sequence[Turn | None]) -> None:
        self.number = number
        self.message = message
        self.turns = list(turns)
        self.differences: TurnDifferences | None = None  # until both sides are through with it
        self.typed_answers = TypedAnswers()

    @property
    def question(self) -> str:
        return _question(self.message)


def pairs_of_sources(left: Side, right: Side) -> Iterator[TurnPair]:
    """Yield the pairs that are known at the start. A live side has no turn in them yet."""
    for side in (left, right):
        if not (side.is_live or side.turns):
            raise InputError(f"{side.name} has no turn to compare.")
    if left.is_live == right.is_live:
        paired = list(_aligned(left.turns, right.turns))
    else:
        source = right if left.is_live else left
        if not (asked := [turn for turn in source.turns if message_of(turn)]):
            raise InputError(f"{source.name} does not hold what was asked, so it cannot run again.")
        paired = [(turn, None) if source is left else (None, turn) for turn in asked]
    for number, turns in enumerate(paired, 1):
        messages = (message_of(turn) for turn in turns if turn)
        yield TurnPair(number, next(filter(None, messages), ()), turns)


def compared(pair: TurnPair, sides: Sequence[Side]) -> TurnDifferences:
    """Compare a pair's turns. It can take long, so call it in a thread."""
    taken = list(zip(sides, pair.turns, strict=True))
    left, right = (side.behaviour(turn) if turn else None for side, turn in taken)
    outcomes = [_outcome(side, turn) for side, turn in taken]
    if any(map(_is_unfinished, pair.turns, outcomes)):
        return TurnDifferences(left, right, [], outcome=worst(outcomes), is_compared=False)
    if left and right:
        is_data_agent = all(side.session.capabilities.data_results for side in sides)
        return differences(left, right, is_data_agent)._replace(outcome=worst(outcomes))
    if not (left or right):
        outcome = Outcome("partial", "Both sessions had ended.")
        return TurnDifferences(None, None, [], outcome=outcome, is_compared=False)
    states = ("taken" if turn else "not taken" for turn in pair.turns)
    lone = Difference("turn", f"only {sides[0 if left else 1].label} has this turn", *states)
    return TurnDifferences(left, right, [lone])


def _outcome(side: Side, turn: Turn | None) -> Outcome:
    if turn and turn.state == "waiting" and not side.is_live:
        return Outcome()  # the recording is whole, and ends with the call
    if turn:
        outcome = outcome_of([turn])
        return Outcome(outcome.state, outcome.reason and f"{side.label}: {outcome.reason}")
    if side.is_cut or (side.is_live and not side.session.conversation.ended):
        return Outcome("partial", f"{side.label} did not get this far.")
    return Outcome()


def _is_unfinished(turn: Turn | None, outcome: Outcome) -> bool:
    """An agent that finishes with a poor answer, such as a failed query, can still be compared."""
    return outcome.state != "whole" and not (turn and turn.state == "done")


def _question(message: Message) -> str:
    others = [item for item in message if not isinstance(item, SetVariables)]
    return ", ".join(map(describe, others or message))


def _aligned(left: list[Turn], right: list[Turn]) -> Iterator[tuple[Turn | None, Turn | None]]:
    """Pair the turns that have the same question, and those between them in order."""
    first, second = ([_question(message_of(turn)) for turn in turns] for turns in (left, right))
    matcher = SequenceMatcher(None, first, second, autojunk=False)
    for _, left_start, left_end, right_start, right_end in matcher.get_opcodes():
        yield from zip_longest(left[left_start:left_end], right[right_start:right_end])
