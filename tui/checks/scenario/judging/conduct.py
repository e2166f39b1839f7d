"""Judges transfers, variables, widgets, the ending and the voice."""

import re
from collections.abc import Iterator

from models import events as ev
from models.values import Json, to_json
from tui.checks.behaviour import Behaviour
from tui.checks.figures import Figure, as_figure, states
from tui.checks.scenario.judging.calls import covers
from tui.checks.scenario.judging.mismatch import Mismatch
from tui.checks.scenario.shape import Expect
from tui.checks.words import Searchable, fold, tokens_of


def conduct_mismatches(expect: Expect, behaviour: Behaviour) -> Iterator[Mismatch]:
    yield from _of_transfers(expect, behaviour.path)
    for name, value in expect.variables.value.items() if expect.variables else ():
        actual = behaviour.variables.get(name)
        if not covers(value, actual, empty_is_exact=True):
            held = f"{name} = {to_json(actual)}" if name in behaviour.variables else "it is not set"
            yield Mismatch(f"the variable {name} = {to_json(value)}", held)
    for wanted in expect.widgets:
        widgets = behaviour.widgets + behaviour.choices
        if not any(_shows(wanted.value, widget) for widget in widgets):
            shown = "\n".join(map(to_json, widgets)) or "no widget"
            yield Mismatch(f"a widget with {to_json(wanted.value)}", shown)
    yield from _of_ending(expect, behaviour.ended)
    yield from _of_voice(expect, behaviour)


def _of_transfers(expect: Expect, path: list[str]) -> Iterator[Mismatch]:
    folded = list(map(fold, path))
    if transfer := expect.transfer:
        if path and not transfer.items:
            yield Mismatch(_transfers([]), _transfers(path))
        for agent in transfer.items:
            if fold(agent) not in folded:
                yield Mismatch(_transfers([agent]), _transfers(path))
    if expect.path and list(map(fold, expect.path.items)) != folded:
        yield Mismatch(_transfers(expect.path.items), _transfers(path))


def _transfers(path: list[str]) -> str:
    return f"a transfer to {', then to '.join(path)}" if path else "no transfer"


def _shows(wanted: Json, actual: Json) -> bool:
    """Return whether a widget's field reads as wanted. A card holds its numbers as text."""
    if isinstance(wanted, dict) and isinstance(actual, dict):
        fields = {_field_name(name): value for name, value in actual.items()}
        named = ((_field_name(name), value) for name, value in wanted.items())
        return all(name in fields and _shows(value, fields[name]) for name, value in named)
    if isinstance(wanted, str) and isinstance(actual, str):
        return tokens_of(wanted) == tokens_of(actual)
    if isinstance(actual, str) and (number := as_figure(wanted)):
        figures = [token for token in tokens_of(actual) if isinstance(token, Figure)]
        return len(figures) == 1 and states(figures[0], number)
    return covers(wanted, actual) or to_json(wanted) == actual


def _field_name(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())


def _of_ending(expect: Expect, ended: ev.Ended | None) -> Iterator[Mismatch]:
    actual = (ended.reason or True) if ended else False
    if isinstance(expect.ends, str):
        met = ended is not None and fold(expect.ends) == fold(ended.reason)
    else:
        met = expect.ends in (None, bool(actual))
    if not met:
        yield Mismatch(_ending(expect.ends or False), _ending(actual))
    elif expect.ending and not (ended and covers(expect.ending.value, ended.metadata)):
        given = f"an ending with {to_json(ended.metadata)}" if ended else _ending(False)
        yield Mismatch(f"an ending with {to_json(expect.ending.value)}", given)


def _ending(ends: bool | str) -> str:
    if isinstance(ends, str):
        return f"the session ends: {ends}"
    return "the session ends" if ends else "the session goes on"


def _of_voice(expect: Expect, behaviour: Behaviour) -> Iterator[Mismatch]:
    for phrase in expect.heard.items:
        if not Searchable(behaviour.heard).holds(phrase):
            yield Mismatch(f"{to_json(phrase)} is heard", behaviour.heard or "nothing was heard")
    if limit := expect.first_sound:
        waited = behaviour.first_sound
        if waited is None or waited > limit:
            actual = "no sound" if waited is None else f"the first sound after {waited:.2f} s"
            yield Mismatch(f"the first sound within {limit:g} s", actual)
