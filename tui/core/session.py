"""One session: takes the intents of its front ends, and tells them what changed."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from models import events as ev
from models.entries import Entry, Turn
from models.errors import CallboardError, InputError
from models.inputs import Answer, Input, Say, SetVariables
from models.outbox import Outbox
from models.records import Record
from tui.config import Profile
from tui.conversation.audience import agent_name
from tui.conversation.log import Log
from tui.conversation.ports import Service
from tui.conversation.state import Conversation
from tui.core import changes
from tui.core.agent_info import AgentInfo
from tui.core.agents import Agent
from tui.core.answering import Answering
from tui.core.continuing import LARGE_HISTORY, history_is_large, questions_in
from tui.core.exchange import Exchange
from tui.core.outbox import Message, OutboxKeeper
from tui.services.capabilities import CAPABILITIES
from tui.services.connect import open_socket
from tui.voice.call import VoiceCall

if TYPE_CHECKING:
    from tui.core.replay import Replayer
    from tui.storage.store import Store


class Opening(NamedTuple):
    """What a session starts with, beside its log."""

    agent: Agent | None = None  # whom a new session from this one would talk to
    outbox: Outbox = Outbox()
    welcome: tuple[Entry, ...] = ()  # shown above the conversation, and never logged
    records: tuple[Record, ...] = ()  # added to the log by `begin`
    remark: str = ""
    first_message: Message = ()
    voice_call: bool = False
    records_microphone: bool = False
    old_answers: tuple[Answer, ...] = ()  # proposed when their calls recur
    changing: Answer | None = None  # the one of them that the user came to change
    replayer: "Replayer | None" = None
    release: Callable[[], None] | None = None  # frees the stored session that was resumed


class Session:
    """Front ends read its attributes and call its methods. They assign to none of its fields."""

    def __init__(
        self,
        log: Log,
        profile: Profile,
        service: Service | None = None,
        opening: Opening | None = None,
        store: "Store | None" = None,
        attended: bool = False,
    ) -> None:
        """With no service it can only be read. `attended` says that a person can answer tools."""
        self.log = log
        self.profile = profile
        self.service = service
        self.opening = opening or Opening()
        self.store = store
        self.capabilities = CAPABILITIES[log.conversation.start.service]
        self.voice_call: VoiceCall | None = None
        self._subscribers: list[changes.Notify] = []
        self._keeper = OutboxKeeper(self.opening.outbox, log, self._notify)
        self.tools = Answering(log, profile.tools, service, self._keeper, attended, self._on_tools)
        self.agent = AgentInfo(log, service, self._notify)
        self._attended = attended
        self._exchange: Exchange | None = None
        self._resends_on_quota = self.capabilities.resends_on_quota
        self._quota_frees_at = 0.0
        self._sent_position = -1  # in the log, of the latest frame that went over the voice call
        self._queue_is_held = False  # it has waited for tool calls, so it waits for their turn too
        self._skips_calls = self._advancing = self._closed = False
        self._store_error = ""
        self._offered_fresh = self.opening.remark == LARGE_HISTORY
        log.listeners.append(self._on_logged)

    # What front ends read.

    @property
    def conversation(self) -> Conversation:
        return self.log.conversation

    @property
    def outbox(self) -> Outbox:
        return self._keeper.outbox

    @property
    def id(self) -> str:
        """The session's id in the store, or "" if it is kept off the disk."""
        return self.log.archive.id if self.log.archive else ""

    @property
    def agent_key(self) -> str:
        return self.conversation.start.agent_key

    @property
    def busy(self) -> bool:
        """Whether an HTTP exchange is under way."""
        return self._exchange is not None

    @property
    def working(self) -> bool:
        """Whether a request or a tool's command is under way."""
        running = any(pending.state == "running" for pending in self.tools.pending)
        return running or not self._can_send

    @property
    def resend_at(self) -> float | None:
        """When a request that was refused for its quota goes again."""
        return self._exchange.resend_at if self._exchange else None

    @property
    def quota_wait(self) -> float:
        """The seconds until a request that was refused for its quota may go again."""
        return max((self.resend_at or self._quota_frees_at) - time.time(), 0)

    @property
    def can_retry(self) -> bool:
        turn = self.conversation.turn
        unfinished = turn.state in ("failed", "stopped") and not turn.answered
        return bool(self.service and unfinished and self.conversation.last_sent and self._can_send)

    def seconds(self, turn: Turn) -> float:
        """Return how long the service has worked on a turn so far."""
        if turn.running_since is None:
            return turn.seconds
        now = time.time() if self.service else self.log.recent(len(self.log) - 1)[0].at
        return turn.seconds + max(now - turn.running_since, 0)

    def validate(self, *inputs: Input) -> None:
        """Raise InputError if the service cannot take these inputs."""
        self._live_service().frame(inputs)

    def subscribe(self, notify: changes.Notify) -> Callable[[], None]:
        """Have each change reported, until the returned function is called."""
        self._subscribers.append(notify)
        return partial(self._subscribers.remove, notify)

    async def until(self, condition: Callable[[], object]) -> None:
        """Wait until a condition on this session holds."""
        changed = asyncio.Event()
        unsubscribe = self.subscribe(lambda _: changed.set())
        try:
            while not condition():
                await changed.wait()
                changed.clear()
        finally:
            unsubscribe()

    async def idle(self) -> None:
        """Wait until no HTTP exchange is under way."""
        await self.until(lambda: not self.busy)

    # Intents.

    async def begin(self) -> None:
        """Do what the session was opened to do. Subscribe first, so as to miss nothing."""
        opening = self.opening
        self._keeper.return_queue()  # it was queued in an earlier run, and may no longer fit
        if self.outbox.holds_input:
            self._keeper.save()
        self.tools.offer(opening.old_answers, opening.changing)
        self.log.extend(opening.records)
        await self.log.flush()
        if opening.remark:
            self._notify(changes.Remark(opening.remark))
        self.look_up_agent()
        if self._attended:
            self.agent.describe()
        if opening.voice_call:
            self.start_call()
        if opening.first_message:
            self.send(*opening.first_message)
        self._advance()

    def look_up_agent(self) -> None:
        """Learn the agent's name in the background, and warn of inputs that do not fit it."""
        self.agent.identify(keeps_name=bool(self.opening.agent and self.opening.agent.is_titled))
        self.agent.check_variables(self.profile.variables)

    def set_draft(self, draft: str) -> None:
        self._keeper.set_draft(draft)

    def stage(self, item: Input) -> None:
        """Keep an input for the next message."""
        self.validate(item)
        self._keeper.stage(item)
        if isinstance(item, SetVariables):
            self.agent.check_variables(item.values)

    def send(self, *inputs: Input) -> None:
        """Queue a message. It goes once those before it, and any tool calls, are dealt with."""
        if self.conversation.ended:
            raise CallboardError("The agent has ended this session.")
        undelivered, outbox = self._undelivered_variables(), self.outbox
        message = (*undelivered, *outbox.preset, *outbox.staged, *inputs)
        self.validate(*(inputs or message))  # staged inputs were validated, and may be large
        self._keeper.enqueue(message)
        self._advance()

    def choose(self, choice: ev.Choice) -> None:
        """Send a choice, having told the widgets that offered it that they were shown."""
        waiting = self.tools.unanswered
        if all(pending.call.usual_result for pending in waiting):
            for pending in waiting:
                self.tools.answer(pending, Answer.result(pending.call, pending.call.usual_result))
        self.send(Say(choice.utterance))

    def skip_calls(self) -> None:
        """Let the oldest queued message go, and leave the tool calls that hold it unanswered."""
        self._skips_calls = bool(self.outbox.queue and self.conversation.pending)
        self._advance()

    def take_back(self, count: int) -> None:
        """Return the newest queued messages to the draft."""
        self._keeper.return_queue(keep=max(len(self.outbox.queue) - count, 0))

    def clear_outbox(self) -> None:
        """Return the queued text to the draft, and drop every other unsent input."""
        self._keeper.return_queue()
        self._keeper.drop_staged()

    def retry(self) -> None:
        """Send the last inputs again. Only the user may ask for this."""
        if self.can_retry:
            self._dispatch(self.conversation.last_sent)

    def leave_quota_to_caller(self) -> None:
        """Let a refusal for quota fail the turn at once, so that many sessions can share a wait."""
        self._resends_on_quota = False

    async def stop(self) -> None:
        """Stop listening to the response, and return the queue to the draft."""
        self._keeper.return_queue()
        if exchange := self._exchange:
            exchange.stop()
            await exchange.wait()

    def start_call(self) -> VoiceCall:
        """Return the voice call, having placed it if there is none. Messages then go over it."""
        if self.voice_call:
            return self.voice_call
        if not (self.service and self.capabilities.voice):
            raise InputError("Calls need a live CES agent.")
        if self.conversation.ended:
            raise CallboardError("The agent has ended this session.")
        if self.busy:
            raise CallboardError("A call can start once this turn is over.")
        connect = partial(open_socket, self.service, self.profile)
        timeout, recording = self.profile.timeout, self.opening.records_microphone
        self.voice_call = VoiceCall(self.log, connect, timeout, self._on_activity, recording)
        self._notify(changes.ActivityChanged())
        return self.voice_call

    def prepare_to_speak(self) -> VoiceCall:
        """Return the voice call, having sent the staged inputs, which speech cannot carry."""
        call, outbox = self.start_call(), self.outbox
        blocked = self.conversation.pending or self.conversation.ended
        if (outbox.staged or outbox.preset) and not blocked:
            self.send()
        return call

    def mark_playback_cut(self, seconds: float) -> None:
        """Record that the user heard only so much of the latest spoken reply."""
        self.log.add("cut", round(seconds, 2))

    async def rename(self, title: str) -> None:
        if not (self.store and self.id) or self.log.store_error:
            raise CallboardError("This session is not stored.")
        if not self.conversation.turn.number:  # a session with an empty log is not stored
            self.log.add("note", f"This session is called {title}.")
        await self.log.flush()
        await asyncio.to_thread(self.store.rename, self.id, title)

    async def title(self) -> str:
        """Return the stored title, or else the first question, or else the agent's name."""
        if self.store and self.id:
            with suppress(CallboardError):  # it may not be stored yet
                if title := (await asyncio.to_thread(self.store.find, self.id)).title:
                    return title
        return next(iter(questions_in(self.conversation)), agent_name(self.conversation.start))

    async def aclose(self) -> None:
        """End the call, the exchange and the commands, and store what was not sent."""
        self._closed = True
        self._keeper.save_typing()
        if call := self.voice_call:
            call.hang_up()
            await call.ended()
        await self.stop()
        await self.tools.aclose()
        await self.agent.aclose()
        self._keeper.save_typing()
        await self.log.flush()
        if self.service:
            await self.service.aclose()
        if self.log.archive:
            self.log.archive.release()
        if self.opening.release:  # with --no-save, it is not the log's archive
            self.opening.release()

    # Sending.

    @property
    def _can_send(self) -> bool:
        """Whether the conversation shows the latest request, and no other is under way."""
        ending_call = self.voice_call and self.voice_call.hung_up
        return not (self.busy or ending_call) and len(self.log) > self._sent_position

    def _advance(self) -> None:
        """Send whatever is next: the tool answers if all are ready, or else the oldest message."""
        if self._advancing or self._closed:
            return
        self._advancing = True  # the steps below report changes, each of which leads back here
        try:
            self.tools.follow()
            if self._can_send and (inputs := self._next_inputs()):
                self._dispatch(inputs)
        finally:
            self._advancing = False

    def _next_inputs(self) -> Sequence[Input]:
        conversation = self.conversation
        if not self.outbox.queue:
            self._queue_is_held = self._skips_calls = False
        if self._skips_calls:
            return self._keeper.dequeue()
        if conversation.pending:
            self._queue_is_held = bool(self.outbox.queue)
            return self.tools.take_answers()
        held = self._queue_is_held and conversation.turn.state == "running"
        return self._keeper.dequeue() if self.outbox.queue and not held else ()

    def _dispatch(self, inputs: Sequence[Input]) -> None:
        service = self._live_service()
        frame = service.frame(inputs)
        self._skips_calls, self._quota_frees_at = False, 0
        for pending in self.tools.pending:
            if pending.answer and pending.answer in inputs and not pending.by_user:
                self.agent.check_answer(pending.answer)
        if self.voice_call:
            self._sent_position = self.log.add("sent", frame)
            self.voice_call.post(frame)
        else:
            resends = self._resends_on_quota
            self._exchange = Exchange(self.log, service, frame, resends, self._on_activity)
        self._keeper.save_typing()
        self._notify(changes.ActivityChanged())

    def _live_service(self) -> Service:
        if not self.service:
            raise InputError("This session can only be read.")
        return self.service

    def _undelivered_variables(self) -> list[Input]:
        """Return the variables of a message that failed, since a new one may stand in for it."""
        turn = self.conversation.turn
        if turn.state != "failed" or turn.first_byte is not None or self.outbox.queue:
            return []
        last_sent = self.conversation.last_sent if self._can_send else ()
        return [item for item in last_sent if isinstance(item, SetVariables)]

    # Changes.

    def _notify(self, change: changes.Change) -> None:
        for notify in list(self._subscribers):
            notify(change)

    def _on_logged(self, events: Sequence[ev.Event]) -> None:
        for event in events:
            if isinstance(event, ev.Failed | ev.Stopped | ev.Ended):
                self._keeper.return_queue()  # it was written for an answer that did not come
            if isinstance(event, ev.Failed) and event.failure.retry_after:
                self._quota_frees_at = time.time() + event.failure.retry_after
        if self.log.store_error != self._store_error:
            self._store_error = error = self.log.store_error
            text = f"{error} This session is not being saved." if error else "Saving again."
            self._notify(changes.Remark(text, problem=bool(error)))
        self._notify(changes.Logged(events))
        self._advance()

    def _offer_fresh(self) -> None:
        """Say, once, that the history which each question resends has grown large."""
        if not self._offered_fresh and history_is_large(self.conversation.start, self.log.recent()):
            self._offered_fresh = True
            self._notify(changes.Remark(LARGE_HISTORY))

    def _on_tools(self, change: changes.Change) -> None:
        self._notify(change)
        self._advance()

    def _on_activity(self) -> None:
        if self._exchange and self._exchange.over:
            self._exchange = None
            self._offer_fresh()
        if self.voice_call and self.voice_call.state == "ended":
            self.voice_call = None
        self._advance()
        self._notify(changes.ActivityChanged())
