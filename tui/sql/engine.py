"""Runs one SQL query over tables, in a child process that can be stopped at any moment."""

import asyncio
from collections.abc import Iterable, Mapping

from models.errors import CallboardError, InputError
from models.tables import Table
from models.values import JsonObject
from tui.job_process import JobProcess
from tui.sql.exact import names_in

TIME_LIMIT = 60.0  # seconds for one query
MEMORY_LIMIT = 2 << 30  # for the whole child, of which DuckDB may use half
PRELOADED_CELLS = 5_000_000  # in all; further tables are loaded when a query names them


class SqlEngine:
    def __init__(self, time_limit: float = TIME_LIMIT, memory_limit: int = MEMORY_LIMIT) -> None:
        self._process = JobProcess("tui.sql.worker", "the engine", time_limit, memory_limit)
        self._keys: dict[Table, int] = {}  # the child keeps each table that it is sent, by its key
        self._using_child = asyncio.Lock()

    async def run(self, sql: str, tables: Mapping[str, Table]) -> JsonObject:
        """Return a query's `columns` and `rows`, and whether a table that it names was `capped`.

        The result's `question` explains any short names, which mean nothing outside the session.
        `tables` are keyed by names in lower case. Cancelling the call stops the query.
        """
        named = _named(sql, tables)
        keys = {name: self._key(table) for name, table in named.items()}
        try:
            async with self._using_child:
                await self._load(named.values())
                result: JsonObject = await self._process.run("query", sql, keys)
        except asyncio.CancelledError:
            self._process.kill()
            raise
        except CallboardError as error:
            raise InputError(f"The query failed: {error}") from None
        aliases = (f"{a} is {t.name}." for a, t in named.items() if t.name.lower() not in ("", a))
        capped = any(table.capped for table in named.values())
        return result | {"question": " ".join(aliases), "capped": capped}

    async def preload(self, sql: str, tables: Mapping[str, Table]) -> None:
        """Start the child, and hand it the tables that a query names and then the latest others.

        A query that comes meanwhile waits for at most one of them.
        """
        room = PRELOADED_CELLS
        for table in dict.fromkeys([*_named(sql, tables).values(), *reversed([*tables.values()])]):
            if (room := room - len(table.rows) * len(table.columns)) < 0:
                return
            async with self._using_child:
                await self._load([table])

    def close(self) -> None:
        self._process.close()

    async def _load(self, tables: Iterable[Table]) -> None:
        held = await self._process.run("held")
        for table in {table for table in tables if self._key(table) not in held}:
            await self._process.run("load", self._key(table), table)

    def _key(self, table: Table) -> int:
        return self._keys.setdefault(table, len(self._keys))


def _named(sql: str, tables: Mapping[str, Table]) -> dict[str, Table]:
    names = names_in(sql)
    return {name: table for name, table in tables.items() if name in names}
