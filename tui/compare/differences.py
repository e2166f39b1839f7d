"""What differs between two agents' behaviour in one turn."""

import re
from collections import Counter
from collections.abc import Iterator
from operator import ne
from typing import Literal, NamedTuple, TypeAlias

from models.values import Json, JsonObject, Value, to_json
from tui.checks.behaviour import Behaviour, MadeCall
from tui.checks.key_words import PROPER_NAME, replaced_details
from tui.checks.varying import Varying
from tui.checks.words import fold
from tui.compare.headlines import compare_headlines
from tui.compare.rows import RowChanges, row_changes
from tui.conversation.outcome import Outcome
from tui.render.wording import count, signature

Kind: TypeAlias = Literal[
    "turn",
    "tools",
    "order",
    "arguments",
    "path",
    "variables",
    "widgets",
    "ending",
    "headline",
    "rows",
]

Sides: TypeAlias = tuple[Varying, Varying]

_ABSENT = object()
_DIGITS = re.compile(r"\d+")


class Difference(Value, frozen=True):
    kind: Kind
    summary: str  # a few words
    left: str
    right: str


class TurnDifferences(NamedTuple):
    """All that differs in one turn. A side is None if it has no such turn."""

    left: Behaviour | None
    right: Behaviour | None
    found: list[Difference]
    rows: RowChanges | None = None
    outcome: Outcome = Outcome()  # the worse of the two sides'
    is_compared: bool = True  # False if a side did not finish
    has_same_headline: bool = False
    reworded: tuple[str, ...] = ()  # the parts with other words, whose meaning nothing checked

    @property
    def verdict(self) -> Literal["same", "different", "not compared"]:
        return "different" if self.found else "same" if self.is_compared else "not compared"

    @property
    def summary(self) -> str:
        """The verdict in one line, which also says what was let pass."""
        if not self.is_compared:
            return f"Not compared. {self.outcome.reason}"
        if self.found:
            line = f"Differs: {'; '.join(dict.fromkeys(each.summary for each in self.found))}"
        else:
            line = "Same behaviour and headline" if self.has_same_headline else "Same behaviour"
            if self.rows and self.rows.matter:
                line += f". The results hold other rows beside the answer: {self.rows.summary}"
            elif self.rows and self.rows.summary:
                line += f". The lists differ only in ties or length: {self.rows.summary}"
            elif self.rows and self.rows.has_unpaired_columns:
                line += ", in the columns that both have"
            if self.reworded:
                line += f". Reworded, and not checked for meaning: {', '.join(self.reworded)}"
        return f"{line}. {self.outcome.reason}" if self.outcome.reason else line


def differences(left: Behaviour, right: Behaviour, is_data_agent: bool) -> TurnDifferences:
    """Compare two finished turns."""
    sides = Varying(left), Varying(right)
    found = [*_of_calls(left.calls, right.calls, sides), *_of_conduct(left, right, sides)]
    if not is_data_agent:  # its follow-up questions and payloads are wording
        found += _of_widgets(left, right, sides)
    has_same_headline = has_same_answer = False
    if left.text != right.text:
        read = (left, right) if is_data_agent else map(Varying.with_masked_replies, sides)
        headlines = compare_headlines(*read)
        has_same_headline = bool(headlines.left or headlines.right) and not headlines.differ
        has_same_answer = has_same_headline and headlines.are_whole_answer
        if headlines.differ:
            shown = headlines.left or "none", headlines.right or "none"
            found.append(Difference("headline", f"the headline, {' against '.join(shown)}", *shown))
    old, new = left.table, right.table
    rows = row_changes(old, new) if old and new and old.rows != new.rows else None
    # One side may give a total, a count or a row alone, and the other a list that holds it.
    is_other_shape = has_same_answer and old and new and 1 in (len(old.rows), len(new.rows))
    if bool(old) != bool(new) or (rows and rows.matter and not is_other_shape):
        sizes = (count(len(table.rows), "row") if table else "no result" for table in (old, new))
        found.append(Difference("rows", rows.summary if rows else "only one has a result", *sizes))
    arguments = [call.args for call in right.calls]
    has_other_words = {
        "the reply": left.replies != right.replies and not has_same_headline,
        "arguments": any(call.args not in arguments for call in left.calls),
        "variables": ne(*variables_set(left, right)),
        "widgets": left.widgets != right.widgets and not is_data_agent,
        "the ending": left.ended != right.ended,
    }
    reworded = tuple(part for part, applies in has_other_words.items() if applies)
    return TurnDifferences(
        left, right, found, rows, has_same_headline=has_same_headline, reworded=reworded
    )


def variables_set(left: Behaviour, right: Behaviour) -> list[JsonObject]:
    """Return each side's values of the variables that either agent set in this turn."""
    names, sides = left.set_variables | right.set_variables, (left.variables, right.variables)
    return [{name: values[name] for name in names if name in values} for values in sides]


