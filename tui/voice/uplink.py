"""Paces the user's side of a voice call: speech or silence, in chunks of one size."""

import asyncio
import time
from contextlib import suppress

from models.sound import AudioFormat

CHUNK_SECONDS = 0.08  # the service asks for 40 to 120 ms
LATE_SECONDS = 0.5  # to wait for a late microphone, since silence would split a word
BACKLOG_SECONDS = 10  # of speech, kept while the call connects
CATCH_UP_SECONDS = 1

_SILENT_SAMPLE = {"LINEAR16": b"\0\0", "MULAW": b"\xff", "ALAW": b"\xd5"}


class Uplink:
    def __init__(self, format: AudioFormat) -> None:
        self.silence = _SILENT_SAMPLE[format.encoding] * round(format.rate * CHUNK_SECONDS)
        self._backlog_bytes = BACKLOG_SECONDS * format.bytes_per_second
        self._recording = bytearray()
        self._speech = bytearray()
        self._live = False  # an open microphone sets the pace, because its clock drifts
        self._arrived = asyncio.Event()
        self._due = 0.0

    @property
    def saying_recording(self) -> bool:
        """Whether a recording is being sent in place of the microphone."""
        return bool(self._recording)

    def say_recording(self, samples: bytes) -> None:
        self._recording += samples

    def stop_recording(self) -> None:
        self._recording.clear()

    def hear(self, samples: bytes) -> None:
        if not self.saying_recording:
            self._speech += samples
            del self._speech[: -self._backlog_bytes]
            self._live = True
            self._arrived.set()

    def pause_speech(self) -> None:
        """Stop waiting for the microphone, until it is next heard."""
        self._live = False
        self._arrived.set()

    async def next_chunk(self, hold: bool = False) -> bytes:
        """Wait until a chunk is due. With `hold`, return silence and keep the speech queued."""
        size = len(self.silence)
        if self._live and not hold and await self._gather(size):
            self._due = time.monotonic()
        else:
            await asyncio.sleep(self._due - time.monotonic())
        now = time.monotonic()
        self._due = (self._due if now - self._due < CATCH_UP_SECONDS else now) + CHUNK_SECONDS
        source = self._recording or self._speech
        if hold or (self._live and source is self._speech and len(source) < size):
            return self.silence
        chunk = bytes(source[:size])
        del source[:size]
        return chunk + self.silence[len(chunk) :]

    async def _gather(self, size: int) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(LATE_SECONDS):
                while self._live and not self.saying_recording and len(self._speech) < size:
                    self._arrived.clear()
                    await self._arrived.wait()
        self._live = self._live and not self.saying_recording and len(self._speech) >= size
        return self._live
