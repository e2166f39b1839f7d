"""The user's side of a call: sound that never pauses, in chunks of one size."""

import asyncio
import time
from contextlib import suppress

from models.sound import AudioFormat

CHUNK_SECONDS = 0.08  # the service asks for 40 to 120 ms
PATIENCE_SECONDS = 0.5  # for a microphone that is late: silence in its place would split a word
BACKLOG_SECONDS = 10  # of speech, kept while the call connects
CATCH_UP_SECONDS = 1

_SILENT_SAMPLE = {"LINEAR16": b"\0\0", "MULAW": b"\xff", "ALAW": b"\xd5"}


class Uplink:
    def __init__(self, format: AudioFormat) -> None:
        self.silence = _SILENT_SAMPLE[format.encoding] * round(format.rate * CHUNK_SECONDS)
        self._backlog_bytes = BACKLOG_SECONDS * format.bytes_per_second
        self._recording = bytearray()
        self._speech = bytearray()
        self._live = False  # the microphone sets the pace, since its clock is not ours
        self._arrived = asyncio.Event()
        self._due = 0.0

    @property
    def saying_recording(self) -> bool:
        """Whether a recording stands in for the microphone."""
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
        """No more comes from the microphone for now."""
        self._live = False
        self._arrived.set()

    async def next_chunk(self, hold: bool = False) -> bytes:
        """Wait until a chunk is due. With `hold` it is silence, and speech keeps its place."""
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
            async with asyncio.timeout(PATIENCE_SECONDS):
                while self._live and not self.saying_recording and len(self._speech) < size:
                    self._arrived.clear()
                    await self._arrived.wait()
        self._live = self._live and not self.saying_recording and len(self._speech) >= size
        return self._live
