"""The one loop that answers tool calls: by a prepared answer, a command or a person."""

import asyncio
import time
from collections.abc import Sequence

from models.entries import ToolExchange
from models.errors import BackEndError, CallboardError, UnansweredError
from models.inputs import Answer, ToolCall
from models.outbox import AnswerText, KeptAnswer
from tui.answer_json import answer_text, text_of, tidy
from tui.config import Tool
from tui.conversation.log import Log
from tui.conversation.ports import Service
from tui.core.changes import AnswerNeeded, Notify, PendingCallsChanged, Remark
from tui.core.outbox import OutboxKeeper
from tui.core.pending_call import PendingCall
from tui.core.prepared_answers import PreparedAnswers, parsed_answer
from tui.core.tasks import Tasks
from tui.core.tool_command import run_back_end

AUTOMATIC_ROUNDS = 25
COMMANDS_AT_ONCE = 8
FRESH_SECONDS = 60  # a resumed call that is older gets no automatic answer
ENDLESS = f"Stopped at the limit of {AUTOMATIC_ROUNDS} rounds of automatic answers in one turn."
MAY_HAVE_RUN = (
    "This tool's command or URL was started earlier, and may have run. It is not run again."
)
NOT_JSON = "The tool did not answer with valid JSON."
NOT_DELIVERED = "The answer did not get through."


