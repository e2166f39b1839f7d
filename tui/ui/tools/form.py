"""A form over one JSON value. Its rows are a view: only an edit changes the value."""

from collections.abc import Iterable
from contextlib import suppress
from copy import deepcopy
from typing import Literal, NamedTuple

from models.errors import InputError
from models.tool_schema import Path, Problem, Schema
from models.values import Json
from tui.answer_json import answer_text, parse_answer

UNSET: Json = ...
OPEN_DEPTH = 2  # deeper groups stay shut until they are opened, so recursion ends
OPEN_ROWS = 400  # as do those after this many rows


class Row(NamedTuple):
    path: Path
    schema: Schema
    value: Json
    shape: Literal["field", "open", "shut"]  # a field takes text; the others head a group
    required: bool = False

    @property
    def is_new_item(self) -> bool:
        return self.value is UNSET and bool(self.path) and isinstance(self.path[-1], int)

    @property
    def text(self) -> str:
        is_heading = self.shape != "field" and bool(self.value)
        return "" if is_heading or self.value is UNSET else field_text(self.schema, self.value)

    @property
    def choices(self) -> list[Json]:
        """The values that the space key steps through."""
        schema = self.schema
        if self.shape == "field":
            offered = schema.options
        elif self.value is UNSET or not self.value:
            offered = [[] if schema.kind == "array" else {}]
        else:
            return []
        default = [] if schema.default is None or schema.default in offered else [schema.default]
        return [*offered, *default, *([None] if schema.nullable else [])]


def read_field(schema: Schema, text: str) -> Json:
    """Return the value of typed text. An option's start is enough, and quotes make exact text."""
    names = [
        option if isinstance(option, str) else answer_text(option) for option in schema.options
    ]
    if text in names:
        return schema.options[names.index(text)]
    for name, option in zip(names, schema.options, strict=True):
        if name.casefold().startswith(text.casefold()) and schema.kind in ("string", "boolean"):
            return option
    if schema.kind != "string" or text.startswith('"') or (schema.nullable and text == "null"):
        with suppress(InputError):
            return parse_answer(text)
    return text


def field_text(schema: Schema, value: Json) -> str:
    is_plain = isinstance(value, str) and value.strip() and value.isprintable()
    return value if is_plain and read_field(schema, value) == value else answer_text(value, None)


class Form:
    def __init__(self, schema: Schema, value: Json = UNSET) -> None:
        """With no value, required fields start at their defaults."""
        self.schema = schema
        self.value = value
        if value is UNSET and schema.kind == "object":
            self.value = {
                name: deepcopy(field.default)
                for name, field in schema.properties.items()
                if name in schema.required and field.default is not None
            }
        self.rows: list[Row] = []
        self.problems: list[Problem] = []
        self.index = 0  # the row with the cursor
        self._opened: set[Path] = {()}
        self._rebuild(())
        self.index = next((i for i, row in enumerate(self.rows) if row.shape != "open"), 0)

    @property
    def row(self) -> Row:
        return self.rows[self.index]

    def write(self, text: str) -> None:
        """Type into the current field. An empty one is left out."""
        row = self.row
        if text:
            self.choose(read_field(row.schema, text))
        elif self._has_later_items(row.path):
            self.choose("")  # the next item must not slide under the cursor
        else:
            self.remove()

    def choose(self, value: Json) -> None:
        path = self.row.path
        self.value = _with(self.value, path, deepcopy(value))
        self._rebuild(path)

    def cycle(self) -> None:
        """Give the current row its next choice. Being unset is one of them."""
        row = self.row
        ring = [UNSET, *row.choices]
        chosen = ring[((ring.index(row.value) if row.value in ring else 0) + 1) % len(ring)]
        if chosen is UNSET:
            self.write("")
        else:
            self.choose(chosen)

    def remove(self) -> None:
        """Unset the current row, and each group that this leaves empty."""
        path = gone = self.row.path
        if self.row.value is UNSET:
            return
        while len(gone) > 1 and len(self._at(gone[:-1])) == 1:
            if self._has_later_items(gone[:-1]):
                break
            gone = gone[:-1]
        if gone:
            del self._at(gone[:-1])[gone[-1]]
        else:
            self.value = UNSET
        self._opened.update(path[:depth] for depth in range(len(path)))
        self._rebuild(path)

    def enter(self) -> None:
        """Open the current group, and go to its first row."""
        path = self.row.path
        self._opened.add(path)
        self._rebuild(path)
        self.index = min(self.index + 1, len(self.rows) - 1)

    def go_to(self, path: Path) -> None:
        """Go to the row that shows this place, or else to the nearest that holds it."""
        places = {row.path: index for index, row in enumerate(self.rows)}
        holders = (path[:depth] for depth in range(len(path), 0, -1))
        self.index = next((places[holder] for holder in holders if holder in places), 0)

    def _at(self, path: Path) -> Json:
        value = self.value
        for step in path:
            value = value[step]
        return value

    def _has_later_items(self, path: Path) -> bool:
        if not path or isinstance(path[-1], str) or self.row.value is UNSET:
            return False
        return path[-1] < len(self._at(path[:-1])) - 1

    def _rebuild(self, cursor: Path) -> None:
        self.rows = []
        self._cursor = cursor
        self._add_rows((), self.schema, self.value, required=True)
        if len(self.rows) > 1 and self.schema.kind == "object":
            del self.rows[0]  # the result itself needs no heading
        self.problems = [] if self.value is UNSET else list(self.schema.problems(self.value))
        self.go_to(cursor)

    def _add_rows(self, path: Path, schema: Schema, value: Json, required: bool) -> None:
        row = Row(path, schema, value, "field", required)
        if not _is_group(schema, value):
            self.rows.append(row)
            return
        opens_alone = len(path) <= OPEN_DEPTH and len(self.rows) < OPEN_ROWS and not row.is_new_item
        is_open = value is not UNSET or path in self._opened or opens_alone
        self.rows.append(row._replace(shape="open" if is_open else "shut"))
        if is_open:
            for step, child in self._children(row):
                self._add_rows((*path, step), schema.child(step), child, step in schema.required)

    def _children(self, row: Row) -> Iterable[tuple[str | int, Json]]:
        if row.schema.kind == "array":
            items = _or(row.value, [])
            return enumerate([*items, UNSET] if row.schema.has_room(len(items)) else items)
        fields: dict[str | int, Json] = dict.fromkeys(row.schema.properties, UNSET)
        fields |= _or(row.value, {})
        if self._cursor and self._cursor[:-1] == row.path:
            fields.setdefault(self._cursor[-1], UNSET)  # an undeclared one, emptied just now
        return fields.items()


def _is_group(schema: Schema, value: Json) -> bool:
    """Return whether a value has rows of its own. Any other is one field of JSON text."""
    if schema.kind == "array":
        return value is UNSET or isinstance(value, list)
    return schema.has_fields and (value is UNSET or isinstance(value, dict))


def _or(value: Json, empty: Json) -> Json:
    return empty if value is UNSET else value


def _with(holder: Json, path: Path, value: Json) -> Json:
    """Put the value at the path, adding any missing holders, and return the outermost one."""
    if not path:
        return value
    step, rest = path[0], path[1:]
    if isinstance(step, str):
        holder = _or(holder, {})
        holder[step] = _with(holder.get(step, UNSET), rest, value)
    else:
        holder = _or(holder, [])
        holder[step : step + 1] = [
            _with(holder[step] if step < len(holder) else UNSET, rest, value)
        ]
    return holder
