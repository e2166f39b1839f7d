"""Converts sound to and from 16-bit PCM, and measures how loud it is."""

import math
import warnings

from models.sound import AudioFormat, Encoding

with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
    import audioop  # from Python 3.13 it is the audioop-lts package

WIDTH = 2  # bytes in a PCM sample
METER_DECIBELS = 50
SPEECH_RMS = 200  # of 32,768. Google's own test client counts anything quieter as silence
_WINDOW_SECONDS = 0.1  # so that one soft word in a long chunk still counts


class Decoder:
    """Decodes to PCM a stream whose chunks may end inside a sample."""

    def __init__(self, encoding: Encoding) -> None:
        self._encoding = encoding
        self._half_sample = b""

    def decode(self, chunk: bytes) -> bytes:
        if self._encoding != "LINEAR16":
            expand = audioop.ulaw2lin if self._encoding == "MULAW" else audioop.alaw2lin
            return expand(chunk, WIDTH)
        data = self._half_sample + chunk
        whole = len(data) - len(data) % WIDTH
        self._half_sample = data[whole:]
        return data[:whole]


def encode(pcm: bytes, encoding: Encoding) -> bytes:
    if encoding == "LINEAR16":
        return pcm
    return (audioop.lin2ulaw if encoding == "MULAW" else audioop.lin2alaw)(pcm, WIDTH)


def amplify(pcm: bytes, gain: float) -> bytes:
    return audioop.mul(pcm, WIDTH, gain)


def level(pcm: bytes) -> float:
    """Return the loudness as a meter shows it: 0 for near silence, 1 for full scale."""
    decibels = 20 * math.log10(max(audioop.rms(pcm, WIDTH), 1) / 32768)
    return max(0.0, 1 + decibels / METER_DECIBELS)


def is_speech(samples: bytes, format: AudioFormat) -> bool:
    """Return whether any part is louder than the near silence that is sent between replies."""
    pcm = Decoder(format.encoding).decode(samples)
    size = WIDTH * (round(format.rate * _WINDOW_SECONDS) or 1)
    windows = (pcm[start : start + size] for start in range(0, len(pcm), size))
    return any(audioop.rms(window, WIDTH) >= SPEECH_RMS for window in windows)
