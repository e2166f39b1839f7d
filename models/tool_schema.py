"""Reads a tool's schema, in the dialect of CES, and checks values against it.

Parts are read only when asked for, so a recursive or huge schema costs nothing to open.
A part that is malformed allows anything.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias, TypeVar

from models.values import Json, JsonObject, to_json

Path: TypeAlias = tuple[str | int, ...]
_Type = TypeVar("_Type")

ALTERNATIVES_LIMIT = 200
MISSING = "is required"
KIND_NAMES = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "object": "an object",
    "array": "a list",
}
_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "object": (dict,),
    "array": (list,),
}


class Problem(NamedTuple):
    path: Path
    advice: str

    def __str__(self) -> str:
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.path)
        return f"{''.join(steps).removeprefix('.') or 'The result'} {self.advice}."


class Schema:
    def __init__(self, raw: Json, defs: JsonObject | None = None) -> None:
        self._defs = _part(raw, "defs", dict) if defs is None else defs
        raw = _resolved(raw, self._defs)
        self._alternatives, nullable = _alternatives(raw, self._defs)
        self._raw = raw = _merged(self._alternatives) | raw
        kind = _part(raw, "type", str).lower()
        if not kind and len(self._alternatives) < 2:
            kind = "object" if "properties" in raw else "array" if "items" in raw else ""
        self.kind = kind if kind in _TYPES else ""  # empty allows any kind
        self.nullable = nullable or raw.get("nullable") is True
        self.description = _part(raw, "description", str) or _part(raw, "title", str)
        self.has_fields = self.kind == "object" and bool(_part(raw, "properties", dict))
        self.default = raw.get("default")
        self.required = {name for name in _part(raw, "required", list) if isinstance(name, str)}

    @cached_property
    def properties(self) -> dict[str, "Schema"]:
        declared = _part(self._raw, "properties", dict)
        undeclared = dict.fromkeys(sorted(self.required - declared.keys()))
        return {name: Schema(raw, self._defs) for name, raw in (declared | undeclared).items()}

    @cached_property
    def options(self) -> list[Json]:
        """The only values allowed, if they are listed. The dialect lists numbers as text."""
        listed = _part(self._raw, "enum", list)
        if self.kind in ("integer", "number"):
            return [number for entry in listed if (number := _number(entry)) is not None]
        return [True, False] if self.kind == "boolean" else listed

    def child(self, step: str | int) -> "Schema":
        if isinstance(step, str):
            return self.properties.get(step) or self._others
        return self._leading_items[step] if step < len(self._leading_items) else self._items

    @cached_property
    def _others(self) -> "Schema":
        return Schema(self._raw.get("additionalProperties"), self._defs)

    @cached_property
    def _items(self) -> "Schema":
        return Schema(self._raw.get("items"), self._defs)

    @cached_property
    def _leading_items(self) -> list["Schema"]:
        return [Schema(raw, self._defs) for raw in _part(self._raw, "prefixItems", list)]

    @cached_property
    def _variants(self) -> list["Schema"]:
        return [Schema(raw, self._defs) for raw in self._alternatives]

    def has_room(self, items: int) -> bool:
        most = _number(self._raw.get("maxItems"))
        return most is None or items < most

    def problems(self, value: Json, path: Path = ()) -> Iterator[Problem]:
        if value is None and self.nullable:
            return
        if len(self._alternatives) > 1:
            # Only the likeliest is followed: trying each at every level takes exponential time.
            likeliest = min(self._variants, key=lambda variant: variant._distance(value))
            yield from likeliest.problems(value, path)
        elif advice := self._advice(value):
            yield Problem(path, advice)
        elif isinstance(value, dict):
            yield from self._object_problems(value, path)
        elif isinstance(value, list):
            for index, item in enumerate(value):
                yield from self.child(index).problems(item, (*path, index))

    def _object_problems(self, value: JsonObject, path: Path) -> Iterator[Problem]:
        for name, schema in self.properties.items():
            if name in value:
                yield from schema.problems(value[name], (*path, name))
            elif name in self.required:
                yield Problem((*path, name), MISSING)
        for name in (name for name in value if name not in self.properties):
            if self._raw.get("additionalProperties") is False:
                yield Problem((*path, name), "is not in the schema")
            else:
                yield from self._others.problems(value[name], (*path, name))

    def _distance(self, value: Json) -> tuple[bool, int, int]:
        if (wrong := bool(self._advice(value))) or not isinstance(value, dict):
            return wrong, 0, 0
        misfits = sum(bool(self.child(name)._advice(item)) for name, item in value.items())
        missing = len(self.required - value.keys())
        return False, misfits + missing, len(value.keys() - self.properties.keys())

    def _advice(self, value: Json) -> str:
        """Return what is wrong with the value itself, leaving out its members, or ""."""
        if value is None and self.nullable:
            return ""
        whole = isinstance(value, float) and self.kind == "integer" and value.is_integer()
        if self.kind and type(value) not in _TYPES[self.kind] and not whole:
            return f"should be {KIND_NAMES[self.kind]}"
        if self.options and value not in self.options:
            return "should be one of " + ", ".join(map(to_json, self.options[:12]))
        if type(value) in (int, float):
            return self._bounds(value, "minimum", "maximum", "should be {} {}")
        if not isinstance(value, list):
            return ""
        if self._raw.get("uniqueItems") and len(set(map(to_json, value))) < len(value):
            return "should not repeat an item"
        return self._bounds(len(value), "minItems", "maxItems", "should have a length of {} {}")

    def _bounds(self, amount: float, least_key: str, most_key: str, advice: str) -> str:
        least, most = _number(self._raw.get(least_key)), _number(self._raw.get(most_key))
        if least is not None and amount < least:
            return advice.format("at least", least)
        return advice.format("at most", most) if most is not None and amount > most else ""


def _part(raw: Json, key: str, kind: type[_Type]) -> _Type:
    part = raw.get(key) if isinstance(raw, dict) else None
    return part if isinstance(part, kind) else kind()


def _number(written: Json) -> Any:
    if isinstance(written, str):
        with suppress(ValueError, RecursionError):
            written = json.loads(written)
    return written if type(written) in (int, float) and abs(written) < float("inf") else None


def _resolved(raw: Json, defs: JsonObject) -> JsonObject:
    """Follow a chain of references. A key that stands beside a reference outranks it."""
    resolved = dict(raw) if isinstance(raw, dict) else {}
    seen = set()
    while isinstance(ref := resolved.pop("ref", None), str) and ref not in seen:
        seen.add(ref)
        resolved = _part(defs, ref.rpartition("/")[2], dict) | resolved
    return resolved


def _alternatives(raw: JsonObject, defs: JsonObject) -> tuple[list[JsonObject], bool]:
    """Return the leaves of nested `anyOf`s other than null, and whether null is among them."""
    leaves, nullable = [], False
    queue = _part(raw, "anyOf", list)[:ALTERNATIVES_LIMIT]
    for entry in queue:
        entry = _resolved(entry, defs)
        is_null = _part(entry, "type", str).lower() == "null"
        nullable |= is_null or entry.get("nullable") is True
        if nested := _part(entry, "anyOf", list):
            queue += nested[: ALTERNATIVES_LIMIT - len(queue)]
        elif not is_null:
            leaves.append(entry)
    return leaves, nullable


def _merged(alternatives: list[JsonObject]) -> JsonObject:
    """Return one schema that can hold any of the alternatives, if they are all objects."""
    if len(alternatives) == 1:
        return alternatives[0]
    if not alternatives or not all(_part(raw, "properties", dict) for raw in alternatives):
        return {}
    shapes: dict[str, list[Json]] = {}
    for raw in alternatives:
        for name, shape in raw["properties"].items():
            if shape not in shapes.setdefault(name, []):
                shapes[name].append(shape)
    return {
        "type": "OBJECT",
        "properties": {name: {"anyOf": listed} for name, listed in shapes.items()},
        "required": [
            name
            for name in shapes
            if all(name in _part(raw, "required", list) for raw in alternatives)
        ],
    }
