"""Plays a log back as it happened, with no service."""

import asyncio
import math
from collections.abc import Callable, Sequence
from typing import Protocol

from models.events import Heard, Interrupted, PlaybackCut, Sent
from models.inputs import words_in
from models.records import Record
from tui.conversation.log import Log
from tui.conversation.ports import Translate
from tui.core.continuing import Cue, typed_in

LONGEST_WAIT = 1.5  # seconds; longer ones are shortened to this
LONGEST_TYPING = 1.5
SECONDS_A_KEY = 0.035
CUT_FOLLOWS_WITHIN = 0.5  # seconds from an input or interruption to the cut that it causes
SPEEDS = (0.25, 0.5, 1, 1.5, 2, 4, 8)


class Viewer(Protocol):
    """The front end that a replay is shown on."""

    def typed(self, text: str) -> None:
        """Show what the user had typed by now."""

    def paused(self) -> None:
        """Show that the replay has paused before an input."""

    async def wait_for_sound(self, seconds: float) -> None:
        """Wait until these seconds of the latest spoken reply have played, or the sound stops."""


class Replayer:
    def __init__(
        self,
        records: Sequence[Record],
        translator: Callable[[], Translate],
        speed: float = 1,
        stepping: bool = False,
    ) -> None:
        self.records = records
        self.speed = speed
        self.stepping = stepping  # pause before each input
        self._at_input = False
        self._released = False  # the user stepped past this input while sound still played
        self._translator = translator
        self._inputs, self._cuts = _inputs_and_cuts(records, translator())
        self._running = asyncio.Event()
        self.pause(False)
        self.seek(1)

    @property
    def paused(self) -> bool:
        return not self._running.is_set()

    def resume(self, stepping: bool) -> None:
        """Play on: to the end, or with `stepping` until the next input."""
        self._released = stepping and self._at_input
        self.stepping = stepping
        self.pause(False)

    def pause(self, paused: bool) -> None:
        if paused:
            self._running.clear()
        else:
            self._running.set()

    @property
    def finished(self) -> bool:
        return self.position == len(self.records)

    @property
    def progress(self) -> tuple[int, int]:
        """How many inputs have been played, of how many."""
        return sum(position < self.position for position in self._inputs), len(self._inputs)

    def seek(self, position: int) -> None:
        """Make `log` a new one that shows all before this position. It must not be playing."""
        self.position = position
        self.log = Log(self.records[:position], self._translator, keep_audio=True)

    def previous_input(self) -> int:
        return max((position for position in self._inputs if position < self.position), default=1)

    def position_of(self, cue: Cue) -> int | None:
        """Return the position of an answered turn that fits the cue, or None."""
        turns = Log(self.records, self._translator).conversation.turns
        if not cue.line:
            return turns[cue.turn].first if cue.turn < len(turns) else None
        found = [turn.first for turn in turns if turn.answered and typed_in(turn) == cue.line]
        return found[min(cue.earlier_times, len(found) - 1)] if found else None

    def change_speed(self, step: int) -> None:
        nearest = min(range(len(SPEEDS)), key=lambda index: abs(SPEEDS[index] - self.speed))
        self.speed = SPEEDS[min(max(nearest + step, 0), len(SPEEDS) - 1)]

    async def play(self, viewer: Viewer) -> None:
        log, began = self.log, self.position
        owed = 0.0  # gaps too short to sleep for add up
        for position in range(began, len(self.records)):
            record = self.records[position]
            cut = self._cuts.get(position, math.inf)
            if position in self._inputs:
                self._at_input, self._released = True, position == began
                await log.flush()
                typing = min(len(self._inputs[position]) * SECONDS_A_KEY, LONGEST_TYPING)
                await viewer.wait_for_sound(cut - typing / self.speed)
                if self.stepping and not self._released:
                    self.pause(True)
                    viewer.paused()
                at_once = self.stepping or position == began or position in self._cuts
                await self._wait(0 if at_once else LONGEST_WAIT)
                self._at_input = False
                await self._type(self._inputs[position], viewer)
            elif position in self._cuts:
                await log.flush()
                await viewer.wait_for_sound(cut)
                await self._wait(0)
            else:
                owed += min(max(record.at - self.records[position - 1].at, 0), LONGEST_WAIT)
                if owed > 0.01 * self.speed or self.paused:
                    await self._wait(owed)
                    owed = 0
            self.position += 1
            log.extend([record])

    async def _wait(self, seconds: float) -> None:
        await asyncio.sleep(seconds / self.speed)
        await self._running.wait()

    async def _type(self, text: str, viewer: Viewer) -> None:
        stride = 1 + int(len(text) * SECONDS_A_KEY / LONGEST_TYPING)
        for end in range(stride, len(text) + stride, stride):
            viewer.typed(text[:end])
            await self._wait(SECONDS_A_KEY)
        viewer.typed("")


def _inputs_and_cuts(
    records: Sequence[Record], translate: Translate
) -> tuple[dict[int, str], dict[int, float]]:
    """Find the user's inputs, and the records that silenced a spoken reply, by their positions.

    An input comes with any text that was typed, and a cut with the seconds that had been played.
    """
    inputs: dict[int, str] = {}
    cuts: dict[int, float] = {}
    causes: list[int] = []  # the positions of records that may have caused the next cut
    speaking = False
    for position, record in enumerate(records):
        for event in translate(record):
            if isinstance(event, Sent):
                inputs[position] = words_in(event.inputs)
            elif isinstance(event, Heard) and not speaking:
                inputs[position] = ""
            if isinstance(event, Sent | Heard | Interrupted):
                causes.append(position)
            elif isinstance(event, PlaybackCut):
                recent = (p for p in causes if record.at - records[p].at < CUT_FOLLOWS_WITHIN)
                cuts[next(recent, position)], causes = event.seconds, []
            if record.kind == "received":
                speaking = isinstance(event, Heard)
    return inputs, cuts
