"""A session's sound on the screen: what the keys do, and what the status line says."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from textual.app import App

from models.entries import Speech
from models.errors import CallboardError
from models.events import Event
from tui.config import Sound
from tui.core.session import Session
from tui.render.lines import (
    ACCENT,
    FAINT,
    MUTED,
    PRIMARY,
    SUCCESS,
    WARNING,
    Line,
    TextStyle,
    one_line,
)
from tui.render.wording import clock
from tui.ui.widgets.dialogs import save_file, show_toast
from tui.voice.call import OpenSocket, VoiceCall
from tui.voice.codecs import read_wav, to_wav
from tui.voice.devices.microphone import Microphone
from tui.voice.player import Player

BARS = "▁▂▃▄▅▆▇█"
METER_CELLS = 5
LIVE = TextStyle("error", bold=True)
CALL_STATES = {
    "connecting": ("Calling…", WARNING),
    "open": ("On call", SUCCESS),
    "reconnecting": ("Reconnecting…", WARNING),
}


class Voice:
    def __init__(
        self,
        app: App[Any],
        session: Session,
        sound: Sound,
        dial: OpenSocket | None,
        changed: Callable[[], None],
    ) -> None:
        """With no `dial` there are no calls. `changed` says that the status may be different."""
        self._app = app
        self._session = session
        self._sound = sound
        self._dial = dial
        self._changed = changed
        self._call: VoiceCall | None = None
        self._player = Player(session, sound, self._on_playback, self._tell_problem)
        self._speaker = self._player.speaker
        self._microphone = Microphone(sound.input_device, self._on_speech, self._on_no_microphone)
        self._speaker_levels: deque[float] = deque(maxlen=METER_CELLS)
        self._microphone_levels: deque[float] = deque(maxlen=METER_CELLS)
        self._shown: Line = []
        session.log.listeners.append(self._on_events)

    @property
    def in_call(self) -> bool:
        return self._call is not None

    @property
    def playing(self) -> bool:
        return self._speaker.playing

    @property
    def heard_of_reply(self) -> float:
        return self._player.heard_of_reply or 0

    def toggle_call(self) -> None:
        if self._call:
            self._player.stop()
            self._microphone.close()
            self._call.hang_up()
        else:
            self._ensure_call()
        self._refresh()

    def toggle_microphone(self) -> None:
        """Opening it starts a call if there is none, and on speakers cuts the agent short."""
        if self._microphone.is_open:
            self._close_microphone()
        elif self._call_to_speak_in():
            if not self._sound.headphones:
                self._player.stop()
            self._microphone_levels.clear()
            self._microphone.open(self._session.conversation.start.input_audio)
        self._refresh()

    def toggle_mute(self) -> None:
        self._player.set_volume(self._player.volume, not self._player.muted)
        self._refresh()

    def keep_volume_of(self, other: "Voice") -> None:
        self._player.set_volume(other._player.volume, other._player.muted)

    def toggle_pause(self) -> None:
        self.pause(not self._speaker.paused)

    def pause(self, paused: bool) -> None:
        self._speaker.pause(paused)
        self._refresh()

    def change_volume(self, step: int) -> None:
        """`step` is in per cent."""
        self._player.set_volume(self._player.volume + step, muted=False)
        self._refresh()

    def stop_sound(self) -> bool:
        """Stop the reply that plays, or else the file that is being said. False if neither."""
        if self._player.stop():
            return True
        if self._call and self._call.uplink.saying_recording:
            self._call.uplink.stop_recording()
            self._refresh()
            return True
        return False

    async def play(self, speech: Speech) -> None:
        try:
            await self._player.play_again(speech)
        except CallboardError as error:
            self._tell_problem(str(error))

    async def save(self, speech: Speech) -> None:
        """It asks for a path, so await it from a worker."""
        try:
            samples = await self._player.samples(speech)
        except CallboardError as error:
            self._tell_problem(str(error))
            return
        await save_file(
            self._app, "Save the reply as", "reply.wav", lambda _: to_wav(samples, speech.format)
        )

    async def say(self, path: Path) -> None:
        """Send a WAV file in place of the microphone, on a call that starts if there is none."""
        format = self._session.conversation.start.input_audio
        try:
            samples = await asyncio.to_thread(read_wav, path, format)
        except CallboardError as error:
            self._tell_problem(str(error))
            return
        if call := self._call_to_speak_in():
            call.uplink.say_recording(samples)
            self._refresh()

    async def aclose(self) -> None:
        self._session.log.listeners.remove(self._on_events)
        self._changed = lambda: None
        if self._call:
            self._call.hang_up()
        await asyncio.gather(self._microphone.aclose(), self._player.aclose())
        if self._call:
            await self._call.ended()

    def status(self) -> Line:
        """The microphone comes first, so that a narrow screen never cuts it off."""
        parts = (self._microphone_status(), self._call_status(), self._playback_status())
        line: Line = []
        for part in filter(None, (*parts, self._volume_status())):
            line += [(" · ", FAINT), *part] if line else part
        return line

    def _microphone_status(self) -> Line:
        if not self._microphone.is_open:
            return []
        if not self._microphone_levels:
            return [("● Mic opening", LIVE)]
        if self._microphone_held:
            return [("● Mic on", LIVE), (" (held)", MUTED)]
        return [("● Mic on ", LIVE), (_meter(self._microphone_levels), ACCENT)]

    def _call_status(self) -> Line:
        if not self._call or self._call.state == "ended":
            return []
        if self._call.state == "open" and self._call.uplink.saying_recording:
            return [("Saying a file", SUCCESS)]
        if self._call.state == "open" and self._microphone.is_open:
            return []  # the microphone's mark says as much
        return [CALL_STATES[self._call.state]]

    def _playback_status(self) -> Line:
        speaker = self._speaker
        if not speaker.playing:
            return []
        times = (f" {clock(speaker.heard)} / {clock(speaker.heard + speaker.left)}", MUTED)
        if speaker.paused:
            return [("Paused", WARNING), times]
        return [("Playing ", PRIMARY), (_meter(self._speaker_levels), PRIMARY), times]

    def _volume_status(self) -> Line:
        if self._player.muted:
            return [("Muted", WARNING)]
        if self._player.volume != self._sound.volume or not self._player.volume:
            return [(f"Vol {self._player.volume}%", MUTED)]
        return []

    @property
    def _microphone_held(self) -> bool:
        echo = self._player.audible and not self._sound.headphones
        return echo or bool(self._session.conversation.pending)

    def _ensure_call(self) -> VoiceCall | None:
        if not self._dial:
            self._tell_problem("Calls need a live CES agent.")
        elif not self._call:
            try:
                self._call = VoiceCall(self._session, self._dial, self._sound.record_microphone)
            except CallboardError as error:
                self._tell_problem(str(error))
            else:
                self._speaker.prepare()
                self._microphone.prepare()
        return self._call

    def _call_to_speak_in(self) -> VoiceCall | None:
        """Speech carries no other inputs, so those that wait for a message go ahead of it."""
        session, call = self._session, self._ensure_call()
        conversation = session.conversation
        if call and session.staged and not (conversation.pending or conversation.ended):
            session.send()
        return call

    def _close_microphone(self) -> None:
        self._microphone.close()
        if self._call:
            self._call.uplink.pause_speech()
            self._microphone.prepare()

    def _on_events(self, events: Sequence[Event]) -> None:
        self._player.follow(events)
        if self._call and self._call.state == "ended":
            self._call = None
            self._microphone.close()
        self._refresh()

    def _on_playback(self) -> None:
        if self._speaker.playing and self._speaker.heard:
            self._speaker_levels.append(self._speaker.level)
        else:
            self._speaker_levels.clear()
        self._refresh()

    def _on_speech(self, samples: bytes, level: float) -> None:
        if self._call and self._microphone_held:
            self._call.uplink.pause_speech()
        elif self._call:
            self._call.uplink.hear(samples)
        self._microphone_levels.append(level)
        self._refresh()

    def _on_no_microphone(self, problem: str) -> None:
        self._tell_problem(problem)
        self._refresh()

    def _tell_problem(self, text: str) -> None:
        show_toast(self._app, one_line(text), problem=True)

    def _refresh(self) -> None:
        if (status := self.status()) != self._shown:
            self._shown = status
            self._changed()


def _meter(levels: Iterable[float]) -> str:
    bars = "".join(BARS[round(level * (len(BARS) - 1))] for level in levels)
    return bars.rjust(METER_CELLS, BARS[0])
