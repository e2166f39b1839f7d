"""A table of values as they were received."""

from collections.abc import Iterable
from functools import cached_property
from typing import Literal

from msgspec.structs import replace

from models.column_types import ColumnType, decide_type
from models.values import JsonObject, Value


class Column(Value, frozen=True):
    name: str
    type: str = ""  # the service's own word, such as INTEGER or date_month
    display_name: str = ""
    value_format: str = ""
    repeated: bool = False
    decided: ColumnType | None = None  # set in a part of a table, which keeps the whole's types

    @property
    def label(self) -> str:
        return self.display_name or self.name


class Table(Value, frozen=True, eq=False, dict=True):
    columns: tuple[Column, ...]
    rows: list[JsonObject]  # keyed by column name; an absent key is a missing cell
    name: str = ""
    formatted: list[JsonObject] = []  # display strings, row by row, where the service gave them
    question: str = ""
    query: str = ""
    query_language: str = ""
    job_url: str = ""
    capped: bool = False  # it reached a size or row cap, so it may be incomplete
    own: bool = False  # the user made it from other tables, and the agent knows nothing of it
    aside: Literal["", "schema", "samples"] = ""  # what it is, if it is not an answer

    def type_of(self, column: Column) -> ColumnType:
        """Return a column's type, decided once from its schema and all its values."""
        if column.decided or column.repeated:
            return column.decided or ColumnType()
        if (name := column.name) not in self._types:
            self._types[name] = decide_type(
                name, column.type, lambda: (row.get(name) for row in self.rows)
            )
        return self._types[name]

    def part(self, rows: Iterable[int], columns: Iterable[Column] | None = None) -> "Table":
        """Return these rows in this order, with these columns or all, and the same types."""
        chosen = self.columns if columns is None else columns
        kept = tuple(replace(column, decided=self.type_of(column)) for column in chosen)
        picked = [self.rows[row] for row in rows]
        if len(kept) < len(self.columns):
            picked = [{c.name: row[c.name] for c in kept if c.name in row} for row in picked]
        return replace(self, columns=kept, rows=picked, formatted=[])

    @cached_property
    def _types(self) -> dict[str, ColumnType]:
        return {}
