"""The drafts for the calls that wait: who answers each, and when they go."""

import time
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import suppress
from typing import Protocol, TypeAlias

from models.entries import ToolExchange, Turn
from models.errors import CallboardError, InputError
from models.inputs import Answer, ToolCall
from models.outbox import AnswerText
from models.tool_info import ToolInfo
from models.values import to_json
from tui.answer_json import answer_text, parse_answer, text_of
from tui.config import Tool
from tui.core.answer_sources import AUTOMATIC_ROUNDS, ENDLESS, Answerer
from tui.core.session import Session
from tui.render.lines import clean
from tui.storage.saved_answers import SavedAnswers
from tui.ui.tools.answer_entry import AnswerEntry

FRESH_SECONDS = 60  # an older call was resumed, and its command may have run already
SEND_SECONDS = 1  # after this, a send that never reached the log may be tried again


Work: TypeAlias = Callable[[], Coroutine[None, None, None]]


class Job(Protocol):
    def cancel(self) -> object: ...


class Pending:
    def __init__(
        self,
        session: Session,
        spawn: Callable[[Work], Job],
        changed: Callable[[], None],
    ) -> None:
        """`changed` is called when work in the background has changed a draft."""
        self.session = session
        self.drafts: list[AnswerEntry] = []
        self.saved = SavedAnswers(off_the_disk=not session.log.archive)
        self.unsent: dict[int, AnswerText] = {}  # by the identity of the exchange that was dropped
        self._spawn, self._changed = spawn, changed
        self._answerer = Answerer(session.profile.tools)
        self._offered: list[Answer] = []
        self._changing: Answer | None = None
        self._infos: dict[str, ToolInfo | None] = {}
        self._jobs: dict[AnswerEntry, Job] = {}
        self._recent: dict[str, AnswerText] = {}  # serves even where the file cannot be written
        self._turn: Turn | None = None
        self._rounds = 0
        self._sent_at = 0.0

    def tool(self, call: ToolCall) -> Tool:
        return self.session.profile.tools.get(call.name, Tool())

    def offer(self, answers: Sequence[Answer], changing: Answer | None) -> None:
        self._offered, self._changing = list(answers), changing

    def sync(self) -> bool:
        """Follow the conversation's calls. Says whether they changed."""
        conversation = self.session.conversation
        pending = conversation.pending if self.session.service else []
        if conversation.turns and conversation.turn is not self._turn:
            self._turn, self._rounds = conversation.turn, 0
        known = [(id(draft.exchange), draft.revision) for draft in self.drafts]
        if known == [(id(exchange), exchange.revision) for exchange in pending]:
            return self._hold_after_trouble()
        old = {id(draft.exchange): draft for draft in self.drafts}
        self.drafts = [old.pop(id(one)) if id(one) in old else self._begin(one) for one in pending]
        for draft in self.drafts:
            if draft.revision != draft.exchange.revision:
                self._hand_back(draft, "The answer did not get through.")
        self.put_away(list(old.values()))
        self._hold_after_trouble()
        return True

    def due(self) -> list[Answer]:
        """All the answers, once all are ready and may go. They are then taken as sent."""
        drafts = self.drafts
        if self.session.busy or not drafts or any(draft.state != "ready" for draft in drafts):
            return []
        self._rounds = 0 if any(draft.typed for draft in drafts) else self._rounds + 1
        self._sent_at = time.monotonic()
        answers = [draft.settled for draft in drafts if draft.settled]
        for draft in drafts:
            draft.state = "sent"
        given = zip(drafts, answers, strict=True)
        self._remember({d.call.name: text_of(answer) for d, answer in given if d.typed}, True)
        return answers

    @property
    def sending(self) -> bool:
        on_its_way = self.session.busy or time.monotonic() - self._sent_at < SEND_SECONDS
        return on_its_way and any(draft.state == "sent" for draft in self.drafts)

    def go_on_from(self, draft: AnswerEntry) -> AnswerEntry:
        """The next that is open, if any. Those on the way whose sending failed are ready again."""
        index = self.drafts.index(draft)
        for other in self.drafts[index + 1 :] + self.drafts[:index]:
            if other.state == "sent":
                other.state = "ready"
            elif other.state == "open":
                return other
        return draft

    def put_away(self, drafts: Sequence[AnswerEntry]) -> None:
        """Stop their commands, and keep what was typed and never sent."""
        for draft in drafts:
            if job := self._jobs.pop(draft, None):
                job.cancel()
        unsent = [
            draft
            for draft in drafts
            if draft.typed and draft.written.text.strip() and draft.exchange.state != "answered"
        ]
        self.unsent |= {id(draft.exchange): draft.written for draft in unsent}
        self._remember({draft.call.name: draft.written for draft in unsent}, sent=False)

    def last_answer(self, call: ToolCall) -> AnswerText | None:
        """What was last written for this tool, in this session or else in any."""
        if call.name in self._recent:
            return self._recent[call.name]
        for exchange in exchanges(self.session):
            if exchange.answer and exchange.call.name == call.name:
                return text_of(exchange.answer)
        return self.saved.latest(call.name)

    def run_command(self, draft: AnswerEntry) -> None:
        """Its output lands in the editor, to be checked."""

        async def run() -> None:
            output = await self._answerer.run(draft.call)
            if draft.state == "running":  # or else the user has taken over
                draft.fill(AnswerText(tidy(output)))
                draft.state = "open"

        self._start(draft, run)

    def _begin(self, exchange: ToolExchange) -> AnswerEntry:
        draft = AnswerEntry(exchange)
        call, tool = draft.call, self.tool(draft.call)
        fresh = time.time() - exchange.asked_at < FRESH_SECONDS
        if exchange.answer:
            draft.fill(text_of(exchange.answer))
            self._hand_back(draft, "The answer did not get through.")
        elif alike := [old for old in self._offered if old.call.name == call.name]:
            offered = next((old for old in alike if old.call.args == call.args), alike[0])
            draft.comes_first = offered is self._changing
            self._offered.remove(offered)
            draft.fill(text_of(offered))
        elif fresh and self._answerer.knows(call):
            self._answer_alone(draft)
        elif fresh and tool.command and not tool.confirm:
            self.run_command(draft)
        elif call.usual_result:
            draft.fill(AnswerText(answer_text(call.usual_result)))
        self._describe(draft)
        return draft

    def _answer_alone(self, draft: AnswerEntry) -> None:
        async def run() -> None:
            answer = await self._answerer.answer(draft.call)
            if answer and draft.state == "running":
                draft.fill(text_of(answer))
                draft.settle(answer)

        if self._rounds < AUTOMATIC_ROUNDS:
            self._start(draft, run)
        else:
            draft.note = ENDLESS

    def _start(self, draft: AnswerEntry, work: Work) -> None:
        async def run() -> None:
            try:
                await work()
            except CallboardError as error:
                if draft.state == "running":
                    self._hand_back(draft, str(error))
            self._changed()

        if earlier := self._jobs.get(draft):
            earlier.cancel()
        draft.state, draft.note = "running", ""
        self._jobs[draft] = self._spawn(run)

    def _hand_back(self, draft: AnswerEntry, note: str) -> None:
        draft.revision = draft.exchange.revision
        draft.state, draft.note, draft.announced = "open", note, False

    def _hold_after_trouble(self) -> bool:
        """Once a turn has failed or been stopped, nothing goes unless the user sends it."""
        if not self.drafts or self.session.conversation.turn.state not in ("failed", "stopped"):
            return False
        held = [draft for draft in self.drafts if draft.state == "ready" and not draft.typed]
        for draft in held:
            self._hand_back(draft, "The turn did not finish, so this waits for you.")
        return bool(held)

    def _describe(self, draft: AnswerEntry) -> None:
        key = _tool_key(draft.call)

        async def look_up() -> None:
            assert self.session.service
            if info := await self.session.service.describe_tool(draft.call):
                self._infos[key] = info
                for waiting in self.drafts:
                    if _tool_key(waiting.call) == key:
                        waiting.describe(info)
                self._changed()

        if key not in self._infos:
            self._infos[key] = None
            self._spawn(look_up)
        elif known := self._infos[key]:
            draft.describe(known)

    def _remember(self, answers: dict[str, AnswerText], sent: bool) -> None:
        self._recent |= answers
        if answers:
            with suppress(InputError):  # the menu of answers reports a bad file
                self.saved.remember(answers, sent)


def exchanges(session: Session) -> Iterator[ToolExchange]:
    """The newest first."""
    for turn in reversed(session.conversation.turns):
        yield from (entry for entry in reversed(turn.entries) if isinstance(entry, ToolExchange))


def tidy(text: str) -> str:
    """Text from a file or a command, fit for the editor whether or not it is JSON."""
    try:
        return answer_text(parse_answer(text))
    except InputError:
        return clean(text)


def _tool_key(call: ToolCall) -> str:
    """Two toolsets may each have a tool of one name."""
    return to_json([call.name, call.address])
