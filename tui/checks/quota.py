"""One wait for quota that all the cases of a run share."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from models.errors import Failure
from tui.services.transport.failures import DEFAULT_RETRY_SECONDS

RETRIES = 3  # of one case, while no other case gets through either
FRUITLESS_WAITS = 10  # in a row; after these the quota is taken to be gone for good


class Quota:
    """Holds back every case after a refusal for quota, and then lets them in gradually.

    After a wait one case goes on alone, and each case that gets through lets in one more.
    If all started again together, they could use up the quota each time before any had finished.
    """

    def __init__(self, jobs: int, on_wait: Callable[[float], None]) -> None:
        self.cases_through = 0
        self._on_wait = on_wait
        self._most_running, self._running = jobs, 0
        self._room = asyncio.Event()
        self._free_at = 0.0
        self._fruitless_waits = 0

    @property
    def gone(self) -> bool:
        return self._fruitless_waits > FRUITLESS_WAITS

    @asynccontextmanager
    async def admitted(self) -> AsyncIterator[None]:
        """Wait until a case may start, and count it as running."""
        while self._running >= self._most_running:
            self._room.clear()
            await self._room.wait()
        self._running += 1
        try:
            await self.wait()
            yield
        finally:
            self._running -= 1
            self._room.set()

    async def wait(self) -> None:
        while (seconds := self._free_at - time.monotonic()) > 0:
            await asyncio.sleep(seconds)

    def refused(self, seconds: float) -> None:
        """Hold back every case for this long."""
        now = time.monotonic()
        if self._free_at <= now:
            self._fruitless_waits += 1
        self._most_running = 1
        if not self.gone and now + seconds > self._free_at:
            self._free_at = now + seconds
            self._on_wait(seconds)

    def got_through(self) -> None:
        self.cases_through += 1
        self._most_running += 1
        self._fruitless_waits = 0


class Retries:
    """Counts one attempt's refusals. Losing the race for quota to other cases does not count."""

    def __init__(self, quota: Quota) -> None:
        self._quota = quota
        self._cases_through = quota.cases_through
        self._left = RETRIES
        self._gave_up = False
        self.wait = quota.wait

    def allow(self, failure: Failure) -> bool:
        """Return whether a failure is a refusal for quota, to be tried again after the wait."""
        if failure.status != 429:
            return False
        if self._cases_through != self._quota.cases_through:
            self._cases_through, self._left = self._quota.cases_through, RETRIES
        if self._left:
            delay = failure.retry_after
            self._quota.refused(DEFAULT_RETRY_SECONDS if delay is None else delay)
        self._gave_up = not self._left or self._quota.gone
        self._left -= 1
        return not self._gave_up

    def finish(self) -> None:
        if not self._gave_up:
            self._quota.got_through()
