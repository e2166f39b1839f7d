"""Tells speech from the near silence that a service sends between replies."""

import warnings

from models.sound import AudioFormat

with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
    import audioop  # from Python 3.13 it is the audioop-lts package

SPEECH_RMS = 200  # of 32,768. Google's own test client draws the line here
_WINDOW_SECONDS = 0.1  # so that one soft word in a long chunk still counts


def is_speech(samples: bytes, format: AudioFormat) -> bool:
    """Whether any part of these samples is loud enough to be speech."""
    if format.encoding != "LINEAR16":
        expand = audioop.ulaw2lin if format.encoding == "MULAW" else audioop.alaw2lin
        samples = expand(samples, 2)
    size = 2 * (round(format.rate * _WINDOW_SECONDS) or 1)
    samples = samples[: len(samples) // 2 * 2]
    windows = (samples[start : start + size] for start in range(0, len(samples), size))
    return any(audioop.rms(window, 2) >= SPEECH_RMS for window in windows)
