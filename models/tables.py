"""A table of values as they were received."""

from typing import Literal

from models.values import JsonObject, Value


class Column(Value, frozen=True):
    name: str
    type: str = ""  # the service's own word, such as INTEGER or date_month
    display_name: str = ""
    value_format: str = ""
    repeated: bool = False

    @property
    def label(self) -> str:
        return self.display_name or self.name


class Table(Value, frozen=True, eq=False):
    columns: tuple[Column, ...]
    rows: list[JsonObject]  # keyed by column name; an absent key is a missing cell
    name: str = ""
    formatted: list[JsonObject] = []  # display strings, row by row, where the service gave them
    question: str = ""
    query: str = ""
    query_language: str = ""
    job_url: str = ""
    capped: bool = False  # it reached a size or row cap, so it may be incomplete
    aside: Literal["", "schema", "samples"] = ""  # what it is, if it is not an answer
