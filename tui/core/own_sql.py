"""Runs the user's own SQL over a session's tables, and logs each result."""

import asyncio
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from models.errors import CallboardError
from models.tables import Table
from tui.conversation.log import Log
from tui.conversation.tables import TableList, by_sql_name

if TYPE_CHECKING:
    from tui.sql.engine import SqlEngine


class OwnSql:
    """A result is logged with its rows, so its SQL is never run again."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._tables = TableList()
        self._preparing: asyncio.Task[None] | None = None
        self._running: asyncio.Task[dict[str, object]] | None = None

    def tables(self) -> list[Table]:
        return self._tables.read(self._log.conversation.turns)

    def prepare(self, sql: str) -> None:
        """Load the engine and a query's tables while the query is still being typed."""

        async def load() -> None:
            with suppress(CallboardError):  # running the query will report it
                await self._engine.load(sql, by_sql_name(self.tables()))

        if not self._running and (not self._preparing or self._preparing.done()):
            self._preparing = asyncio.create_task(load())

    async def run(self, sql: str) -> Table:
        """Return a query's result, once it is logged. Raises CallboardError, also if stopped."""
        if self._running:
            raise CallboardError("Your last query is still running. Esc stops it.")
        running = asyncio.create_task(self._engine.run(sql, by_sql_name(self.tables())))
        self._running = running
        try:
            await asyncio.wait([running])
        finally:
            running.cancel()
            self._running = None
        if running.cancelled():
            raise CallboardError("Your query was stopped.")
        name = f"sql_{1 + sum(table.own for table in self.tables())}"
        self._log.add("table", {"name": name, "query": sql} | running.result())
        await self._log.flush()
        return [table for table in self.tables() if table.own][-1]

    def stop(self) -> bool:
        """Stop the query that is running. Return whether there was one."""
        return bool(self._running and self._running.cancel())

    def close(self) -> None:
        self.stop()
        if self._preparing:
            self._preparing.cancel()
        if "_engine" in vars(self):
            self._engine.close()

    @cached_property
    def _engine(self) -> "SqlEngine":
        from tui.sql.engine import SqlEngine

        return SqlEngine()
