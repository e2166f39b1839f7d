"""Reads YAML and JSON files into plain JSON values."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from models.errors import InputError
from models.values import Json
from tui.answer_json import DEPTH_LIMIT

MOST_VALUES = 2_000_000

_SafeLoader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class _Loader(_SafeLoader):  # type: ignore[misc]
    """Knows only JSON's scalars, so that `user: no`, `0123` and `10:30` stay text."""

    yaml_implicit_resolvers: dict[str, Any] = {}


for _tag, _pattern in {
    "null": r"(~|null|Null|NULL|)$",
    "bool": r"(true|True|TRUE|false|False|FALSE)$",
    "int": r"-?(0|[1-9][0-9]*)$",
    "float": r"-?(0|[1-9][0-9]*)\.[0-9]+([eE][-+]?[0-9]+)?$",
    "merge": r"<<$",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(_pattern), None)


def parse_document(path: Path, text: str) -> Json:
    """Parse JSON or YAML, as the file's name says."""
    kind = "JSON" if path.suffix.lower() == ".json" else "YAML"
    try:
        if kind == "JSON":
            return json.loads(text)
        _check_size(text)
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = ", ".join(filter(None, (error.context, error.problem)))
        raise InputError(f"{path}{line}: not valid YAML: {problem}.") from error
    # PyYAML lets the last two through for a value that does not fit its tag, such as `!!bool x`.
    except (yaml.YAMLError, ValueError, RecursionError, KeyError, AttributeError) as error:
        raise InputError(f"{path} is not valid {kind}: {error}") from error


def _check_size(text: str) -> None:
    """Refuse deep nesting, which crashes libyaml, and aliases that expand without bound."""
    values = 0
    sizes: dict[str | None, int] = {}  # of the collection under each anchor
    unclosed: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            unclosed.append((event.anchor, values))
            sizes[event.anchor] = MOST_VALUES  # an alias inside it would never end
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = unclosed.pop()
            sizes[anchor] = values - before
        values += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(unclosed) > DEPTH_LIMIT:
            raise ValueError(f"it is nested deeper than the limit of {DEPTH_LIMIT}.")
        if values > MOST_VALUES:
            raise ValueError(f"it holds more than the limit of {MOST_VALUES:,} values.")
