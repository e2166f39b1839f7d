"""The sound of a reply, whose format the outputs do not state."""

import struct

from models import events as ev
from models.sound import MAX_RATE, AudioFormat, Encoding

MAX_HEADER_BYTES = 64 << 10

_WAV_ENCODINGS: dict[tuple[int, int], Encoding] = {  # by format tag and bits a sample
    (1, 16): "LINEAR16",
    (6, 8): "ALAW",
    (7, 8): "MULAW",
}
_EXTENSIBLE = 0xFFFE
_QUIET: dict[Encoding, bytes] = {  # the high bytes of samples under 1% of full scale
    "LINEAR16": b"\x00\xff",
    "MULAW": bytes(code for code in range(256) if code & 0x70 == 0x70),
    "ALAW": bytes(code for code in range(256) if code & 0x70 == 0x50),
}


class ReplyAudio:
    def __init__(self, configured: AudioFormat) -> None:
        self._configured = configured
        self.begin_reply()

    def begin_reply(self) -> None:
        self._format: AudioFormat | None = self._configured  # None: it cannot be played
        self._header = b""  # the start of a WAV header that a chunk's end cut short
        self._resting = False
        self._finished = False

    def rest(self) -> None:
        """The reply is complete. Sound may still trail it, but silence is a keep-alive."""
        self._resting = self._finished = True

    def hear_user(self) -> None:
        if self._finished:
            self.begin_reply()

    def add(self, chunk: bytes) -> list[ev.Event]:
        data, self._header = self._header + chunk, b""
        if data and b"RIFF".startswith(data[:4]) and b"WAVE".startswith(data[8:12]):
            header = _read_header(data)
            if header is None and len(data) < MAX_HEADER_BYTES:
                self._header = data
                return []
            self._format, data = header or (None, b"")
            if self._format is None:
                return [
                    ev.Notice("Audio not played: it is not mono LINEAR16, mu-law or A-law.", True)
                ]
        if not (data and self._format) or (self._resting and _is_silent(data, self._format)):
            return []
        self._resting = False
        return [ev.Audio(data, self._format)]


def _is_silent(data: bytes, audio_format: AudioFormat) -> bool:
    if audio_format.encoding == "LINEAR16":
        if len(data) % 2:  # dropping half a sample would turn the rest into noise
            return False
        data = data[1::2]
    return not data.translate(None, _QUIET[audio_format.encoding])


def _read_header(data: bytes) -> tuple[AudioFormat | None, bytes] | None:
    """The format and the samples, or None while the header is incomplete.

    The standard library's reader refuses mu-law and A-law, and trusts a stream's false sizes.
    """
    position, audio_format = 12, None
    while position + 8 <= min(len(data), MAX_HEADER_BYTES):
        name, size = struct.unpack_from("<4sI", data, position)
        position += 8
        following = position + size + size % 2
        if name == b"data":
            has_trailer = data.startswith((b"LIST", b"id3 "), following)
            return audio_format, data[position : position + size if has_trailer else None]
        if name == b"fmt ":
            audio_format = _stated_format(data[position:following].ljust(26, b"\0"))
        position = following
    return None


def _stated_format(chunk: bytes) -> AudioFormat | None:
    tag, channels, rate, bits, inner_tag = struct.unpack_from("<HHI6xH8xH", chunk)
    encoding = _WAV_ENCODINGS.get((inner_tag if tag == _EXTENSIBLE else tag, bits))
    playable = channels == 1 and 0 < rate <= MAX_RATE
    return AudioFormat(encoding, rate) if encoding and playable else None
