"""JSON values, and the base of the project's own immutable values."""

import json
from typing import Any, TypeAlias

import msgspec

Json: TypeAlias = Any
JsonObject: TypeAlias = dict[str, Any]


class Value(msgspec.Struct, frozen=True):
    """Unlike a dataclass, a Struct costs almost nothing to define, which the launch needs."""


def let_threads_run(value: JsonObject) -> JsonObject:
    """An `object_hook` that does nothing. Python lets other threads run at each call of it."""
    return value


def to_json(value: Json, indent: int | None = None) -> str:
    separators = (",", ":") if indent is None else None
    return json.dumps(value, ensure_ascii=False, indent=indent, separators=separators)


def to_json_bytes(value: Json) -> bytes:
    try:
        return msgspec.json.encode(value)  # seven times as fast, which a large result needs
    except UnicodeEncodeError:  # a lone surrogate, whose backslash form is the right JSON escape
        return to_json(value).encode("utf-8", "backslashreplace")
