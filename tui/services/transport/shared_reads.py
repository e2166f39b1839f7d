"""Makes each read of a service once, however many callers want it."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from typing import Any, TypeVar

from models.errors import ServiceError

READS_AT_ONCE = 4  # more could fill the pool of connections, and hold up a turn

_Result = TypeVar("_Result")


class SharedReads:
    def __init__(self) -> None:
        self.slots = asyncio.Semaphore(READS_AT_ONCE)
        self._tasks: dict[Hashable, asyncio.Future[Any]] = {}

    async def once(self, key: Hashable, read: Callable[[], Awaitable[_Result]]) -> _Result:
        """Return what `read` gives. It runs again only after a transient failure."""
        task = self._tasks.get(key)
        if not task or (task.done() and _is_transient(task.exception())):
            task = self._tasks[key] = asyncio.ensure_future(read())
            task.add_done_callback(lambda done: done.cancelled() or done.exception())
        result: _Result = await asyncio.shield(task)
        return result

    async def aclose(self) -> None:
        tasks, self._tasks = self._tasks.values(), {}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _is_transient(error: BaseException | None) -> bool:
    return isinstance(error, ServiceError) and error.failure.status not in (400, 403, 404)