def calls_text(calls: list[MadeCall]) -> str:
    return "\n".join(signature(call.name, call.args) for call in calls) or "no call"


def changed_fields(
    left: Json, right: Json, sides: Sides, path: tuple[str | int, ...] = ()
) -> Iterator[tuple[str, Json, Json]]:
    """Yield each innermost value that differs in more than wording, with its dotted path."""
    if isinstance(left, dict) and isinstance(right, dict):
        for key in left | right:
            old, new = left.get(key, _ABSENT), right.get(key, _ABSENT)
            yield from changed_fields(old, new, sides, (*path, key))
    elif isinstance(left, list) and isinstance(right, list) and len(left) == len(right):
        for index, (old, new) in enumerate(zip(left, right, strict=True)):
            yield from changed_fields(old, new, sides, (*path, index))
    elif left != right or isinstance(left, bool) != isinstance(right, bool):
        name = next((key for key in reversed(path) if isinstance(key, str)), "")
        if not _is_rewording(name, left, right, sides):
            yield ".".join(map(str, path)), left, right


def _is_rewording(name: str, left: Json, right: Json, sides: Sides) -> bool:
    """Return whether two values differ only in what was made anew, or are prose of like details."""
    if {type(left), type(right)} not in ({str}, {int}, {float}):
        return False
    old, new = sides[0].masked(str(left)), sides[1].masked(str(right))
    if old == new or not all(map(Varying.is_prose, sides, (name, name), (str(left), str(right)))):
        return old == new
    # Some languages give every noun a capital, so a name counts only if the agent was given it.
    names = replaced_details(old, new, [PROPER_NAME])
    return not (
        set(_DIGITS.findall(old)) != set(_DIGITS.findall(new))
        or any(replaced_details(old, new))
        or any(all(map(Varying.is_given, sides, pair)) for pair in names)
    )


def _of_fields(
    kind: Kind, label: str, left: Json, right: Json, sides: Sides
) -> Iterator[Difference]:
    """Yield a difference for each changed field. Its summary is the label and the field's path."""
    for path, *values in changed_fields(left, right, sides):
        shown = ("not there" if value is _ABSENT else to_json(value) for value in values)
        yield Difference(kind, label + path, *shown)


def _of_calls(left: list[MadeCall], right: list[MadeCall], sides: Sides) -> Iterator[Difference]:
    names = [call.name for call in left], [call.name for call in right]
    listed = calls_text(left), calls_text(right)
    unshared = (Counter(names[0]) - Counter(names[1])) + (Counter(names[1]) - Counter(names[0]))
    if unshared:
        yield Difference("tools", f"calls of {', '.join(unshared)}", *listed)
        return
    if names[0] != names[1]:
        yield Difference("order", "the order of calls", *listed)
    for name in dict.fromkeys(names[0]):
        for first, second in zip(_arguments(left, name), _arguments(right, name), strict=True):
            yield from _of_fields("arguments", f"the arguments of {name}: ", first, second, sides)


def _arguments(calls: list[MadeCall], name: str) -> list[JsonObject]:
    """Return the arguments of a tool's calls. Those that came together have no order."""
    own = [(index, call) for index, call in enumerate(calls) if call.name == name]
    own.sort(key=lambda each: (each[1].asked_at or each[0], to_json(sorted(each[1].args.items()))))
    return [call.args for _, call in own]


def _of_conduct(left: Behaviour, right: Behaviour, sides: Sides) -> Iterator[Difference]:
    if list(map(fold, left.path)) != list(map(fold, right.path)):
        paths = (" → ".join(side.path) or "no transfer" for side in (left, right))
        yield Difference("path", "the path of agents", *paths)
    old, new = variables_set(left, right)
    yield from _of_fields("variables", "the variable ", old, new, sides)
    if left.ended and right.ended:
        old, new = ({"reason": end.reason} | end.metadata for end in (left.ended, right.ended))
        yield from _of_fields("ending", "the ending's ", old, new, sides)
    elif left.ended or right.ended:
        states = (
            f"it ends: {side.ended.reason or 'no reason given'}" if side.ended else "it goes on"
            for side in (left, right)
        )
        yield Difference("ending", "the ending", *states)


def _of_widgets(left: Behaviour, right: Behaviour, sides: Sides) -> Iterator[Difference]:
    if len(left.widgets) == len(right.widgets):
        for first, second in zip(left.widgets, right.widgets, strict=True):
            yield from _of_fields("widgets", "a widget's ", first, second, sides)
    else:
        shown = ("\n".join(map(to_json, side.widgets)) or "none" for side in (left, right))
        yield Difference("widgets", "the widgets", *shown)
    if bool(left.choices) != bool(right.choices):
        labels = (", ".join(c["label"] for c in side.choices) or "none" for side in (left, right))
        yield Difference("widgets", "the choices", *labels)
