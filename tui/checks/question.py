"""Reads from a question's words which part of a result it asks for. It knows only English."""

import re

from models.tables import Table
from models.values import Json, JsonObject
from tui.checks.figures import Figure, as_figure
from tui.checks.words import Searchable, fold

MOST_ROWS_NAMED = 3
LONGEST_NAME = 60

_SEASON = re.compile(r"\b\d{4}[-–/]\d\d\b")


class Question:
    def __init__(self, text: str) -> None:
        self._text = text
        self.is_count = self._has("^how many")
        self.is_choice = self._has("which|who|when")
        self.is_list = self._has("by(?! how)|per|each|every|all|top|list|since|between|trend")
        self.has_parts = self._has("and|versus|vs|compared?|from")

    def _has(self, words: str) -> bool:
        return bool(re.search(rf"\b(?:{words})\b", self._text, re.IGNORECASE))

    def asks_for(self, figure: Figure) -> bool:
        """Return whether it asks for one count, rate or average, and the figure could be that."""
        if self.has_parts or self.is_list:
            return False
        if self.is_count:
            return not (figure.is_percent or figure.currency)
        if self._has("rate|share|percent|percentage"):
            return figure.is_percent
        return self._has("average|mean|median") and figure.is_rounded

    def rows_named(self, table: Table) -> list[JsonObject]:
        """Return the few rows that it names, each by a label that no other row has."""
        text = fold(_SEASON.sub("", self._text))
        asked = Searchable(text)
        for column in table.columns:
            cells = [row.get(column.name) for row in table.rows]
            if not any(map(_is_label, cells[:MOST_ROWS_NAMED])):
                continue
            likely = (cell for cell in cells if fold(str(cell)) in text)  # which is quick to test
            named = [cell for cell in likely if _is_label(cell) and asked.holds(str(cell))]
            if 0 < len(named) == len(set(named)) <= MOST_ROWS_NAMED:
                return [table.rows[cells.index(cell)] for cell in named]
        return []


def _is_label(cell: Json) -> bool:
    if figure := as_figure(cell):
        return figure.is_year
    return isinstance(cell, str) and 1 < len(cell) <= LONGEST_NAME
