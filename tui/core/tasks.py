"""Keeps the tasks that run in the background until they end or are cancelled together."""

import asyncio
from collections.abc import Coroutine
from typing import Any


class Tasks:
    def __init__(self) -> None:
        self.running: set[asyncio.Task[None]] = set()

    def start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self.running.add(task := asyncio.create_task(work))
        task.add_done_callback(self.running.discard)
        return task

    async def aclose(self) -> None:
        """Cancel every task, and wait for it to end."""
        for task in self.running:
            task.cancel()
        await asyncio.gather(*self.running, return_exceptions=True)
