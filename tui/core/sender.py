"""Decides what a session sends next, and sends it over HTTP or the voice call."""

import time
from collections.abc import Sequence
from functools import partial

from models import events as ev
from models.errors import CallboardError, InputError
from models.inputs import Input, SetVariables
from tui.config import Profile
from tui.conversation.log import Log
from tui.conversation.ports import Service
from tui.core.answering import Answering
from tui.core.changes import ActivityChanged, Notify
from tui.core.exchange import Exchange
from tui.core.outbox import OutboxKeeper
from tui.services.capabilities import CAPABILITIES
from tui.services.connect import open_socket
from tui.voice.call import VoiceCall


class Sender:
    def __init__(
        self,
        log: Log,
        service: Service | None,
        keeper: OutboxKeeper,
        tools: Answering,
        notify: Notify,
    ) -> None:
        self.exchange: Exchange | None = None
        self.voice_call: VoiceCall | None = None
        self.quota_frees_at = 0.0  # after a turn that was refused for its quota
        self._log = log
        self._service = service
        self._keeper = keeper
        self._tools = tools
        self._notify = notify
        self._capabilities = CAPABILITIES[log.conversation.start.service]
        self._resends_on_quota = self._capabilities.resends_on_quota
        self._sent_position = -1  # in the log, of the latest frame that went over the voice call
        self._queue_is_held = False  # behind tool calls, and then until their turn has ended
        self._skips_calls = self._advancing = self._closed = False

    @property
    def can_send(self) -> bool:
        """Whether the conversation shows the latest request, and no other is under way."""
        ending_call = self.voice_call and self.voice_call.hung_up
        return not (self.exchange or ending_call) and len(self._log) > self._sent_position

    @property
    def can_retry(self) -> bool:
        conversation = self._log.conversation
        turn = conversation.turn
        unfinished = turn.state in ("failed", "stopped") and not turn.answered
        return bool(self._service and unfinished and conversation.last_sent and self.can_send)

    def validate(self, inputs: Sequence[Input]) -> None:
        self._live_service().frame(inputs)

    def send(self, inputs: Sequence[Input]) -> None:
        self._refuse_if_ended()
        outbox = self._keeper.outbox
        message = (*self._undelivered_variables(), *outbox.preset, *outbox.staged, *inputs)
        self.validate(inputs or message)  # staged inputs were validated, and may be large
        self._keeper.enqueue(message)
        self.advance()

    def skip_calls(self) -> None:
        self._skips_calls = bool(self._keeper.outbox.queue and self._log.conversation.pending)
        self.advance()

    def retry(self) -> None:
        if self.can_retry:
            self._dispatch(self._log.conversation.last_sent)

    def never_resend(self) -> None:
        self._resends_on_quota = False

    def start_call(self, profile: Profile, records_microphone: bool) -> VoiceCall:
        if self.voice_call:
            return self.voice_call
        if not (self._service and self._capabilities.voice):
            raise InputError("Voice calls need a live CES agent.")
        self._refuse_if_ended()
        if self.exchange:
            raise CallboardError("A voice call can start once this turn is over.")
        connect = partial(open_socket, self._service, profile)
        self.voice_call = VoiceCall(
            self._log, connect, profile.timeout, self._on_activity, records_microphone
        )
        self._notify(ActivityChanged())
        return self.voice_call

    async def stop(self) -> None:
        self._keeper.return_queue()
        if exchange := self.exchange:
            exchange.stop()
            await exchange.wait()

    async def aclose(self) -> None:
        """End the voice call and the exchange, and send nothing more."""
        self._closed = True
        if call := self.voice_call:
            call.hang_up()
            await call.ended()
        await self.stop()

    def follow(self, event: ev.Event) -> None:
        """Take note of an event that has just been logged."""
        if isinstance(event, ev.Failed | ev.Stopped | ev.Ended):
            self._keeper.return_queue()  # it was written for an answer that did not come
        if isinstance(event, ev.Failed) and event.failure.retry_after:
            self.quota_frees_at = time.time() + event.failure.retry_after

    def advance(self) -> None:
        """Send whatever is next: the tool answers if all are ready, or else the oldest message."""
        if self._advancing or self._closed:
            return
        self._advancing = True  # the steps below report changes, each of which leads back here
        try:
            self._tools.follow()
            if self.can_send and (inputs := self._next_inputs()):
                self._dispatch(inputs)
        finally:
            self._advancing = False

    def _next_inputs(self) -> Sequence[Input]:
        conversation, queue = self._log.conversation, self._keeper.outbox.queue
        if not queue:
            self._queue_is_held = self._skips_calls = False
        if self._skips_calls:
            return self._keeper.dequeue()
        if conversation.pending:
            self._queue_is_held = bool(queue)
            return self._tools.take_answers()
        held = self._queue_is_held and conversation.turn.state == "running"
        return self._keeper.dequeue() if queue and not held else ()

    def _dispatch(self, inputs: Sequence[Input]) -> None:
        service = self._live_service()
        frame = service.frame(inputs)
        self._skips_calls, self.quota_frees_at = False, 0
        if self.voice_call:
            self._sent_position = self._log.add("sent", frame)
            self.voice_call.post(frame)
        else:
            resends = self._resends_on_quota
            self.exchange = Exchange(self._log, service, frame, resends, self._on_activity)
        self._keeper.save_typing()
        self._notify(ActivityChanged())

    def _undelivered_variables(self) -> list[Input]:
        """Return the variables of a message that failed, since a new one may stand in for it."""
        conversation = self._log.conversation
        undelivered = conversation.turn.state == "failed" and conversation.turn.first_byte is None
        if not (undelivered and self.can_send) or self._keeper.outbox.queue:
            return []
        return [item for item in conversation.last_sent if isinstance(item, SetVariables)]

    def _live_service(self) -> Service:
        if not self._service:
            raise InputError("This session can only be read.")
        return self._service

    def _refuse_if_ended(self) -> None:
        if self._log.conversation.ended:
            raise CallboardError("The agent has ended this session.")

    def _on_activity(self) -> None:
        if self.exchange and self.exchange.over:
            self.exchange = None
        if self.voice_call and self.voice_call.state == "ended":
            self.voice_call = None
        self.advance()
        self._notify(ActivityChanged())
