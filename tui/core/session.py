"""One session: takes the intents of its front ends, and tells them what changed."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from models import events as ev
from models.entries import Turn
from models.errors import CallboardError
from models.inputs import Answer, Input, Say, SetVariables
from models.outbox import Outbox
from models.records import Feedback, Record
from models.values import JsonObject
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
from tui.core.costs import read_costs
from tui.core.outbox import Message, OutboxKeeper
from tui.core.own_sql import OwnSql
from tui.core.sender import Sender
from tui.services.capabilities import CAPABILITIES
from tui.voice.call import VoiceCall

if TYPE_CHECKING:
    from tui.core.replay import Replayer
    from tui.storage.store import Store

REMARK_DELAY_SECONDS = 0.5


class Opening(NamedTuple):
    """What a session starts with, beside its log."""

    agent: Agent | None = None  # whom a new session from this one would talk to
    outbox: Outbox = Outbox()
    introduces: bool = False  # the agent is introduced above the conversation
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
        self.closed = False
        self.given_title = ""  # by `rename`
        self._subscribers: list[changes.Notify] = []
        self._keeper = OutboxKeeper(self.opening.outbox, log, self._notify)
        self.tools = Answering(log, profile.tools, service, self._keeper, attended, self._on_tools)
        self.agent = AgentInfo(log, service, lambda: self.outbox, self._notify)
        self._attended = attended
        self._sender = Sender(log, service, self._keeper, self.tools, self._notify)
        self.sql = OwnSql(log)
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
    def voice_call(self) -> VoiceCall | None:
        return self._sender.voice_call

    @property
    def busy(self) -> bool:
        """Whether an HTTP exchange is under way."""
        return self._sender.exchange is not None

    @property
    def working(self) -> bool:
        """Whether a request or a tool's command is under way."""
        running = any(pending.state == "running" for pending in self.tools.pending)
        return running or not self._sender.can_send

    @property
    def resend_at(self) -> float | None:
        """When a request that was refused for its quota goes again."""
        return self._sender.exchange.resend_at if self._sender.exchange else None

    @property
    def quota_wait(self) -> float:
        """The seconds until a request that was refused for its quota may go again."""
        return max((self.resend_at or self._sender.quota_frees_at) - time.time(), 0)

    @property
    def can_retry(self) -> bool:
        return self._sender.can_retry

    def seconds(self, turn: Turn) -> float:
        """Return how long the service has worked on a turn so far."""
        if turn.running_since is None:
            return turn.seconds
        now = time.time() if self.service else self.log.recent(len(self.log) - 1)[0].at
        return turn.seconds + max(now - turn.running_since, 0)

    def validate(self, *inputs: Input) -> None:
        """Raise InputError if the service cannot take these inputs."""
        self._sender.validate(inputs)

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
        if self._attended and not self.conversation.start.visitor:  # it takes many requests
            self.agent.describe()
        if self.store and opening.introduces:
            self.agent.list_recent(self.store)
        if opening.voice_call:
            self.start_call()
        if opening.first_message:
            self.send(*opening.first_message)
        self._sender.advance()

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
        self._sender.send(inputs)

    def choose(self, choice: ev.Choice) -> None:
        """Send a choice, having told the widgets that offered it that they were shown."""
        waiting = self.tools.unanswered
        if all(pending.call.usual_result for pending in waiting):
            for pending in waiting:
                self.tools.answer(pending, Answer.result(pending.call, pending.call.usual_result))
        self.send(Say(choice.utterance))

    def skip_calls(self) -> None:
        """Send the oldest queued message now, and leave the waiting tool calls unanswered."""
        self._sender.skip_calls()

    def take_back(self, count: int) -> None:
        """Return the newest queued messages to the draft."""
        self._keeper.return_queue(keep=max(len(self.outbox.queue) - count, 0))

    def clear_outbox(self) -> None:
        """Return the queued text to the draft, and drop every other unsent input."""
        self._keeper.return_queue()
        self._keeper.drop_staged()

    def retry(self) -> None:
        """Send the last inputs again. Only the user may ask for this."""
        self._sender.retry()

    def leave_quota_to_caller(self) -> None:
        """Let a refusal for quota fail the turn at once, so that many sessions can share a wait."""
        self._sender.never_resend()

    async def stop(self) -> None:
        """Stop listening to the response, and return the queue to the draft."""
        await self._sender.stop()

    def start_call(self) -> VoiceCall:
        """Return the voice call, having placed it if there is none. Messages then go over it."""
        return self._sender.start_call(self.profile, self.opening.records_microphone)

    def prepare_to_speak(self) -> VoiceCall:
        """Return the voice call, having sent the staged inputs, which speech cannot carry."""
        call, outbox = self.start_call(), self.outbox
        blocked = self.conversation.pending or self.conversation.ended
        if (outbox.staged or outbox.preset) and not blocked:
            self.send()
        return call

    def mark_playback_cut(self, seconds: float) -> None:
        """Record that the user heard only the first seconds of the latest spoken reply."""
        self.log.add("cut", round(seconds, 2))

    def keep_chart(self, spec: JsonObject) -> None:
        """Add a chart of the user's own to the chat. It is never sent."""
        self.log.add("chart", spec)

    async def read_costs(self) -> str:
        """Look up the jobs that have no cost yet. Return why some are still unread, or ""."""
        return await read_costs(self.log, self.service.catalogue if self.service else None)

    def add_feedback(self, feedback: Feedback) -> None:
        self.log.add("feedback", feedback)

    async def rename(self, title: str) -> None:
        if not (self.store and self.id) or self.log.store_error:
            raise CallboardError("This session is not stored.")
        if not self.conversation.turn.number:  # a session with an empty log is not stored
            self.log.add("note", f"This session is called {title}.")
        await self.log.flush()
        await asyncio.to_thread(self.store.rename, self.id, title)
        self.given_title = title
        self._notify(changes.ActivityChanged())

    async def title(self) -> str:
        """Return the stored title, or else the first question, or else the agent's name."""
        if self.store and self.id:
            with suppress(CallboardError):  # it may not be stored yet
                if title := (await asyncio.to_thread(self.store.find, self.id)).title:
                    return title
        return next(iter(questions_in(self.conversation)), agent_name(self.conversation.start))

    async def aclose(self) -> None:
        """End the call, the exchange and the commands, and store what was not sent."""
        self.closed = True
        self._notify(changes.ActivityChanged())
        self.sql.close()
        self._keeper.save_typing()
        await self._sender.aclose()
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

    # Changes.

    def _notify(self, change: changes.Change) -> None:
        for notify in list(self._subscribers):
            notify(change)

    def _on_logged(self, events: Sequence[ev.Event]) -> None:
        for event in events:
            if isinstance(event, ev.Text):  # a stream is mostly this
                continue
            self._sender.follow(event)
            if isinstance(event, ev.Sent):
                self._check_automatic_answers()
                self._offer_fresh()
            elif isinstance(event, ev.Completed) and not self._offered_fresh:
                # A remark moves the screen, so the answer is drawn first.
                asyncio.get_running_loop().call_later(REMARK_DELAY_SECONDS, self._offer_fresh)
        if self.log.store_error != self._store_error:
            self._store_error = error = self.log.store_error
            text = f"{error} This session is not being saved." if error else "Saving again."
            self._notify(changes.Remark(text, problem=bool(error)))
        self._notify(changes.Logged(events))
        self._sender.advance()

    def _check_automatic_answers(self) -> None:
        """Warn of an answer that was sent against its tool's schema, with nobody to see it."""
        for pending in self.tools.pending:
            if pending.answer and pending.state == "sent" and not pending.by_user:
                self.agent.check_answer(pending.answer)

    def _offer_fresh(self) -> None:
        """Say, once, that the history which each question resends has grown large."""
        if not self._offered_fresh and history_is_large(self.conversation.start, self.log.recent()):
            self._offered_fresh = True
            self._notify(changes.Remark(LARGE_HISTORY))

    def _on_tools(self, change: changes.Change) -> None:
        self._notify(change)
        self._sender.advance()
