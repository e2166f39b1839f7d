"""A voice call: carries a session's frames both ways, and reconnects when the socket drops."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Literal, Protocol, TypeAlias

from msgspec.structs import replace

from models.errors import Failure, ServiceError, own_fault
from models.events import Audio, Completed, Event, Notice, Sent
from models.inputs import SetVariables
from models.pcm import is_speech
from models.records import Record
from models.sockets import Disconnected, Signal
from models.values import Json
from tui.conversation.log import Log
from tui.interpreter import BUSY_LOOP_SECONDS
from tui.voice.uplink import Uplink

RECONNECT_DELAYS = (0, 0.25, 0.5, 1, 2)
STEADY_SECONDS = 30  # after a connection this long, the count of reconnections starts again
OUTAGE_SECONDS = 30  # for the network to come back after a drop
REDIAL_SECONDS = 1
GAP_SECONDS = 1  # of quiet, after which tool calls are complete and a closing socket can go
RESUME_SECONDS = 10  # for a turn to go on after a reconnection
WATCH_SECONDS = 0.1
_MAY_HAVE_RUN = "The turn may have run all the same, so nothing was sent again."


class Socket(Protocol):
    """A call's connection. Its methods raise Disconnected once it is closed."""

    def audio_frame(self, samples: bytes) -> Json: ...

    async def send(self, frame: Json) -> None: ...

    async def receive(self) -> tuple[Json, Signal | None]: ...

    async def aclose(self) -> None: ...


OpenSocket: TypeAlias = Callable[[Sequence[Record]], Awaitable[Socket]]
"""Opens a socket to the session of this log. Raises ServiceError."""

CallState: TypeAlias = Literal["connecting", "open", "reconnecting", "ended"]


