"""A session's tables, in one order and under the names that SQL knows them by."""

from collections.abc import Sequence

from models.entries import Entry, ToolExchange, Turn
from models.records_in_json import tables_of
from models.tables import Table


class TableList:
    """Searches each entry once, so that a table keeps its identity as the session grows."""

    def __init__(self) -> None:
        # By the id of what was searched. That is kept too, so that its id is not used again.
        self._found: dict[int, tuple[object, list[Table]]] = {}
        self._final: list[Table] = []  # of all turns but the last
        self._final_turns = 0

    def read(self, turns: Sequence[Turn]) -> list[Table]:
        """Return the tables in the order of the chat, with schemas and samples last."""
        for turn in turns[self._final_turns : -1]:
            self._final += self._of_turn(turn)
            self._final_turns += 1
        tables = self._final + [table for turn in turns[-1:] for table in self._of_turn(turn)]
        return sorted(tables, key=lambda table: bool(table.aside))

    def _of_turn(self, turn: Turn) -> list[Table]:
        return [table for entry in turn.entries for table in self._of_entry(entry)]

    def _of_entry(self, entry: Entry) -> list[Table]:
        source = entry.answer if isinstance(entry, ToolExchange) else entry
        if id(source) not in self._found:
            self._found[id(source)] = source, tables_of(entry)
        return self._found[id(source)][1]


def short_name(place: int) -> str:
    return f"t{place + 1}"


def by_sql_name(tables: Sequence[Table]) -> dict[str, Table]:
    """Return the tables as t1, t2... and by their own names, each of which means its latest."""
    named = {table.name.lower(): table for table in tables if table.name}
    return named | {short_name(place): table for place, table in enumerate(tables)}
