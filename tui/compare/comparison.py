"""A comparison: takes the intents of its front end, runs both sides, and compares their turns."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import takewhile

from models.errors import InputError
from models.inputs import Input, ToolCall, words_in
from tui.compare.pairs import TurnPair, compared, pairs_of_sources
from tui.compare.running import SideRunner
from tui.compare.sides import Side
from tui.core.changes import Change, Remark
from tui.core.outbox import Message
from tui.render.wording import count

TURNS_AT_ONCE = 50  # compared in one go, off the screen's thread


class Comparison:
    """A front end reads its attributes and calls its methods, as it does with a session."""

    def __init__(self, left: Side, right: Side, messages: Sequence[Message] = ()) -> None:
        """`messages` are for two live sides. Raises InputError if a side cannot take its inputs."""
        self.sides = left, right
        self.takes_messages = left.is_live and right.is_live
        self.is_rerun = left.is_live != right.is_live
        self.pairs = [TurnPair(n, message, (None, None)) for n, message in enumerate(messages, 1)]
        self.pairs += pairs_of_sources(left, right)
        self._runners = [
            SideRunner(side, index, self.pairs, self.sides[1 - index])
            for index, side in enumerate(self.sides)
            if side.is_live
        ]
        for pair in self.pairs:
            self._validate(pair.message)
        self._notify: Callable[[Remark | None], None] = lambda _: None
        self._unsubscribe: list[Callable[[], None]] = []
        self._compared = 0  # the number of pairs, from the first, that have a verdict
        self._comparing: asyncio.Task[None] | None = None
        self._closing: asyncio.Task[None] | None = None
        self._is_advancing = self._is_stale = False
        self._draft = ""

    # What a front end reads.

    @property
    def labels(self) -> list[str]:
        return [side.label for side in self.sides]

    @property
    def is_busy(self) -> bool:
        return any(runner.session.busy for runner in self._runners)

    @property
    def warning(self) -> str:
        """What to agree to before anything is sent, or "" if nothing needs that."""
        first, second = sorted(self.sides, key=lambda side: side.is_live)
        has_tools = any(runner.session.capabilities.server_tools for runner in self._runners)
        effects = "Server-side tools really run, so a refund could be made twice."
        if self.is_rerun:
            sends = (
                f"This sends {count(len(self.pairs), 'turn')} of {first.label} to {second.label}."
            )
            return f"{sends} {effects if has_tools else 'Its queries really run.'}"
        sends = f"Each message goes to {first.label} and to {second.label}."
        return f"{sends} {effects}" if has_tools else ""

    @property
    def unanswered(self) -> list[ToolCall]:
        return [each.call for runner in self._runners for each in runner.session.tools.unanswered]

    @property
    def summary(self) -> str:
        verdicts = Counter[str](pair.differences.verdict for pair in self.pairs if pair.differences)
        order = "different", "same", "not compared"
        tally = ", ".join(f"{verdicts[each]:,} {each}" for each in order if verdicts[each])
        return f"{count(verdicts.total(), 'turn')}: {tally}" if tally else ""

    @property
    def notes(self) -> list[str]:
        """Sentences that say which side is cut short, and where each is stored."""
        cut = [f"{side.label} is cut short." for side in self.sides if side.is_cut]
        return cut + [f"{s.label} is stored as {s.stored_as}." for s in self.sides if s.stored_as]

    @property
    def exit_code(self) -> int:
        turns = [pair.differences for pair in self.pairs if pair.differences]
        if any(turn.found for turn in turns):
            return 1
        states = {turn.outcome.state for turn in turns}
        if "waiting" in states or self.unanswered:
            return 3
        return 4 if states - {"whole"} or any(side.is_cut for side in self.sides) else 0

    # Intents.

    async def begin(self, notify: Callable[[Remark | None], None]) -> None:
        """Start to send and compare. `notify` is called at each change, with any remark."""
        self._notify = notify
        for runner in self._runners:
            await runner.session.begin()
            self._unsubscribe.append(runner.session.subscribe(self._on_change))
        self._advance()

    def send(self, *inputs: Input) -> None:
        """Send a message to both sides, each of which takes it when it is ready."""
        if all(runner.session.conversation.ended for runner in self._runners):
            raise InputError("Both agents have ended their sessions.")
        self._validate(inputs)
        for runner in self._runners:
            runner.pass_over_failure()
        self.pairs.append(TurnPair(len(self.pairs) + 1, inputs, (None, None)))
        self._advance()

    def set_draft(self, draft: str) -> None:
        """Store the typed text and the unsent messages as the left session's draft."""
        self._draft = draft
        if self.takes_messages:
            taken = max(runner.taken for runner in self._runners)
            unsent = [words_in(pair.message) for pair in self.pairs[taken:]]
            self.sides[0].session.set_draft("\n".join(filter(None, (*unsent, draft))))

    def retry(self) -> None:
        """Send each side's failed turn again, and go on from there."""
        for runner in self._runners:
            if runner.session.can_retry:
                self._compared = min(self._compared, runner.taken - 1)
                for pair in self.pairs[self._compared :]:
                    pair.differences = None
                runner.session.retry()

    async def stop(self) -> None:
        await asyncio.gather(*(runner.session.stop() for runner in self._runners))

    async def finish(self) -> None:
        """Wait until neither side can go on without a person, and compare all that they did."""
        for runner in self._runners:
            await runner.session.until(runner.is_at_rest)
        if self._comparing:
            await self._comparing
        await self._compare(lambda _: True)

    async def aclose(self) -> None:
        """Close the live sides. It may be called more than once."""
        self._closing = self._closing or asyncio.create_task(self._close())
        await asyncio.shield(self._closing)

    async def _close(self) -> None:
        for unsubscribe in self._unsubscribe:
            unsubscribe()
        if self._comparing:
            self._comparing.cancel()
        await asyncio.gather(*(runner.session.aclose() for runner in self._runners))

    def _validate(self, message: Message) -> None:
        for runner in self._runners:
            runner.session.validate(*message)

    def _on_change(self, change: Change) -> None:
        if isinstance(change, Remark):
            self._notify(change)
        self._advance()

    def _advance(self) -> None:
        self._is_stale = True
        if self._is_advancing:
            return
        self._is_advancing = True  # the steps below report changes, each of which leads back here
        try:
            while self._is_stale:
                self._is_stale = False
                for runner in self._runners:
                    runner.advance()
        finally:
            self._is_advancing = False
        self.set_draft(self._draft)
        if self._next_pairs(self._is_settled) and (not self._comparing or self._comparing.done()):
            self._comparing = asyncio.create_task(self._compare(self._is_settled))
        self._notify(None)

    def _is_settled(self, pair: TurnPair) -> bool:
        return all(runner.is_through_with(pair) for runner in self._runners)

    def _next_pairs(self, is_ready: Callable[[TurnPair], bool]) -> list[TurnPair]:
        return list(
            takewhile(is_ready, self.pairs[self._compared : self._compared + TURNS_AT_ONCE])
        )

    async def _compare(self, is_ready: Callable[[TurnPair], bool]) -> None:
        while pairs := self._next_pairs(is_ready):
            turns = [list(pair.turns) for pair in pairs]
            found = await asyncio.to_thread(list, (compared(pair, self.sides) for pair in pairs))
            is_current = turns == [pair.turns for pair in pairs]  # a retry may have come between
            if is_current and self._next_pairs(is_ready)[: len(pairs)] == pairs:
                for pair, differences in zip(pairs, found, strict=True):
                    pair.differences = differences
                self._compared += len(pairs)
                self._notify(None)
