"""What differs between two agents' behaviour in one turn."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from models.values import Json, JsonObject, Value, to_json
from tui.checks.behaviour import Behaviour, MadeCall
from tui.checks.figures import Figure
from tui.checks.headline import MOST_ROWS_SEARCHED, Headline, headline_of
from tui.checks.key_words import LONGEST_PHRASE, facts_of, plain_figures_of
from tui.checks.scenario.judging.text import gives, shows
from tui.checks.scenario.proposing import FLEETING
from tui.checks.words import fold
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

_ABSENT = object()
_DIGITS = re.compile(r"\d+")


class Difference(Value, frozen=True):
    kind: Kind
    summary: str  # a few words
    left: str
    right: str


class TurnDifferences(NamedTuple):
    """A side is None if it has no such turn."""

    left: Behaviour | None
    right: Behaviour | None
    found: list[Difference]
    rows: RowChanges | None = None
    outcome: Outcome = Outcome()  # the worse of the two sides'
    is_compared: bool = True  # it is not if a side did not finish

    @property
    def verdict(self) -> Literal["same", "different", "not compared"]:
        return "different" if self.found else "same" if self.is_compared else "not compared"

    @property
    def summary(self) -> str:
        if not self.is_compared:
            return f"Not compared. {self.outcome.reason}"
        if self.found:
            line = f"Differs: {'; '.join(dict.fromkeys(each.summary for each in self.found))}"
        elif self.rows and self.rows.summary:
            line = "Same behaviour, with other rows lower down"
        else:
            reworded = self.left and self.right and self.left.text != self.right.text
            line = "Same behaviour, in other words" if reworded else "Same behaviour"
        return f"{line}. {self.outcome.reason}" if self.outcome.reason else line


def differences(left: Behaviour, right: Behaviour, is_data_agent: bool) -> TurnDifferences:
    found = [*_of_calls(left.calls, right.calls), *_of_conduct(left, right)]
    if not is_data_agent:  # its follow-up questions and payloads are wording
        found += _of_widgets(left, right)
    if left.text != right.text:
        found += _of_headline(left, right)
    old, new = left.table, right.table
    rows = row_changes(old, new) if old and new and old.rows != new.rows else None
    if bool(old) != bool(new) or (rows and rows.matter):
        sizes = (count(len(table.rows), "row") if table else "no result" for table in (old, new))
        found.append(Difference("rows", rows.summary if rows else "only one has a result", *sizes))
    return TurnDifferences(left, right, found, rows)


def changed_fields(left: Json, right: Json, path: str = "") -> Iterator[tuple[str, Json, Json]]:
    """Yield each innermost value that differs in more than wording, with its dotted path."""
    if isinstance(left, dict) and isinstance(right, dict):
        for key in left | right:
            inner = left.get(key, _ABSENT), right.get(key, _ABSENT)
            yield from changed_fields(*inner, f"{path}.{key}" if path else key)
    elif isinstance(left, list) and isinstance(right, list) and len(left) == len(right):
        for index, inner in enumerate(zip(left, right, strict=True)):
            yield from changed_fields(*inner, f"{path}.{index}" if path else str(index))
    elif isinstance(left, str) and isinstance(right, str):
        if left != right and not _is_rewording(left, right):
            yield path, left, right
    elif left != right or isinstance(left, bool) != isinstance(right, bool):
        yield path, left, right


def _is_rewording(left: str, right: str) -> bool:
    """Two sentences with the same numbers, two moments or two random ids count as the same."""
    if FLEETING.search(left) and FLEETING.search(right):
        return True
    are_prose = min(len(left.split()), len(right.split())) > LONGEST_PHRASE
    return are_prose and _DIGITS.findall(left) == _DIGITS.findall(right)


def _of_fields(kind: Kind, label: str, left: Json, right: Json) -> Iterator[Difference]:
    """The path of each field that differs follows the label."""
    for path, *values in changed_fields(left, right):
        shown = ("not there" if value is _ABSENT else to_json(value) for value in values)
        yield Difference(kind, label + path, *shown)


def _of_calls(left: list[MadeCall], right: list[MadeCall]) -> Iterator[Difference]:
    names = [call.name for call in left], [call.name for call in right]
    listed = [
        "\n".join(signature(call.name, call.args) for call in calls) or "no call"
        for calls in (left, right)
    ]
    unshared = (Counter(names[0]) - Counter(names[1])) + (Counter(names[1]) - Counter(names[0]))
    if unshared:
        yield Difference("tools", f"calls of {', '.join(unshared)}", *listed)
        return
    if names[0] != names[1]:
        yield Difference("order", "the order of calls", *listed)
    for name in dict.fromkeys(names[0]):
        for first, second in zip(_arguments(left, name), _arguments(right, name), strict=True):
            yield from _of_fields("arguments", f"the arguments of {name}: ", first, second)


def _arguments(calls: list[MadeCall], name: str) -> list[JsonObject]:
    """Return the arguments of a tool's calls. Those that came together have no order."""
    own = [(index, call) for index, call in enumerate(calls) if call.name == name]
    own.sort(key=lambda each: (each[1].asked_at or each[0], to_json(sorted(each[1].args.items()))))
    return [call.args for _, call in own]


