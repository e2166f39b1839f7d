"""Judges tool calls: which were made, with what, and in which order."""

from collections.abc import Iterator, Sequence
from functools import partial

from models.inputs import ToolCall
from models.scalars import as_text
from models.values import Json, JsonObject, to_json
from tui.checks.behaviour import Behaviour, MadeCall
from tui.checks.scenario.judging.mismatch import Mismatch
from tui.checks.scenario.patterns import is_found
from tui.checks.scenario.shape import Call, Expect, ExpectedCall


def call_mismatches(expect: Expect, behaviour: Behaviour) -> Iterator[Mismatch]:
    wanted, made = expect.calls or [], behaviour.calls
    missing = list(missing_calls(wanted, behaviour))
    yield from missing
    if not missing and expect.in_order and not _are_in_order(wanted, made):
        order = "\n".join(map(_described, wanted))
        yield Mismatch(f"calls in this order:\n{order}", _listed(made))
    if not missing and (expect.calls == [] or not expect.other_calls):
        used = set(map(id, _paired(wanted, made).values()))
        if others := [call for call in made if id(call) not in used]:
            yield Mismatch("no other call" if wanted else "no call", _listed(others))
    for each in expect.never_calls:
        if forbidden := [call for call in made if _meets(each, call)]:
            yield Mismatch(f"no call of {_described(each)}", _listed(forbidden))
    if expect.unanswered and not behaviour.unanswered:
        yield Mismatch("a call left unanswered", "none was left")


def missing_calls(
    wanted: Sequence[ExpectedCall] | None, behaviour: Behaviour
) -> Iterator[Mismatch]:
    met = _paired(wanted or [], behaviour.calls)
    for index, each in enumerate(wanted or []):
        if index not in met:
            actual = _listed(behaviour.calls, with_results=bool(each.result))
            yield Mismatch(f"a call of {_described(each)}", actual)


def _paired(wanted: Sequence[ExpectedCall], made: Sequence[MadeCall]) -> dict[int, MadeCall]:
    """Pair as many wanted calls as possible with distinct made ones, by the wanted call's index."""
    options = [[n for n, call in enumerate(made) if _meets(each, call)] for each in wanted]
    taken_by: dict[int, int] = {}

    def place(index: int, tried: set[int]) -> bool:
        """Pair it with a free call, or with one whose partner can be paired with another."""
        for option in sorted(options[index], key=taken_by.__contains__):
            if option not in tried:
                tried.add(option)
                if option not in taken_by or place(taken_by[option], tried):
                    taken_by[option] = index
                    return True
        return False

    for index in range(len(wanted)):
        place(index, set())
    return {index: made[option] for option, index in taken_by.items()}


def fits(wanted: Call, call: ToolCall | MadeCall) -> bool:
    """Return whether a call has the wanted name, and at least the wanted arguments."""
    return wanted.tool == call.name and covers(wanted.args.value, call.args)


def covers(wanted: Json, actual: Json, empty_is_exact: bool = False) -> bool:
    """Return whether a value is the wanted one. An object may hold more than was wanted.

    With `empty_is_exact`, a wanted `{}` asks for an empty object, and not for any object.
    """
    inner = partial(covers, empty_is_exact=empty_is_exact)
    if isinstance(wanted, dict) and isinstance(actual, dict) and (wanted or not empty_is_exact):
        return all(key in actual and inner(item, actual[key]) for key, item in wanted.items())
    if isinstance(wanted, list) and isinstance(actual, list):
        return len(wanted) == len(actual) and all(map(inner, wanted, actual))
    return isinstance(wanted, bool) == isinstance(actual, bool) and bool(wanted == actual)


def _argument(args: JsonObject, path: str) -> str | None:
    """Return an argument as text, or None. Dots in the path lead into nested values."""
    value: Json = args
    for key in [path] if path in args else path.split("."):
        if isinstance(value, list):
            value = {str(index): item for index, item in enumerate(value)}
        if not (isinstance(value, dict) and key in value):
            return None
        value = value[key]
    return as_text(value)


def signature(name: str, args: JsonObject) -> str:
    return f"{name}({to_json(args) if args else ''})"


def _meets(wanted: ExpectedCall, call: MadeCall) -> bool:
    if not fits(wanted, call) or (wanted.result and not covers(wanted.result.value, call.result)):
        return False
    texts = {name: _argument(call.args, name) for name in (*wanted.matches, *wanted.meaning)}
    return None not in texts.values() and all(
        is_found(pattern, texts[name] or "")
        for name, patterns in wanted.matches.items()
        for pattern in patterns.items
    )


def _are_in_order(wanted: Sequence[ExpectedCall], made: Sequence[MadeCall]) -> bool:
    """Return whether the calls came in order. Those to one tool that came together have none."""
    left = list(made)
    for each in wanted:
        found = next((index for index, call in enumerate(left) if _meets(each, call)), None)
        if found is None:
            return False
        batch = left[found].name, left[found].asked_at
        together = [c for c in left[:found] if batch[1] and (c.name, c.asked_at) == batch]
        left = together + left[found + 1 :]
    return True


def _described(wanted: ExpectedCall) -> str:
    parts = [signature(wanted.tool, wanted.args.value)]
    for name, patterns in wanted.matches.items():
        parts += (f"whose {name} matches /{pattern}/" for pattern in patterns.items)
    parts += (f"with {name}" for name in wanted.meaning)
    if wanted.result:
        parts.append(f"that returns {to_json(wanted.result.value)}")
    return " ".join(parts)


def _listed(calls: Sequence[MadeCall], with_results: bool = False) -> str:
    lines = (
        signature(call.name, call.args) + (f" → {to_json(call.result)}" if with_results else "")
        for call in calls
    )
    return "\n".join(lines) or "no call"