class VoiceCall:
    def __init__(
        self,
        log: Log,
        open_socket: OpenSocket,
        timeout: float,
        changed: Callable[[], None],
        record_microphone: bool = False,
    ) -> None:
        """Start the voice call. A turn fails after `timeout` seconds of silence from the agent."""
        self.state: CallState = "connecting"
        self.hung_up = False  # it takes no more frames, though it may not have ended yet
        self.failure: Failure | None = None  # why it ended, if not as it should
        self.uplink = Uplink(log.conversation.start.input_audio)
        self._log = log
        self._open_socket = open_socket
        self._timeout = timeout
        self._changed = changed
        self._record_microphone = record_microphone
        self._unsent: deque[Json] = deque()
        self._posted = asyncio.Event()
        self._leaving = False  # the server takes no more input on this socket
        self._active_at = time.monotonic()
        self._completed = False  # the latest activity was the end of a turn
        self._resumed = False  # nothing has been said or sent since a reconnection
        self._earlier = log.recent()  # without the inputs that wait for the socket
        log.listeners.append(self._follow)
        log.add("note", "Voice call started.")
        self._connection = asyncio.create_task(self._stay_connected())
        self._task = asyncio.create_task(self._end())

    @property
    def quiet_for(self) -> float:
        """Seconds since anything was said or sent. Silence and keep-alives do not count."""
        return time.monotonic() - self._active_at

    def hang_up(self) -> None:
        self.hung_up = True
        self._connection.cancel()

    async def ended(self) -> None:
        """Wait until the call is over, and the conversation shows it."""
        await asyncio.shield(self._task)

    def post(self, frame: Json) -> None:
        """Send a frame that was added to the log, once it is committed."""
        self._unsent.append(frame)
        self._posted.set()

    def _follow(self, events: Sequence[Event]) -> None:
        for event in filter(self._is_activity, events):
            self._active_at = time.monotonic()
            self._completed = isinstance(event, Completed)
            self._resumed &= isinstance(event, Notice)  # the reconnection itself adds one
        latest = next((event for event in reversed(events) if isinstance(event, Sent)), None)
        if latest and all(isinstance(item, SetVariables) for item in latest.inputs):
            self._log.add("done")  # variables alone get no reply

    def _is_activity(self, event: Event) -> bool:
        if isinstance(event, Audio):
            return event.speaker == "agent" and is_speech(event.data, event.format)
        return not (isinstance(event, Completed) and self._completed)

    def _enter(self, state: CallState) -> None:
        self.state = state
        self._changed()

    async def _end(self) -> None:
        await asyncio.wait([self._connection])
        self.hang_up()
        self._log.listeners.remove(self._follow)
        try:
            await self._log_ending()
        finally:
            self._enter("ended")

    async def _log_ending(self) -> None:
        hung_up = self._connection.cancelled()
        if not hung_up:
            error = self._connection.exception()
            self.failure = own_fault(error) if error else self._connection.result()
        await self._log.flush()
        conversation = self._log.conversation
        if self._unsent and not (self.failure or hung_up):
            self.failure = Failure(
                "network", "The voice call ended before your last input was sent."
            )
        if self.failure:
            self._log.add("failure", self.failure)
        elif conversation.turn.state == "running":
            self._log.add("stop" if hung_up and not conversation.ended else "done")
        self._log.add("note", "Voice call ended.")
        await self._log.flush()

    async def _stay_connected(self) -> Failure | None:
        delays = deque(RECONNECT_DELAYS)
        while True:
            began = time.monotonic()
            try:
                await self._connect()
                failure = Failure("cut", "The service keeps asking for a new connection.")
            except Disconnected as error:
                failure = error.failure
                await self._log.flush()
                if self._over:
                    return None
                if self.state == "connecting" or error.how == "refused":
                    return failure
                if error.how == "hung up" and not self._leaving:
                    return failure if self._log.conversation.turn.state == "running" else None
            except ServiceError as error:
                return error.failure
            if self._over:
                return None
            if self.state == "open" and time.monotonic() - began > STEADY_SECONDS:
                delays = deque(RECONNECT_DELAYS)
            if not delays:
                return failure
            self._enter("reconnecting")
            await asyncio.sleep(delays.popleft())

    @property
    def _over(self) -> bool:
        return self._log.conversation.ended is not None

    async def _reopen_socket(self) -> Socket:
        """Open the socket again, waiting a while for the network. Raises ServiceError."""
        deadline = time.monotonic() + OUTAGE_SECONDS
        while True:
            try:
                return await self._open_socket(self._log.recent())
            except ServiceError as error:
                dropped = isinstance(error, Disconnected) and error.how == "dropped"
                transient = dropped or error.failure.kind == "network"
                if not transient or time.monotonic() > deadline:
                    raise ServiceError(self._after_drop(error.failure)) from None
            await asyncio.sleep(REDIAL_SECONDS)

    def _after_drop(self, failure: Failure) -> Failure:
        """Reword a failure to reconnect, since a turn may have been sent before the drop."""
        cause = f"The voice call dropped. {failure.cause.removesuffix(' Nothing was sent.')}"
        if self._log.conversation.turn.state != "running" or self._unsent:
            return replace(failure, cause=cause)
        return replace(failure, kind="cut", cause=cause, advice=f"{failure.advice} {_MAY_HAVE_RUN}")

    async def _connect(self) -> None:
        """Run one connection. Return once the server has said that it is leaving, and is quiet."""
        again = self.state == "reconnecting"
        socket = await (self._reopen_socket() if again else self._open_socket(self._earlier))
        self._earlier = []
        self._leaving, self._resumed, self._active_at = False, again, time.monotonic()
        if again:
            self._log.add("note", "Reconnected to the same session.")
        jobs = (
            self._receive(socket),
            self._send_inputs(socket),
            self._send_microphone(socket),
            self._watch_for_silence(),
        )
        tasks = [asyncio.create_task(job) for job in jobs]
        try:
            self._enter("open")
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await socket.aclose()

    async def _receive(self, socket: Socket) -> None:
        yielded_at = time.monotonic()
        while True:
            frame, signal = await socket.receive()
            self._log.add("received", frame)
            self._leaving |= signal == "going away"
            # An interruption's cut has to be logged before the next reply is.
            if signal == "interruption" or time.monotonic() - yielded_at > BUSY_LOOP_SECONDS:
                await self._log.flush()
                yielded_at = time.monotonic()

    async def _send_inputs(self, socket: Socket) -> None:
        with suppress(Disconnected):
            while not self._leaving:
                if self._unsent:
                    self._resumed = False
                    await self._log.flush()  # so that whatever may have run is on record
                    await socket.send(self._unsent.popleft())  # so it can never go twice
                else:
                    self._posted.clear()
                    await self._posted.wait()
        await _wait_until_cancelled()

    async def _send_microphone(self, socket: Socket) -> None:
        with suppress(Disconnected):
            while True:
                # Words would begin a new turn, and abandon the tool calls that wait.
                hold = bool(self._leaving or self._log.conversation.pending)
                saying_recording = self.uplink.saying_recording
                chunk = await self.uplink.next_chunk(hold)
                if saying_recording and not hold:
                    self._active_at = time.monotonic()
                    if not self.uplink.saying_recording:
                        self._changed()
                if self._over:
                    break
                frame = socket.audio_frame(chunk)
                if self._record_microphone and chunk != self.uplink.silence:
                    self._log.add("sent", frame)
                await socket.send(frame)
        await _wait_until_cancelled()

    async def _watch_for_silence(self) -> None:
        conversation = self._log.conversation
        while True:
            await asyncio.sleep(WATCH_SECONDS)
            await self._log.flush()
            quiet = self.quiet_for
            running = conversation.turn.state == "running"
            if quiet < GAP_SECONDS:
                continue
            if self._over or (self._leaving and (not running or self._unsent)):
                return
            if running and conversation.pending:
                self._log.add("done")
            elif running and self._resumed and quiet > RESUME_SECONDS:
                self._give_up_turn("The connection dropped during this turn.")
            elif running and quiet > self._timeout:
                self._give_up_turn(f"The agent was silent for {quiet:.0f} seconds.")

    def _give_up_turn(self, cause: str) -> None:
        self._log.add("failure", Failure("cut", cause, _MAY_HAVE_RUN))


async def _wait_until_cancelled() -> None:
    """Block a sender whose socket closed, so that the listener can read the remaining frames."""
    await asyncio.Future()
