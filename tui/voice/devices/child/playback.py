"""Plays sound. It never blocks in a write, so that an order takes effect at once."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, Queue
from tempfile import SpooledTemporaryFile
from typing import Any

from models.pcm import WIDTH, amplify, level
from tui.voice.codecs import Resampler
from tui.voice.devices.child.streams import BUFFER_SECONDS, open_stream
from tui.voice.devices.messages import Gain, Order, Pause, Play, Progress, Report, Stop

TICK_SECONDS = 0.01
REPORT_SECONDS = 0.07
LEAD_SECONDS = 0.015  # of silence before a sound, in case its second chunk is a little late
REFILL_SECONDS = 0.15  # the same after a chunk came too late: one gap is better than a stutter
RELEASE_SECONDS = 1  # of silence, after which the device is closed
MEMORY_BYTES = 4 << 20  # any more sound waits in a temporary file


class PcmBuffer:
    """The PCM that was received, with a read position (`head`) that a pause moves back."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(MEMORY_BYTES)  # noqa: SIM115 - as long as the process
        self._length = 0
        self.head = 0

    @property
    def left(self) -> int:
        return self._length - self.head

    def append(self, pcm: bytes) -> None:
        self._file.seek(0, os.SEEK_END)
        self._length += self._file.write(pcm)

    def read(self, start: int, size: int) -> bytes:
        self._file.seek(start)
        return self._file.read(size)

    def clear(self) -> None:
        self._length = self.head = 0
        self._file.truncate(0)


class Playback:
    def __init__(self, name: str, report: Callable[[Report], None]) -> None:
        self._name = name
        self._report = report
        self._received = PcmBuffer()
        self._stream: Any = None
        self._rate = 1  # of the received sound and the stream
        self._resampler: Resampler | None = None
        self._gain = 1.0
        self._paused = False
        self._until = 0.0
        self._empty_at = 0.0  # when the device will have played all that it was given
        self._unflushed = False  # the device may hold the end of a sound
        self._late = False  # the device had to wait for the first chunk
        self._reported = (0.0, 0.0)  # a time and a position

    def serve(self, orders: Queue[Order]) -> None:
        while True:
            with suppress(Empty):
                self._apply(orders.get(timeout=TICK_SECONDS if self._stream else None))
            if self._stream:
                self._feed()
                self._report_progress()
                self._close_when_idle()

    def _apply(self, order: Order) -> None:
        match order:
            case Play():
                self._take(order)
            case Stop():
                self._silence()
                self._received.clear()
                self._resampler, self._paused, self._late = None, False, False
            case Pause(paused):
                self._paused = paused
                if paused:
                    self._received.head = self._heard()
                    self._silence()
                elif not self._stream:
                    self._stream = open_stream("speaker", self._name, self._rate)
            case Gain(factor):
                self._gain = factor

    def _take(self, play: Play) -> None:
        if not (self._received.left or self._ahead() > 0 or self._resampler):
            self._received.clear()
            self._late = play.continues and self._unflushed
            if self._stream and self._rate != play.rate:
                self._release()
            if not self._stream:
                self._stream = open_stream("speaker", self._name, play.rate)
                self._rate = round(self._stream.samplerate)
        if not self._resampler or self._resampler.source_rate != play.rate:
            self._finish_resampling()
            self._resampler = Resampler(play.rate, self._rate)
        self._received.append(self._resampler.convert(play.pcm))
        self._until = play.until

    def _finish_resampling(self) -> None:
        if self._resampler:
            self._received.append(self._resampler.convert(b"", last=True))
            self._resampler = None

    def _feed(self) -> None:
        received = self._received
        if not received.left and self._ahead() < 2 * TICK_SECONDS:
            self._finish_resampling()
        if self._paused or not received.left:
            return
        if not self._unflushed:
            self._silence()
            self._stream.start()
            self._unflushed = True
        if self._ahead() <= 0 and not received.head:
            self._write(bytes(self._size(REFILL_SECONDS if self._late else LEAD_SECONDS)))
        if pcm := received.read(received.head, self._stream.write_available * WIDTH):
            self._write(amplify(pcm, self._gain))
            received.head += len(pcm)

    def _close_when_idle(self) -> None:
        if self._received.left and not self._paused:
            return
        if self._unflushed and self._ahead() < -REFILL_SECONDS:
            # A device plays whole blocks only, and PortAudio's stop() does not drain ALSA.
            self._stream.write(bytes(self._size(BUFFER_SECONDS / 2)))
            self._unflushed = False
        elif self._ahead() < -RELEASE_SECONDS:
            self._release()

    def _report_progress(self) -> None:
        heard = self._heard()
        position = (
            self._until - (self._received.head - heard + self._received.left) / WIDTH / self._rate
        )
        then, before = self._reported
        due = time.monotonic() - then >= REPORT_SECONDS or position == self._until
        if position > before and due:
            self._reported = (time.monotonic(), position)
            loudness = level(self._received.read(heard, self._size(REPORT_SECONDS)))
            self._report(Progress(position, loudness))

    def _write(self, pcm: bytes) -> None:
        self._stream.write(pcm)
        self._empty_at = max(self._empty_at, time.monotonic()) + len(pcm) / WIDTH / self._rate

    def _silence(self) -> None:
        if self._stream:
            self._stream.abort()
        self._empty_at, self._unflushed = time.monotonic(), False

    def _release(self) -> None:
        self._stream.close()
        self._stream, self._unflushed = None, False

    def _ahead(self) -> float:
        """Return the seconds of sound in the device, or minus the seconds since it emptied."""
        return self._empty_at - time.monotonic()

    def _heard(self) -> int:
        """Return the offset in the received sound that is being heard."""
        return max(0, self._received.head - self._size(max(0, self._ahead())))

    def _size(self, seconds: float) -> int:
        return round(seconds * self._rate) * WIDTH
