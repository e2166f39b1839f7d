"""Encodes the agent's speech and detects the caller's, in the session's audio formats."""

from io import BytesIO

import numpy as np
import soundfile
import soxr

from models.sound import AudioFormat
from tui.demo.support.requests import AudioConfig
from tui.demo.support.spoken import Spoken

_SUBTYPES = {"LINEAR16": "PCM_16", "MULAW": "ULAW", "ALAW": "ALAW"}
_CHUNKS_A_SECOND = 2
_WINDOWS_A_SECOND = 50
_SPEECH_LEVEL = 0.015  # root mean square, of full scale
_SHORTEST_SPEECH = 0.12  # seconds; a key click is shorter
_CLOSING_SILENCE = 0.7


def speech(spoken: Spoken, audio: AudioConfig) -> list[bytes]:
    samples, rate = soundfile.read(spoken.clip, dtype="float32")
    file = BytesIO()
    soundfile.write(file, soxr.resample(samples, rate, audio.sample_rate_hertz), **_raw(audio))
    data, size = file.getvalue(), _bytes_in_one(_CHUNKS_A_SECOND, audio)
    return [data[start : start + size] for start in range(0, len(data), size)]


def seconds(size: int, audio: AudioConfig) -> float:
    return size / _bytes_in_one(1, audio)


class SpeechDetector:
    """Tells speech from silence by its level alone, counting time in samples."""

    def __init__(self, audio: AudioConfig) -> None:
        self._audio = audio
        self._window = _bytes_in_one(_WINDOWS_A_SECOND, audio)
        self._unheard = b""
        self._loud = self._quiet = 0  # in windows

    def hear(self, data: bytes) -> list[tuple[float, bool]]:
        """Return, for each window of an utterance, its seconds so far and whether it is over."""
        data = self._unheard + data
        count = len(data) // self._window
        whole, self._unheard = data[: count * self._window], data[count * self._window :]
        if not count:
            return []
        samples, _ = soundfile.read(BytesIO(whole), channels=1, **_raw(self._audio))
        heard = []
        # The deviation is the level without a cheap microphone's constant offset.
        for level in np.std(samples.reshape(count, -1), axis=1):
            if level >= _SPEECH_LEVEL:
                self._loud, self._quiet = self._loud + 1, 0
            else:
                self._quiet += 1
            length = self._loud / _WINDOWS_A_SECOND
            over = self._quiet / _WINDOWS_A_SECOND >= _CLOSING_SILENCE
            if length >= _SHORTEST_SPEECH:
                heard.append((length, over))
            if over or (self._quiet > 1 and length < _SHORTEST_SPEECH):
                self._loud = 0
        return heard


def _raw(audio: AudioConfig) -> dict[str, object]:
    return {
        "samplerate": audio.sample_rate_hertz,
        "format": "RAW",
        "subtype": _SUBTYPES[audio.audio_encoding],
        "endian": "LITTLE",
    }


def _bytes_in_one(parts_a_second: int, audio: AudioConfig) -> int:
    samples = audio.sample_rate_hertz // parts_a_second
    return AudioFormat(audio.audio_encoding, samples).bytes_per_second
