"""What the readers share: checking written values, and making a case of a scenario's keys."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from models.errors import InputError
from models.values import Json, JsonObject
from tui.checks.cases import Case, Judgement, Skipped
from tui.checks.scenario.reading import plan_of
from tui.checks.scenario.shape import Scenario
from tui.typed_toml import convert

_Shape = TypeVar("_Shape")


def make_case(
    path: Path, keys: JsonObject, unjudged: Sequence[Judgement] = (), mocked: Sequence[str] = ()
) -> Case | Skipped:
    """Return a case, or a skipped test if it expects nothing. Raises ValueError for wrong keys."""
    scenario = convert(keys, Scenario)
    if scenario.expects_something:
        return Case(plan_of(scenario, path, ()), unjudged, mocked)
    causes = "".join(f" {each.expectation}: {each.reason}" for each in unjudged)
    reason = f"It expects nothing that can be checked.{causes}"
    return Skipped(path, scenario.title, reason, scenario.tags.items)


@contextmanager
def reading(path: Path, place: str) -> Iterator[None]:
    """Turn a ValueError into an InputError that names the file and the place in it."""
    try:
        yield
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}, {place}: {error}") from error


def typed(document: Json, shape: type[_Shape]) -> _Shape:
    """Return the document as a typed value. Raises ValueError, which names the wrong key."""
    return msgspec.convert(document, shape, strict=False)


def text_of(value: Json) -> str:
    """Return a scalar as text, since YAML reads `user: 4` as a number."""
    if isinstance(value, dict | list):
        raise ValueError("expected a text. Put one that holds `: ` or begins with [ in quotes.")
    return "" if value is None else str(value).strip()


def texts_of(value: Json) -> list[str]:
    """Return one text or a list of them as a list, without the blank ones."""
    return list(filter(None, map(text_of, value if isinstance(value, list) else [value])))


def substring(text: str) -> str:
    """Return a readable pattern that finds exactly this text."""
    return re.sub(r"[][\\.^$*+?{}()|]", r"\\\g<0>", text)
