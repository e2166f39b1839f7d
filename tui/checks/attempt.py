"""Goes through a case once, in one session."""

import time
from collections.abc import Awaitable, Sequence

from msgspec.structs import replace

from models.events import Failed
from models.values import Json
from tui.checks.answers import ScenarioAnswers
from tui.checks.behaviour import Behaviour
from tui.checks.cases import Case, Judgement
from tui.checks.judge import Judge
from tui.checks.quota import Retries
from tui.checks.reports.text import sent_text
from tui.checks.results import Attempt, Fault, SeenReply
from tui.checks.scenario.judging.mismatch import Mismatch
from tui.checks.scenario.reading import PlannedTurn
from tui.checks.turn import WHOLE_ANSWER, check_turn
from tui.conversation.outcome import outcome_of
from tui.core.session import Session
from tui.core.turns import Turns, taking_turns

_ARGUMENT_NOT_SHOWN = "It is about a tool's argument, and a judge is shown only the reply."


class StartAgainError(Exception):
    """The quota ran out in a turn that may have run in part, so its session cannot go on."""


class Attempter:
    def __init__(
        self,
        case: Case,
        session: Session,
        judge: Judge,
        retries: Retries,
        given_answers: dict[str, list[Json]],
    ) -> None:
        self._case, self._session, self._judge, self._retries = case, session, judge, retries
        shared = case.plan.scenario.answer
        self._answers = ScenarioAnswers(session.profile.tools, given_answers, shared)
        self._voice = any(turn.wav for turn in case.plan.turns)
        self._questions: list[str] = []
        self._behaviours: list[Behaviour] = []
        self._judgements = list(case.unjudged)

    async def run(self) -> Attempt:
        """Take the turns, and close the session. Raises StartAgainError."""
        began = time.monotonic()
        async with taking_turns(self._session, self._voice) as turns:
            fault = await self._take_all(turns)
        replies = [SeenReply(each.visible, each.sql, each.heard) for each in self._behaviours]
        if not fault:
            question, reply = _numbered(self._questions), _numbered([r.text for r in replies])
            fault = await self._judged(question, self._case.plan.scenario.meaning.items, reply)
        stored = "" if self._session.log.store_error else self._session.id
        seconds, transcript = time.monotonic() - began, self._session.conversation.turns
        return Attempt(
            fault, replies, self._judgements, seconds, stored, self._behaviours, transcript
        )

    async def _take_all(self, turns: Turns) -> Fault | None:
        """Take the turns up to the first fault. Later ones would build on a wrong conversation."""
        for number, turn in enumerate(self._case.plan.turns, 1):
            if ended := self._session.conversation.ended:
                actual = f"the agent had ended the session: {ended.reason or 'no reason given'}"
                return Fault("failed", [Mismatch("a session that takes this turn", actual)], number)
            behaviour, fault = await self._take(turns, turn)
            self._questions.append(behaviour.heard if turn.wav else _question(turn))
            self._behaviours.append(behaviour)
            if fault := fault or await self._judge_turn(turn, behaviour):
                return replace(fault, turn=number)
        return None

    async def _take(self, turns: Turns, turn: PlannedTurn) -> tuple[Behaviour, Fault | None]:
        session = self._session
        speaking = self._case.speech_seconds.get(turn.wav, 0)
        inputs = [item for _, item in turn.inputs]
        self._answers.begin_turn(turn.step.answer)
        for item in inputs if turn.wav else ():
            session.stage(item)
        if not self._voice:
            await self._retries.wait()
        sending: Awaitable[None] = turns.take(turn.wav or inputs, self._answers)
        while True:
            behaviour, fault = await check_turn(session, turns, sending, turn, speaking)
            failures = (entry.failure for entry in behaviour.entries if isinstance(entry, Failed))
            failure = next(failures, None)
            if not (failure and self._retries.allow(failure)):
                return behaviour, fault
            if not (session.capabilities.resends_on_quota and failure.kind == "refused"):
                raise StartAgainError
            await self._retries.wait()
            sending = turns.retry()

    async def _judge_turn(self, turn: PlannedTurn, behaviour: Behaviour) -> Fault | None:
        """Have the prose judged, for a turn that has met all its other expectations."""
        expect, outcome = turn.step.expect, outcome_of(behaviour.turns)
        if outcome.state == "partial" and expect:
            self._judgements.append(Judgement(WHOLE_ANSWER, None, outcome.reason))
        of_arguments = (text for call in expect.calls or () for text in call.meaning.values())
        self._judgements += [Judgement(text, None, _ARGUMENT_NOT_SHOWN) for text in of_arguments]
        if prose := expect.meaning.items + expect.reply.items:
            return await self._judged(self._questions[-1], prose, behaviour.visible)
        return None

    async def _judged(self, question: str, expectations: Sequence[str], reply: str) -> Fault | None:
        judgements = [await self._judge.judge(question, each, reply) for each in expectations]
        self._judgements += judgements
        if unmet := [each.expectation for each in judgements if each.met is False]:
            return Fault("failed", [Mismatch("\n".join(unmet), reply or "no text")])
        return None


def _question(turn: PlannedTurn) -> str:
    """Return what the user sent, without the variables, which a judge must not get."""
    visible = [(key, item) for key, item in turn.inputs if key != "variables"]
    return sent_text(replace(turn, inputs=visible))


def _numbered(texts: Sequence[str]) -> str:
    if len(texts) == 1:
        return texts[0]
    return "\n\n".join(f"Turn {number}: {text}" for number, text in enumerate(texts, 1))
