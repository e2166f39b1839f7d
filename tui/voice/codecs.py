"""Changes the rate of sound, and reads and writes WAV files."""

import io
import wave
from pathlib import Path

from models.errors import InputError
from models.pcm import WIDTH, Decoder, encode
from models.sound import AudioFormat
from tui.files import read_bytes

MAX_FILE_BYTES = 128 << 20
MAX_FILE_SECONDS = 600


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
