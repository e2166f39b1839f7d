"""Makes the user's own tables from a session's, and logs each of them."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import to_builtins

from models.errors import CallboardError
from models.events import Event, Result
from models.tables import Table
from models.values import JsonObject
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
        """Load the engine and the tables in the background, those that `sql` names first."""

        async def preload() -> None:
            with suppress(CallboardError):  # running a query will report it
                await self._engine.preload(sql, by_sql_name(self.tables()))

        if not self._preparing or self._preparing.done():
            self._preparing = asyncio.create_task(preload())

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
        name = f"sql_{1 + sum(bool(table.query) for table in self._own())}"
        return await self._logged({"name": name, "query": sql} | running.result())

    async def keep(self, table: Table) -> None:
        """Log a table that the user made in the grid, unless it is logged already."""
        if not any(own.name == table.name and own.rows == table.rows for own in self._own()):
            facts = {"name": table.name, "question": table.question, "capped": table.capped}
            await self._logged(
                facts | {"columns": to_builtins([*table.columns]), "rows": table.rows}
            )

    def stop(self) -> bool:
        """Stop the query that is running. Return whether there was one."""
        return bool(self._running and self._running.cancel())

    def close(self) -> None:
        self.stop()
        if self._preparing:
            self._preparing.cancel()
        if "_engine" in vars(self):
            self._engine.close()

    def _own(self) -> list[Table]:
        return [table for table in self.tables() if table.own]

    async def _logged(self, record: JsonObject) -> Table:
        self._log.add("table", record)
        await self._log.flush()
        return self._own()[-1]

    def _prepare_results(self, events: Sequence[Event]) -> None:
        if any(isinstance(event, Result) for event in events):
            self.prepare("")

    @cached_property
    def _engine(self) -> "SqlEngine":
        from tui.sql.engine import SqlEngine

        self._log.listeners.append(self._prepare_results)
        return SqlEngine()
