"""Runs turns: sends inputs to a service and logs what comes back."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from contextlib import aclosing

from models.entries import Turn
from models.errors import CallboardError, InputError, ServiceError
from models.inputs import Input, SetVariables, has_answers
from models.records import Record
from models.values import Json
from tui.config import Profile
from tui.conversation.log import Log
from tui.conversation.ports import Service
from tui.conversation.state import Conversation

QUOTA_RESENDS = 3
BUSY_LOOP_SECONDS = 0.008  # how long a loop that never suspends may keep the keys waiting
LAST_FRAMES_SECONDS = 5  # from a response's calls to its end, at most
MAX_FRAMES_AHEAD = 2000  # of the log; taking in more at once would hold up the keys


class Session:
    def __init__(self, log: Log, profile: Profile, service: Service | None = None) -> None:
        """With no service the session can only be read, as in a replay."""
        self.log = log
        self.profile = profile
        self.service = service
        self.waits_out_quota = bool(service and service.resends_on_quota)
        self.resend_at: float | None = None  # when a request refused with 429 goes again
        self.queue: deque[tuple[Input, ...]] = deque()
        self.staged: list[Input] = []  # variables and attachments that go with the next turn
        self.line: Callable[[Json], None] | None = None  # sends a frame over an open call
        self._exchange: asyncio.Task[None] | None = None
        self._stopping = asyncio.Lock()
        log.listeners.append(self._follow_call)

    @property
    def conversation(self) -> Conversation:
        return self.log.conversation

    @property
    def busy(self) -> bool:
        """Whether an HTTP exchange is under way."""
        return self._exchange is not None

    @property
    def can_retry(self) -> bool:
        conversation = self.conversation
        turn = conversation.turn
        unfinished = turn.state in ("failed", "stopped") and not turn.answered
        at_rest = self.log.applied and not self.busy
        return bool(self.service and unfinished and conversation.last_sent and at_rest)

    def seconds(self, turn: Turn) -> float:
        """How long the service has worked on a turn so far."""
        if turn.running_since is None:
            return turn.seconds
        now = time.time() if self.service else self.log.recent(len(self.log) - 1)[0].at
        return turn.seconds + max(now - turn.running_since, 0)

    def send(self, *inputs: Input) -> None:
        """Begin a turn or answer its calls. During an exchange the inputs wait in the queue."""
        if has_answers(inputs):
            self._dispatch(inputs)
        else:
            self._dispatch((*self._undelivered_variables(), *self.staged, *inputs))
            self.staged.clear()
        self.log.tell()

    def hold(self, *inputs: Input) -> None:
        """Queue a turn behind the calls that wait."""
        inputs = (*self.staged, *inputs)
        self._live_service().frame(inputs)
        self.queue.append(inputs)
        self.staged.clear()
        self.log.tell()

    def stage(self, item: Input) -> None:
        """Hold an input for the next turn. One that the service cannot take is refused now."""
        self._live_service().frame([item])
        self.staged.append(item)
        self.log.tell()

    def retry(self) -> None:
        """Send the last inputs again. Only the user may ask for this."""
        if self.can_retry:
            self._dispatch(self.conversation.last_sent)
            self.log.tell()

    async def stop(self) -> None:
        """Stop listening. Neither service can cancel a turn, so it may still run."""
        async with self._stopping:  # quitting can overtake Esc
            if not (exchange := self._exchange):
                return
            exchange.cancel()
            await asyncio.wait([exchange])
            await self.log.flush()
            if self.conversation.turn.state == "running":
                self.log.add("stop")
                await self.log.flush()
            self._exchange = None
            self.log.tell()

    async def idle(self) -> None:
        """Wait until no exchange runs."""
        while self._exchange and not self._exchange.done():
            await asyncio.wait([exchange := self._exchange])
            if not exchange.cancelled():
                exchange.result()

    async def hear_calls_out(self) -> None:
        """Calls show a moment before their response ends, and only then do they wait."""
        if self.conversation.pending:
            await self.log.flush()  # their answers may have just gone
        if self.conversation.pending and self._exchange:
            await asyncio.wait([self._exchange], timeout=LAST_FRAMES_SECONDS)

    async def aclose(self) -> None:
        await self.stop()
        await self.log.flush()
        if self.service:
            await self.service.aclose()

    def _live_service(self) -> Service:
        if not self.service:
            raise InputError("This session can only be read.")
        return self.service

    def _dispatch(self, inputs: tuple[Input, ...]) -> None:
        """Send or queue exactly these."""
        service = self._live_service()
        if self.conversation.ended:
            raise CallboardError("The agent has ended this session.")
        frame = service.frame(inputs)
        if self.line:
            self.log.add("sent", frame)
            self.line(frame)
        elif not self.busy:
            position = self.log.add("sent", frame)
            self._exchange = asyncio.create_task(self._run(service, frame, position))
        elif has_answers(inputs):
            self.queue.appendleft(inputs)
        else:
            self.queue.append(inputs)

    def _undelivered_variables(self) -> list[Input]:
        """A new message may stand in for one that failed, and it needs the same variables."""
        turn = self.conversation.turn
        if turn.state != "failed" or turn.first_byte is not None or self.busy:
            return []
        return [item for item in self.conversation.last_sent if isinstance(item, SetVariables)]

    async def _run(self, service: Service, frame: Json, position: int) -> None:
        await self.log.flush()  # so that whatever may have run is on record
        before = self.log.recent(0, position - 1)
        try:
            await self._exchange_patiently(service, frame, before)
        except ServiceError as error:
            self.log.add("failure", error.failure)
        else:
            self.log.add("done")
        await self.log.flush()
        self._exchange = None
        self._send_queued()
        self.log.tell()

    async def _exchange_patiently(self, service: Service, frame: Json, log: list[Record]) -> None:
        for resends_left in reversed(range(QUOTA_RESENDS + 1)):
            try:
                return await self._listen(service, frame, log)
            except ServiceError as error:
                delay = error.failure.retry_after
                if delay is None or not (self.waits_out_quota and resends_left):
                    raise
            self.resend_at = time.time() + delay
            self.log.tell()
            try:
                await asyncio.sleep(delay)
            finally:
                self.resend_at = None
        return None

    async def _listen(self, service: Service, frame: Json, log: list[Record]) -> None:
        async with aclosing(service.exchange(frame, log)) as frames:
            async for received in frames:
                if self.log.add("received", received) - len(self.log) > MAX_FRAMES_AHEAD:
                    await self.log.flush()

    def _follow_call(self, _: object) -> None:
        """A call has no exchange whose end would release the queue."""
        if self.line and self.log.applied:
            self._send_queued()

    def _send_queued(self) -> None:
        """A message waits while calls do, and after a failure or the end: it may no longer fit."""
        if not self.queue or self.conversation.ended:
            return
        state = self.conversation.turn.state
        if state == "done" or (state == "waiting" and has_answers(self.queue[0])):
            self._dispatch(self.queue.popleft())
