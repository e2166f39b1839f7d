"""Converts sound between the services' encodings, 16-bit PCM and WAV files."""

import io
import math
import warnings
import wave
from pathlib import Path

from models.errors import InputError
from models.sound import AudioFormat, Encoding
from tui.files import read_bytes

with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
    import audioop  # from Python 3.13 it is the audioop-lts package

WIDTH = 2  # bytes in a PCM sample
MAX_FILE_BYTES = 128 << 20
MAX_FILE_SECONDS = 600
METER_DECIBELS = 50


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


class Resampler:
    """Changes the rate of a stream of PCM. Its filter holds back a few samples until the last."""

    def __init__(self, source_rate: int, rate: int) -> None:
        self.source_rate = source_rate
        self._stream = None
        if source_rate != rate:
            import soxr

            self._stream = soxr.ResampleStream(source_rate, rate, 1, dtype="int16")

    def convert(self, pcm: bytes, last: bool = False) -> bytes:
        if self._stream is None:
            return pcm
        import numpy

        return bytes(self._stream.resample_chunk(numpy.frombuffer(pcm, "<i2"), last))


def amplify(pcm: bytes, gain: float) -> bytes:
    return audioop.mul(pcm, WIDTH, gain)


def level(pcm: bytes) -> float:
    """Return the loudness as a meter shows it: 0 for near silence, 1 for full scale."""
    decibels = 20 * math.log10(max(audioop.rms(pcm, WIDTH), 1) / 32768)
    return max(0.0, 1 + decibels / METER_DECIBELS)


def to_wav(samples: bytes, format: AudioFormat) -> bytes:
    """Return a WAV file of 16-bit PCM, which every player reads."""
    file = io.BytesIO()
    with wave.open(file, "wb") as wav:
        wav.setparams((1, WIDTH, format.rate, 0, "NONE", ""))
        wav.writeframes(Decoder(format.encoding).decode(samples))
    return file.getvalue()


def read_wav(path: Path, format: AudioFormat) -> bytes:
    """Read a file of any rate, depth and number of channels as samples in the given format."""
    import numpy
    import soundfile

    try:
        with soundfile.SoundFile(io.BytesIO(read_bytes(path, MAX_FILE_BYTES))) as file:
            if not file.frames:
                raise InputError(f"{path} holds no sound.")
            if file.frames > MAX_FILE_SECONDS * file.samplerate:
                raise InputError(f"{path} is longer than the limit of {MAX_FILE_SECONDS} seconds.")
            resampler = Resampler(file.samplerate, format.rate)
            pieces = []
            for block in file.blocks(file.samplerate, dtype="float32", always_2d=True):
                mono = numpy.nan_to_num(block).clip(-1, 32767 / 32768).mean(axis=1)
                pieces.append(resampler.convert((mono * 32768).round().astype("<i2").tobytes()))
    except soundfile.LibsndfileError as error:
        raise InputError(f"{path} is not a WAV file: {error.error_string}") from error
    return encode(b"".join([*pieces, resampler.convert(b"", last=True)]), format.encoding)
