"""Reads the sound of a reply, and leaves out the quiet that is sent around it."""

import struct

from models import events as ev
from models.pcm import Decoder, is_speech
from models.sound import MAX_RATE, AudioFormat, Encoding

MAX_HEADER_BYTES = 64 << 10
MAX_PAUSE_SECONDS = 2  # quiet that goes on for longer is not part of the reply

_WAV_ENCODINGS: dict[tuple[int, int], Encoding] = {  # by format tag and bits a sample
    (1, 16): "LINEAR16",
    (6, 8): "ALAW",
    (7, 8): "MULAW",
}
_EXTENSIBLE = 0xFFFE


class ReplyAudio:
    def __init__(self, configured: AudioFormat) -> None:
        self._configured = configured
        self.begin_reply()

    def begin_reply(self) -> None:
        self._format: AudioFormat | None = self._configured  # None: it cannot be played
        self._header = b""  # the start of a WAV header that a chunk's end cut short
        self._whole_samples = Decoder("LINEAR16")
        self._pause_left = 0.0  # seconds of quiet that would still be a pause in speech
        self._finished = False

    def end_reply(self) -> None:
        """Mark the reply as complete. Speech may still follow, but quiet is only a keep-alive."""
        self._pause_left, self._finished = 0, True

    def hear_user(self) -> None:
        if self._finished:
            self.begin_reply()

    def add(self, chunk: bytes, in_call: bool) -> list[ev.Event]:
        """Return the events for a chunk of sound. Only a voice call has quiet to leave out."""
        data, self._header = self._header + chunk, b""
        if data and b"RIFF".startswith(data[:4]) and b"WAVE".startswith(data[8:12]):
            header = _read_header(data)
            if header is None and len(data) < MAX_HEADER_BYTES:
                self._header = data
                return []
            self._format, data = header or (None, b"")
            self._whole_samples = Decoder("LINEAR16")
            if self._format is None:
                return [
                    ev.Notice("Audio not played: it is not mono LINEAR16, mu-law or A-law.", True)
                ]
        if not (data and self._format):
            return []
        return (
            self._without_quiet(data, self._format) if in_call else [ev.Audio(data, self._format)]
        )

    def _without_quiet(self, data: bytes, audio_format: AudioFormat) -> list[ev.Event]:
        if audio_format.encoding == "LINEAR16":  # a chunk can end in the middle of a sample
            data = self._whole_samples.decode(data)
        if is_speech(data, audio_format):
            self._pause_left = MAX_PAUSE_SECONDS
        elif data and self._pause_left > 0:
            self._pause_left -= len(data) / audio_format.bytes_per_second
        else:
            return []
        return [ev.Audio(data, audio_format)]


def _read_header(data: bytes) -> tuple[AudioFormat | None, bytes] | None:
    """Return the format and the samples, or None while the header is incomplete.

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
