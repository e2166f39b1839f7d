"""A session's speaker and microphone: what the keys do to them, and what the status line says."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from textual.widget import Widget

from models.entries import Speech
from models.events import Event
from tui import config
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
from tui.voice.call import VoiceCall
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


class Volume:
    """One setting for all sessions."""

    def __init__(self, percent: int) -> None:
        self.percent = percent
        self.muted = False


class Sound:
    """Its methods that start a call raise CallboardError where there can be none."""

    def __init__(
        self,
        owner: Widget,
        session: Session,
        settings: config.Sound,
        volume: Volume,
        changed: Callable[[], None],
    ) -> None:
        """It is silent until `switch_on`. `changed` says that the status may be different."""
        self._owner = owner
        self._session = session
        self._settings = settings
        self._volume = volume
        self._changed = changed
        self._on = False
        self._call: VoiceCall | None = None  # the one that the devices were prepared for
        self._player, self._microphone = self._new_devices()
        self._closing: set[asyncio.Future[tuple[None, None]]] = set()
        self._speaker_levels: deque[float] = deque(maxlen=METER_CELLS)
        self._microphone_levels: deque[float] = deque(maxlen=METER_CELLS)
        self._shown: Line = []

    @property
    def playing(self) -> bool:
        return self._player.speaker.playing

    @property
    def heard_of_reply(self) -> float:
        return self._player.heard_of_reply or 0

    def switch_on(self) -> None:
        self._on = True
        self._apply_volume()
        self.follow_call()

    def switch_off(self) -> None:
        """Fall silent, close the microphone, and end the devices' processes. A call goes on."""
        self._on = False
        if self._call:
            self._call.uplink.pause_speech()
        self._call = None
        self._microphone.close()
        self._player.speaker.stop()
        self._closing.add(
            closing := asyncio.gather(self._microphone.aclose(), self._player.aclose())
        )
        closing.add_done_callback(self._closing.discard)
        self._player, self._microphone = self._new_devices()

    async def aclose(self) -> None:
        self._changed = lambda: None
        self.switch_off()
        await asyncio.gather(*self._closing)

    def play(self, events: Sequence[Event]) -> None:
        """Play the sound in these events, which have just been logged."""
        if self._on:
            self._player.follow(events)
            self._refresh()

    def follow_call(self) -> None:
        """Prepare the devices when a call begins, and close the microphone when it ends."""
        if self._on and self._call is not (call := self._session.voice_call):
            self._call = call
            if call:
                self._player.speaker.prepare()
                self._microphone.prepare()
            else:
                self._microphone.close()
        self._refresh()

    def toggle_call(self) -> None:
        if call := self._session.voice_call:
            self._player.stop()
            self._microphone.close()
            call.hang_up()
        else:
            self._session.start_call()
        self._refresh()

    def toggle_microphone(self) -> None:
        """Close it, or open it: that starts a call, and on speakers cuts the agent short."""
        if self._microphone.is_open:
            self._close_microphone()
        elif self._on:
            self._session.prepare_to_speak()
            if not self._settings.headphones:
                self._player.stop()
            self._microphone_levels.clear()
            self._microphone.open(self._session.conversation.start.input_audio)
        self._refresh()

    def toggle_mute(self) -> None:
        self._volume.muted = not self._volume.muted
        self._apply_volume()

    def change_volume(self, percent: int) -> None:
        self._volume.percent = min(max(self._volume.percent + percent, 0), 100)
        self._volume.muted = False
        self._apply_volume()

    def toggle_pause(self) -> None:
        self.pause(not self._player.speaker.paused)

    def pause(self, paused: bool) -> None:
        self._player.speaker.pause(paused)
        self._refresh()

    def stop(self) -> bool:
        """Stop the reply that plays, or else the file that is being said. False if neither."""
        if self._player.stop():
            return True
        if self._call and self._call.uplink.saying_recording:
            self._call.uplink.stop_recording()
            self._refresh()
            return True
        return False

    async def play_again(self, speech: Speech) -> None:
        if self._on:
            await self._player.play_again(speech)

    async def save(self, speech: Speech) -> None:
        """Ask for a path, and save a spoken reply there."""
        samples, question = await self._player.samples(speech), "Save the reply as"
        await save_file(
            self._owner.app, question, "reply.wav", lambda _: to_wav(samples, speech.format)
        )

    async def say(self, path: Path) -> None:
        """Send a WAV file in place of the microphone, on a call that starts if there is none."""
        format = self._session.conversation.start.input_audio
        samples = await asyncio.to_thread(read_wav, path, format)
        self._session.prepare_to_speak().uplink.say_recording(samples)
        self._refresh()

    def status(self) -> Line:
        """Return the status line's part. The microphone is first, so that it is never cut off."""
        parts = (self._microphone_status(), self._call_status(), self._playback_status())
        line: Line = []
        for part in filter(None, (*parts, self._volume_status())):
            line += [(" · ", FAINT), *part] if line else part
        return line

    def _new_devices(self) -> tuple[Player, Microphone]:
        session, settings = self._session, self._settings
        cut = session.mark_playback_cut if session.service else None
        player = Player(
            session.log, settings, session.profile.http_audio, cut, self._on_playback, self._warn
        )
        return player, Microphone(settings.input_device, self._on_speech, self._warn)

    def _apply_volume(self) -> None:
        self._player.set_volume(self._volume.percent, self._volume.muted)
        self._refresh()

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
        speaker = self._player.speaker
        if not speaker.playing:
            return []
        times = (f" {clock(speaker.heard)} / {clock(speaker.heard + speaker.left)}", MUTED)
        if speaker.paused:
            return [("Paused", WARNING), times]
        return [("Playing ", PRIMARY), (_meter(self._speaker_levels), PRIMARY), times]

    def _volume_status(self) -> Line:
        if self._player.muted:
            return [("Muted", WARNING)]
        if self._player.volume != self._settings.volume or not self._player.volume:
            return [(f"Vol {self._player.volume}%", MUTED)]
        return []

    @property
    def _microphone_held(self) -> bool:
        echo = self._player.audible and not self._settings.headphones
        return echo or bool(self._session.conversation.pending)

    def _close_microphone(self) -> None:
        self._microphone.close()
        if self._call:
            self._call.uplink.pause_speech()
            self._microphone.prepare()

    def _on_playback(self) -> None:
        if self._player.speaker.playing and self._player.speaker.heard:
            self._speaker_levels.append(self._player.speaker.level)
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

    def _warn(self, problem: str) -> None:
        show_toast(self._owner.app, one_line(problem), problem=True)
        self._refresh()

    def _refresh(self) -> None:
        if (status := self.status()) != self._shown:
            self._shown = status
            self._changed()


def _meter(levels: Iterable[float]) -> str:
    bars = "".join(BARS[round(level * (len(BARS) - 1))] for level in levels)
    return bars.rjust(METER_CELLS, BARS[0])
