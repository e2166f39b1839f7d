"""One visitor's session. They can send it messages, speech and feedback, and nothing else."""

import time
from typing import Protocol

from msgspec import to_builtins

from models.inputs import Say
from models.records import Feedback
from models.values import JsonObject
from tui.conversation.audience import NO_ANSWER, agent_name
from tui.core import changes
from tui.core.agents import Agent
from tui.core.session import Session
from tui.render.charts import ChartRenderer
from tui.share import limits, messages
from tui.share.chat import can_be_rated
from tui.share.feed import Feed, is_working
from tui.share.limits import Allowance, RefusalError
from tui.share.tool_answers import ToolAnswers
from tui.share.viewer import Viewer
from tui.share.visitor_call import VisitorCall

NO_TURNS = "This link has used up its turns. Please ask the host for a new one."


class VisitorsLink(Protocol):
    """What a visitor needs of the Try link."""

    agent: Agent
    title: str
    turns_left: int
    answers_tools: bool  # whether an operator is there to answer tool calls

    def spend_turn(self) -> None:
        """Count a turn, or raise RefusalError if none is left."""

    async def open_session(self, visitor: "Visitor") -> None: ...

    def notify(self, text: str, is_detail: bool = False) -> None: ...


class Visitor:
    def __init__(self, link: VisitorsLink, charts: ChartRenderer) -> None:
        self.feed = Feed(self._state, charts, for_visitor=True)
        self.session: Session | None = None
        self._link = link
        self._actions = Allowance(limits.ACTIONS_A_MINUTE, 60)
        self._feedback: dict[int, Feedback] = {}  # the latest, by turn
        self._feedback_count = 0
        self._reported_turns: set[int] = set()  # that the operator was told are wrong
        self._call: VisitorCall | None = None
        self._calls_ended = 0  # a count, since a flag could change twice between two updates
        self._tool_answers: ToolAnswers | None = None
        self._left_at = 0.0
        self._has_begun = False
        self._spoken_turn = 0  # the latest that was counted

    @property
    def has_open_session(self) -> bool:
        return bool(self.session and not self.session.closed)

    @property
    def is_gone(self) -> bool:
        """Whether the session may be closed to make room for another visitor."""
        long_ago = time.monotonic() - self._left_at > limits.AWAY_SECONDS
        return not self.feed.viewers and (long_ago or self._has_ended)

    def attach(self, session: Session) -> None:
        self.session = session
        self.feed.follow(session)
        self._tool_answers = ToolAnswers(session, declines=not self._link.answers_tools)
        session.subscribe(self._on_change)

    async def open(self) -> Session:
        """Return the session, having opened and begun it if there was none."""
        await self._link.open_session(self)
        assert self.session
        if not self._has_begun:
            if self.session.opening.first_message:
                self._link.spend_turn()
            self._has_begun = True
            await self.session.begin()
        return self.session

    async def act(self, request: messages.Acting, viewer: Viewer) -> None:
        if request == messages.Call(on=False):
            self._hang_up()
            return
        if not self._actions.take():
            raise RefusalError("That is too much in one minute. Please wait a moment.")
        match request:
            case messages.Send(text):
                await self._send(text.strip())
            case messages.Call():
                await self._start_call(viewer)
            case messages.Rate(turn, verdict, comment):
                self._rate(Feedback(turn, verdict, comment.strip()))

    def hear(self, pcm: bytes, viewer: Viewer) -> None:
        if self._call and self._call.caller is viewer and self._link.turns_left:
            self._call.hear(pcm)

    def leave(self, viewer: Viewer) -> None:
        self.feed.viewers.discard(viewer)
        self._left_at = time.monotonic()
        if self._call and self._call.caller is viewer:
            self._hang_up()

    def close(self) -> None:
        self.feed.close()
        self._hang_up()

    @property
    def _has_ended(self) -> bool:
        return bool(self.session and (self.session.closed or self.session.conversation.ended))

    @property
    def _gave_up(self) -> bool:
        return bool(self._tool_answers and self._tool_answers.gave_up)

    @property
    def _is_waiting(self) -> bool:
        """Whether the visitor waits for an answer."""
        session = self.session
        if not session or session.closed:
            return False
        return session.working or (is_working(session) and not self._gave_up)

    async def _session_for_a_turn(self) -> Session:
        """Return the session, and count a turn. The caller must begin it before any await."""
        session = self.session if self.session and self._has_begun else await self.open()
        if self._has_ended:
            raise RefusalError("This conversation has ended.")
        if self._is_waiting:
            raise RefusalError("Please wait until this answer is complete.")
        self._link.spend_turn()
        return session

    async def _send(self, text: str) -> None:
        if not 0 < len(text) <= limits.MESSAGE_CHARACTERS:
            raise RefusalError(f"A message has 1 to {limits.MESSAGE_CHARACTERS:,} characters.")
        session = await self._session_for_a_turn()
        session.send(Say(text))
        session.skip_calls()  # a turn that failed may have left some

    async def _start_call(self, viewer: Viewer) -> None:
        if not self._link.agent.capabilities.voice:
            raise RefusalError("This agent does not take voice calls.")
        if self.session and self.session.voice_call:
            raise RefusalError("A voice call is open already.")
        self._call = VisitorCall(await self._session_for_a_turn(), viewer)

    def _hang_up(self) -> None:
        if self._call:
            self._call.hang_up()
            self._call, self._calls_ended = None, self._calls_ended + 1

    def _rate(self, feedback: Feedback) -> None:
        session = self.session
        if not session or session.closed or self._feedback_count >= limits.FEEDBACK_A_SESSION:
            raise RefusalError("This conversation takes no more feedback.")
        turns = session.conversation.turns
        if feedback.turn >= len(turns) or not can_be_rated(turns[feedback.turn]):
            raise RefusalError("There is no such answer.")
        if len(feedback.comment) > limits.COMMENT_CHARACTERS:
            raise RefusalError(f"A comment has at most {limits.COMMENT_CHARACTERS:,} characters.")
        self._feedback[feedback.turn] = feedback
        self._feedback_count += 1
        session.add_feedback(feedback)
        if feedback.verdict == "wrong" and feedback.turn not in self._reported_turns:
            self._reported_turns.add(feedback.turn)
            name = session.conversation.start.visitor
            self._link.notify(f"{name} marked an answer as wrong.", is_detail=True)

    def _on_change(self, change: changes.Change) -> None:
        """Count each spoken turn, and end the voice call once the link's last turn is answered."""
        if not (self.session and self._call):
            return
        turn = self.session.conversation.turn
        if turn.utterance and turn.utterance.heard and turn.number > self._spoken_turn:
            self._spoken_turn = turn.number
            if self._link.turns_left:
                self._link.spend_turn()
        if not self.session.voice_call or not (self._link.turns_left or self._is_waiting):
            self._hang_up()

    def _state(self) -> JsonObject:
        link, session = self._link, self.session
        notice = NO_ANSWER if self._gave_up else "" if link.turns_left else NO_TURNS
        return {
            "title": (session and agent_name(session.conversation.start)) or link.title,
            "scripted": bool(link.agent.demo),
            "suggestions": link.agent.demo.suggestions if link.agent.demo else (),
            "speaks": link.agent.capabilities.voice,
            "rate": link.agent.profile.input_rate,
            "callsEnded": self._calls_ended,
            "working": self._is_waiting,
            "ended": self._has_ended,
            "notice": notice,
            "feedback": to_builtins(list(self._feedback.values())),
        }
