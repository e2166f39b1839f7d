"""Plays a log's sound as it arrives, and marks where it was cut."""

import time
from collections.abc import Callable, Sequence

from models import events as ev
from models.entries import Speech
from models.errors import CallboardError
from models.inputs import has_answers
from tui.config import Sound
from tui.conversation.log import Log
from tui.voice.devices.speaker import Speaker

NEW_REPLY_SECONDS = 2  # after such a gap in a finished turn, sound is a reply of its own
ECHO_SECONDS = 0.3  # that the room and the microphone's buffer lag behind the speaker


def _is_new_message(event: ev.Event) -> bool:
    """Return whether the user sent a new message, and so has finished listening."""
    return isinstance(event, ev.Sent) and not has_answers(event.inputs)


class Player:
    def __init__(
        self,
        log: Log,
        sound: Sound,
        speaks_over_http: bool,
        mark_cut: Callable[[float], None] | None,
        changed: Callable[[], None],
        failed: Callable[[str], None],
    ) -> None:
        """Make a player. `mark_cut` gets the seconds heard of a reply, and is None in a replay."""
        self.speaker = Speaker(sound.output_device, self._progress, self._fail)
        self.volume = sound.volume
        self.muted = False
        self._log = log
        self._speaks_over_http = speaks_over_http
        self._mark_cut = mark_cut
        self._changed = changed
        self._failed = failed
        # A replay's user may talk over the agent.
        self._user = Speaker(sound.output_device, lambda: None, self._fail)
        self._again = False  # the sound is a reply that the user asked to hear again
        self._discarding = False
        self._failure_reported = False
        self._arrived_at = 0.0
        self._audible_at = 0.0
        self.set_volume(self.volume, muted=False)

    @property
    def audible(self) -> bool:
        """Whether a microphone could hear the speaker now."""
        return self._sounding or time.monotonic() - self._audible_at < ECHO_SECONDS

    @property
    def heard_of_reply(self) -> float | None:
        """The seconds that were played of the latest spoken reply."""
        turns = self._log.conversation.turns[-2:]
        spoken = [entry for turn in turns for entry in turn.entries if isinstance(entry, Speech)]
        return max(0, spoken[-1].seconds - self.speaker.left) if spoken else None

    @property
    def _sounding(self) -> bool:
        speaker = self.speaker
        return speaker.playing and not (speaker.paused or self.muted) and self.volume > 0

    @property
    def _replaying(self) -> bool:
        return self._mark_cut is None

    def follow(self, events: Sequence[ev.Event]) -> None:
        for event in events:
            match event:
                case ev.Audio(speaker="agent"):
                    self._play(event)
                case ev.Audio() if self._replaying:
                    self._user.play(event.data, event.format)
                case ev.Interrupted():
                    self.stop()
                    self._next_reply()
                case ev.PlaybackCut() if self._replaying:
                    self.stop()
                case ev.Sent() | ev.Heard():
                    if self._speaks_over_http:
                        self.speaker.prepare()
                    if self.speaker.paused or _is_new_message(event):
                        self.stop()
                    if self._discarding or not self.speaker.playing:
                        self._next_reply()

    async def play_again(self, speech: Speech) -> None:
        samples = await self.samples(speech)
        self.stop()
        self._again, self._failure_reported = True, False
        self.speaker.play(samples, speech.format)
        self._changed()

    async def samples(self, speech: Speech) -> bytes:
        if samples := await self._log.samples(speech):
            return samples
        raise CallboardError("This reply's sound is no longer kept.")

    def stop(self) -> bool:
        """Skip the rest of this reply, and return whether anything was playing."""
        self._user.stop()
        if not self.speaker.playing:
            return False
        if not self._again:
            self._discarding = True
            if self._mark_cut and (heard := self.heard_of_reply) is not None:
                self._mark_cut(heard)
        self._note_sound()
        self.speaker.stop()
        self._changed()
        return True

    def set_volume(self, volume: int, muted: bool) -> None:
        self.volume, self.muted = min(max(volume, 0), 100), muted
        for speaker in (self.speaker, self._user):
            speaker.set_gain(0 if muted else (self.volume / 100) ** 2)  # as the ear hears it

    async def aclose(self) -> None:
        await self.speaker.aclose()
        await self._user.aclose()

    def _play(self, audio: ev.Audio) -> None:
        gap, self._arrived_at = time.monotonic() - self._arrived_at, time.monotonic()
        between_turns = self._log.conversation.turn.state != "running"
        if between_turns and gap > NEW_REPLY_SECONDS:
            self._discarding = False
        if self._discarding:
            return
        if self._again:
            self.speaker.stop()
            self._again = False
        starting = not self.speaker.playing
        self.speaker.play(audio.data, audio.format)
        if starting:
            self._changed()

    def _next_reply(self) -> None:
        self._discarding = False
        self.speaker.next_sound()

    def _note_sound(self) -> None:
        if self._sounding:
            self._audible_at = time.monotonic()

    def _progress(self) -> None:
        self._failure_reported = False
        self._note_sound()
        self._changed()

    def _fail(self, problem: str) -> None:
        """Report a speaker's failure, unless it has not worked since the last report."""
        self._discarding = not self._again
        if not self._failure_reported:
            self._failure_reported = True
            self._failed(problem)
        self._changed()