class Answering:
    """Front ends may call its public methods, except `follow` and `take_answers`."""

    def __init__(
        self,
        log: Log,
        tools: dict[str, Tool],
        service: Service | None,
        outbox: OutboxKeeper,
        attended: bool,
        notify: Notify,
    ) -> None:
        """Unless it is `attended` by a person, calls are answered all together or not at all."""
        self.pending: list[PendingCall] = []
        self._log = log
        self._tools = tools
        self._service = service
        self._outbox = outbox
        self._attended = attended
        self._notify = notify
        self._prepared = PreparedAnswers(tools)
        self._resumed = list(log.conversation.pending)
        self._offered: list[Answer] = []
        self._changing: Answer | None = None
        self._commands: dict[PendingCall, asyncio.Task[None]] = {}
        self._tasks = Tasks()
        self._command_slots = asyncio.Semaphore(COMMANDS_AT_ONCE)
        self._rounds = self._rounds_turn = 0

    @property
    def unanswered(self) -> list[PendingCall]:
        return [pending for pending in self.pending if pending.state in ("open", "running")]

    @property
    def open_calls(self) -> list[PendingCall]:
        """The calls that only a person can answer."""
        return [pending for pending in self.pending if pending.state == "open"]

    def tool(self, call: ToolCall) -> Tool:
        return self._tools.get(call.name, Tool())

    def is_automatic(self, call: ToolCall) -> bool:
        return self._prepared.has(call) or self.tool(call).automatic is True

    def use(self, prepared: PreparedAnswers) -> None:
        """Answer the calls to come from these, in place of the profile's prepared answers."""
        self._prepared = prepared

    def offer(self, answers: Sequence[Answer], changing: Answer | None = None) -> None:
        """Propose each of these once, when its tool is next called. `changing` shows first."""
        self._offered, self._changing = list(answers), changing

    def edit(self, pending: PendingCall, text: AnswerText) -> None:
        """Keep what a person has written so far. Any output of the tool's command is discarded."""
        pending.by_user = True
        self._outbox.keep_answer(KeptAnswer(pending.call.name, pending.key, text))
        if pending.state in ("running", "ready"):
            pending.state = "open"
            self._notify(PendingCallsChanged())

    def answer(self, pending: PendingCall, answer: Answer) -> None:
        """Take a person's answer. The answers are sent together, once every call has one."""
        if pending.state != "sent":
            pending.state, pending.answer, pending.by_user = "ready", answer, True
            self._notify(PendingCallsChanged())

    def decline(self, reason: str) -> None:
        """Answer with an error each call that has no answer yet."""
        for pending in self.unanswered:
            self.answer(pending, Answer.error(pending.call, reason))

    def run_command(self, pending: PendingCall) -> None:
        """Run the tool's command, and propose its output for a person to check."""
        if pending in self.pending and pending.state != "sent":
            self._start_command(pending, sends_output=False)
            self._notify(PendingCallsChanged())

    def follow(self) -> None:
        """Make `pending` match the calls that wait in the conversation."""
        conversation = self._log.conversation
        waiting = conversation.pending if self._service else []
        if waiting and not self._attended and conversation.turn.state == "running":
            return  # more calls may come, and no command should run if one of them has no answer
        known = [(id(pending.exchange), pending.revision) for pending in self.pending]
        if known == [(id(exchange), exchange.revision) for exchange in waiting]:
            return
        before = dict(zip(known, self.pending, strict=True))
        self.pending, new = [], []
        for index, exchange in enumerate(waiting):
            if not (pending := before.pop((id(exchange), exchange.revision), None)):
                new.append(pending := PendingCall(exchange, index))
            self.pending.append(pending)
        for gone in before.values():
            self._stop_command(gone)
        all_answerable = self._attended or all(self.is_automatic(one.call) for one in waiting)
        for pending in new:
            self._begin(pending, all_answerable)
        self._notify(PendingCallsChanged())

    def take_answers(self) -> list[Answer]:
        """Return all the answers and mark them as sent, or none if any is still missing."""
        if self._log.conversation.turn.state in ("failed", "stopped"):
            for pending in self.pending:
                if pending.state == "ready" and not pending.by_user:
                    self._open(pending, "The turn did not finish, so this waits for you.")
        answers = [one.answer for one in self.pending if one.answer and one.state == "ready"]
        if not answers or len(answers) < len(self.pending):
            return []
        self._rounds = 0 if any(one.by_user for one in self.pending) else self._rounds + 1
        for pending, answer in zip(self.pending, answers, strict=True):
            pending.state = "sent"
            text = text_of(answer) if pending.by_user else None
            if text and self._written_for(pending):
                self._outbox.keep_answer(KeptAnswer(answer.call.name, pending.key, text, sent=True))
        return answers

    async def aclose(self) -> None:
        """Stop every command and look-up, and wait for them to end."""
        self._service = None
        await self._tasks.aclose()

    def _begin(self, pending: PendingCall, all_answerable: bool) -> None:
        """Start on a new call: answer it, run its command, or hand it to a person."""
        exchange, call, tool = pending.exchange, pending.call, self.tool(pending.call)
        if self._rounds_turn != self._log.conversation.turn.number:
            self._rounds, self._rounds_turn = 0, self._log.conversation.turn.number
        unasked = all_answerable and self._may_start_unasked(exchange)
        if exchange.answer:
            self._open(pending, NOT_DELIVERED, text_of(exchange.answer))
        elif exchange.command_started:
            self._open(pending, MAY_HAVE_RUN, self._written_for(pending))
        elif proposal := self._written_for(pending) or self._take_offered(pending):
            self._open(pending, proposal=proposal)
        elif unasked and self.is_automatic(call):
            self._answer_automatically(pending)
        elif unasked and self._attended and tool.has_back_end and not tool.confirm:
            self._start_command(pending, sends_output=False)
        else:
            usual = AnswerText(answer_text(call.usual_result)) if call.usual_result else None
            self._open(pending, proposal=usual)
        if self._attended:
            self._tasks.start(self._describe(pending))

    def _may_start_unasked(self, exchange: ToolExchange) -> bool:
        """Whether the call is new, or was resumed while fresh in a session that is being stored."""
        fresh = time.time() - exchange.asked_at < FRESH_SECONDS
        stored = bool(self._log.archive) and not self._log.store_error
        return exchange not in self._resumed or (fresh and stored)

    def _written_for(self, pending: PendingCall) -> AnswerText | None:
        kept = self._outbox.outbox.answers
        return next((one.answer for one in kept if one.call_key == pending.key), None)

    def _take_offered(self, pending: PendingCall) -> AnswerText | None:
        alike = [old for old in self._offered if old.call.name == pending.call.name]
        if not alike:
            return None
        offered = next((old for old in alike if old.call.args == pending.call.args), alike[0])
        pending.comes_first = offered is self._changing
        self._offered.remove(offered)
        return text_of(offered)

    def _answer_automatically(self, pending: PendingCall) -> None:
        if self._rounds >= AUTOMATIC_ROUNDS:
            endless = f"{ENDLESS} The agent still calls {pending.call.name}."
            self._fail(pending, UnansweredError(endless))
        elif not self._prepared.has(pending.call):
            self._start_command(pending, sends_output=True)
        else:
            try:
                self._make_ready(pending, self._prepared.take(pending.call))
            except CallboardError as error:
                self._fail(pending, error)

    def _start_command(self, pending: PendingCall, sends_output: bool) -> None:
        self._stop_command(pending)
        pending.state, pending.note = "running", ""
        self._commands[pending] = self._tasks.start(self._run_command(pending, sends_output))

    def _stop_command(self, pending: PendingCall) -> None:
        if command := self._commands.pop(pending, None):
            command.cancel()

    async def _run_command(self, pending: PendingCall, sends_output: bool) -> None:
        call = pending.call
        origin = "The URL's answer" if self.tool(call).url else "The command's output"
        try:
            async with self._command_slots:
                self._log.add("command", {"tool": call.name, "id": call.id})
                await self._log.flush()  # so that a resume knows that it may have run
                output = await run_back_end(self.tool(call), call, self._log.conversation)
            if pending.state != "running":  # a person has taken over
                return
            if sends_output:
                self._make_ready(pending, parsed_answer(call, output, origin))
            else:
                self._open(pending, proposal=AnswerText(tidy(output)))
        except CallboardError as error:
            if pending.state == "running":
                self._back_end_failed(pending, error, sends_output)
        self._notify(PendingCallsChanged())

    def _back_end_failed(
        self, pending: PendingCall, error: CallboardError, sends_output: bool
    ) -> None:
        summary = error.summary if isinstance(error, BackEndError) else NOT_JSON
        answer = Answer.error(pending.call, summary)
        if not self.tool(pending.call).send_failures:
            self._fail(pending, error)
        elif sends_output:
            self._make_ready(pending, answer)
            self._notify(Remark(f"{error} The agent is told that it failed.", is_detail=True))
        else:
            self._open(pending, str(error), text_of(answer))

    async def _describe(self, pending: PendingCall) -> None:
        address = pending.call.address
        if self._service and (info := await self._service.catalogue.called_tool(address)):
            pending.info = info
            self._notify(PendingCallsChanged())

    def _make_ready(self, pending: PendingCall, answer: Answer) -> None:
        pending.state, pending.answer, pending.proposal = "ready", answer, text_of(answer)

    def _fail(self, pending: PendingCall, error: CallboardError) -> None:
        self._open(pending, str(error))
        pending.error = error

    def _open(
        self, pending: PendingCall, note: str = "", proposal: AnswerText | None = None
    ) -> None:
        """Hand the call to a person."""
        pending.state, pending.note, pending.error = "open", note, None
        pending.proposal = proposal or pending.proposal
        pending.times_opened += 1
        self._notify(AnswerNeeded())
