"""Runs one HTTP request, and logs its response."""

import asyncio
import time
from collections.abc import Callable
from contextlib import aclosing

from models.errors import ServiceError, own_fault
from models.records import Record
from models.values import Json
from tui.conversation.log import Log
from tui.conversation.ports import Service

QUOTA_RESENDS = 3
MAX_FRAMES_AHEAD = 2000  # of the conversation; applying more at once would hold up the keys


class Exchange:
    def __init__(
        self, log: Log, service: Service, frame: Json, resends: bool, changed: Callable[[], None]
    ) -> None:
        """Log the frame and send it. With `resends`, a refusal for quota is waited out."""
        self.resend_at: float | None = None
        self.over = False
        self._log = log
        self._service = service
        self._frame = frame
        self._resends = QUOTA_RESENDS if resends else 0
        self._changed = changed
        self._position = log.add("sent", frame)
        self._request = asyncio.create_task(self._send())
        self._ending = asyncio.create_task(self._log_ending())

    def stop(self) -> None:
        """Stop listening. Neither service can cancel a turn, so it may still run."""
        if not self._request.cancelling():
            self._request.cancel()

    async def wait(self) -> None:
        """Wait until the conversation shows how the exchange ended."""
        await asyncio.shield(self._ending)

    async def _log_ending(self) -> None:
        await asyncio.wait([self._request])
        try:
            if self._request.cancelled():
                await self._log.flush()
                if self._log.conversation.turn.state == "running":
                    self._log.add("stop")
            elif isinstance(error := self._request.exception(), ServiceError):
                self._log.add("failure", error.failure)
            elif error:
                self._log.add("failure", own_fault(error))
            else:
                self._log.add("done")
            await self._log.flush()
        finally:
            self.over = True
            self._changed()

    async def _send(self) -> None:
        await self._log.flush()  # so that whatever may have run is on record
        earlier = self._log.recent(0, self._position - 1)
        for resends_left in reversed(range(self._resends + 1)):
            try:
                await self._listen(earlier)
                return
            except ServiceError as error:
                if error.failure.retry_after is None or not resends_left:
                    raise
                await self._wait_for_quota(error.failure.retry_after)

    async def _listen(self, earlier: list[Record]) -> None:
        async with aclosing(self._service.exchange(self._frame, earlier)) as frames:
            async for received in frames:
                if self._log.add("received", received) - len(self._log) > MAX_FRAMES_AHEAD:
                    await self._log.flush()

    async def _wait_for_quota(self, seconds: float) -> None:
        self.resend_at = time.time() + seconds
        self._changed()
        try:
            await asyncio.sleep(seconds)
        finally:
            self.resend_at = None