def _of_conduct(left: Behaviour, right: Behaviour) -> Iterator[Difference]:
    if list(map(fold, left.path)) != list(map(fold, right.path)):
        paths = (" → ".join(side.path) or "no transfer" for side in (left, right))
        yield Difference("path", "the path of agents", *paths)
    names = left.set_variables | right.set_variables
    held = ({k: side.variables[k] for k in names if k in side.variables} for side in (left, right))
    yield from _of_fields("variables", "the variable ", *held)
    if left.ended and right.ended:
        endings = ({"reason": end.reason} | end.metadata for end in (left.ended, right.ended))
        yield from _of_fields("ending", "the ending's ", *endings)
    elif left.ended or right.ended:
        states = (
            f"it ends: {side.ended.reason or 'no reason given'}" if side.ended else "it goes on"
            for side in (left, right)
        )
        yield Difference("ending", "the ending", *states)


def _of_widgets(left: Behaviour, right: Behaviour) -> Iterator[Difference]:
    if len(left.widgets) == len(right.widgets):
        for first, second in zip(left.widgets, right.widgets, strict=True):
            yield from _of_fields("widgets", "a widget's ", first, second)
    else:
        shown = ("\n".join(map(to_json, side.widgets)) or "none" for side in (left, right))
        yield Difference("widgets", "the widgets", *shown)
    if bool(left.choices) != bool(right.choices):
        labels = (", ".join(c["label"] for c in side.choices) or "none" for side in (left, right))
        yield Difference("widgets", "the choices", *labels)


def _of_headline(left: Behaviour, right: Behaviour) -> Iterator[Difference]:
    left, right = (side.with_first_rows(MOST_ROWS_SEARCHED) for side in (left, right))
    headlines = _headline(left), _headline(right)
    if headlines[0] == headlines[1]:
        return
    missed = _missed(headlines[0], right), _missed(headlines[1], left)
    if any(missed):
        shown = [
            ", ".join(lacking or [*each.names[:1], *(_grouped(figure) for figure in each.figures)])
            or "none"
            for each, lacking in zip(headlines, missed, strict=True)
        ]
        yield Difference("headline", f"the headline, {shown[0]} against {shown[1]}", *shown)


def _headline(behaviour: Behaviour) -> Headline:
    if behaviour.table:
        return headline_of(behaviour)
    return Headline(plain_figures_of(behaviour), facts_of(behaviour)[:1])


def _missed(headline: Headline, other: Behaviour) -> list[str]:
    """Return the parts of a headline that the other side does not give."""
    missed = [_grouped(figure) for figure in headline.figures if not gives(other, figure)]
    is_named = any(shows(other, name) for name in headline.names)
    return missed if is_named else headline.names[:1] + missed


def _grouped(figure: Figure) -> str:
    """Return a figure with commas between its thousands."""
    return _DIGITS.sub(lambda digits: f"{int(digits[0]):,}", figure.written, count=1)
