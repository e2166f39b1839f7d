"""Runs one SQL query over tables, in a child process that can be stopped at any moment."""

import asyncio
import pickle
import re
from collections.abc import Mapping

from models.column_types import ColumnType
from models.errors import CallboardError, InputError
from models.tables import Table
from models.values import JsonObject
from tui.job_process import JobProcess

TIME_LIMIT = 60.0  # seconds for one query
MEMORY_LIMIT = 2 << 30  # for the whole child, of which DuckDB may use half

# DuckDB's strings, comments, quoted names and plain names.
_TOKEN = re.compile(r"""'(?:[^']|'')*'|--.*|/\*[\s\S]*?\*/|"((?:[^"]|"")*)"|(\w+)""")


class SqlEngine:
    def __init__(self, time_limit: float = TIME_LIMIT, memory_limit: int = MEMORY_LIMIT) -> None:
        self._process = JobProcess("tui.sql.worker", "the engine", time_limit, memory_limit)
        self._keys: dict[Table, int] = {}  # the child keeps each table that it is sent, by its key
        self._loading = asyncio.Lock()

    async def run(self, sql: str, tables: Mapping[str, Table]) -> JsonObject:
        """Return a query's `columns` and `rows`, and whether a table that it names was `capped`.

        `tables` are keyed by names in lower case. Cancelling the call stops the query.
        """
        try:
            named = await self.load(sql, tables)
            keys = {name: self._key(table) for name, table in named.items()}
            result: JsonObject = await self._process.run("query", sql, keys)
        except asyncio.CancelledError:
            self._process.kill()
            raise
        except CallboardError as error:
            raise InputError(f"The query failed: {error}") from None
        return result | {"capped": any(table.capped for table in named.values())}

    async def load(self, sql: str, tables: Mapping[str, Table]) -> dict[str, Table]:
        """Start the child, hand it the tables that a query names, and return those."""
        words = {
            (quoted or word).replace('""', '"').lower() for quoted, word in _TOKEN.findall(sql)
        }
        named = {name: table for name, table in tables.items() if name in words}
        async with self._loading:
            held = await self._process.run("held")
            for table in {table for table in named.values() if self._key(table) not in held}:
                columns = await asyncio.to_thread(_columns, table)
                await self._process.run("load", self._key(table), columns)
        return named

    def close(self) -> None:
        self._process.close()

    def _key(self, table: Table) -> int:
        return self._keys.setdefault(table, len(self._keys))


def _columns(table: Table) -> list[tuple[str, ColumnType, bytes]]:
    """Return each column with its values pickled. Pickling all at once would hold up the keys."""
    return [
        (c.name, table.type_of(c), pickle.dumps([row.get(c.name) for row in table.rows]))
        for c in table.columns
    ]
