"""A session's records. Each is committed first, and then passed to the listeners."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Protocol, TypeAlias

from msgspec import to_builtins

from models.entries import Speech
from models.errors import CallboardError
from models.events import Audio, Event
from models.outbox import Outbox
from models.records import Record, RecordKind, latest_start
from models.values import Json, Value
from tui.conversation.ports import Translate
from tui.conversation.state import Conversation

AUDIO_KEPT_BYTES = 12 << 20  # about four minutes; older sound is read from the archive
RETRY_SECONDS = 2  # between attempts to save, while the archive fails

Listener: TypeAlias = Callable[[Sequence[Event]], None]


class Archive(Protocol):
    """One session's place in the store. Its methods block, and raise CallboardError."""

    @property
    def id(self) -> str: ...

    def append(
        self, records: Sequence[Record], events: Sequence[Event], outbox: Outbox | None = None
    ) -> None:
        """Commit records and the outbox together. The records' events serve the search.

        After an error they are kept, and the next call that succeeds commits them.
        """

    def read(self, first: int = 0, last: int | None = None) -> list[Record]:
        """Return the records between two positions, both included."""

    def outbox(self) -> Outbox: ...

    def claim(self) -> bool:
        """Become the session's only writer, or return False if it has one."""

    def release(self) -> None: ...


class Log:
    def __init__(
        self,
        records: Sequence[Record],
        translator: Callable[[], Translate],
        archive: Archive | None = None,
        keep_audio: bool = False,
    ) -> None:
        """Begin with these records, the first of which is a start. An archive has them already."""
        self.translator = translator
        self.archive = archive
        self._audio_limit = math.inf if keep_audio else AUDIO_KEPT_BYTES
        self.store_error = ""  # why the latest commit failed
        self.conversation = Conversation(latest_start(records))
        self.listeners: list[Listener] = []
        self._translate = translator()
        self._records: dict[int, Record] = {}
        self._length = 0
        self._added = len(records)
        self._audio: deque[tuple[int, int]] = deque()  # positions and sizes, oldest first
        self._audio_bytes = 0
        self._unwritten: list[Record] = []
        self._outbox: Outbox | None = None  # the latest, until it is committed
        self._retry_timer: asyncio.TimerHandle | None = None
        self._retry_due = False
        self._writer: asyncio.Task[None] | None = None
        for record in records:
            self._apply(record, self._translate(record))
            self._forget_old_audio()

    def __len__(self) -> int:
        return self._length

    def recent(self, first: int = 0, last: int | None = None) -> list[Record]:
        """Return the records between two positions, both included, less any old sound."""
        positions = range(first, self._length if last is None else last + 1)
        return list(filter(None, map(self._records.get, positions)))

    def read(self, first: int = 0, last: int | None = None) -> list[Record]:
        """Return the records between two positions, with any archived sound. It may block."""
        last = self._length - 1 if last is None else last
        records = self.recent(first, last)
        if len(records) <= last - first and self.archive:
            with suppress(CallboardError):  # only old sound is missing without it
                return self.archive.read(first, last) or records
        return records

    async def samples(self, speech: Speech) -> bytes:
        """Return a spoken reply's sound, which is empty if it is neither recent nor archived."""
        translate = self.translator()
        turn = next(t for t in reversed(self.conversation.turns) if t.first <= speech.first)
        starts = [record for record in self.recent(0, turn.first) if record.kind == "start"]
        # The turn's earlier frames can hold some or all of the sound's WAV header.
        for record in starts + await asyncio.to_thread(self.read, turn.first, speech.first - 1):
            translate(record)
        records = await asyncio.to_thread(self.read, speech.first, speech.last)
        events = (event for record in records for event in translate(record))
        return b"".join(e.data for e in events if isinstance(e, Audio) and e.speaker == "agent")

    def add(self, kind: RecordKind, data: Json = None) -> int:
        """Add a record, and return its position."""
        plain = to_builtins(data) if isinstance(data, Value) else data
        self.extend([Record(time.time(), kind, plain)])
        return self._added - 1

    def extend(self, records: Sequence[Record]) -> None:
        self._added += len(records)
        self._unwritten += records
        self._start_writer()

    def save_outbox(self, outbox: Outbox) -> None:
        """Commit the outbox together with the records that are added in this step of the loop."""
        if self.archive:
            self._outbox = outbox
            self._start_writer()

    async def flush(self) -> None:
        """Wait until all that was added is committed, and the conversation shows it."""
        if self.store_error:
            self._retry()
        if self._writer:
            await asyncio.shield(self._writer)

    def _start_writer(self) -> None:
        if not self._writer or self._writer.done():
            self._writer = asyncio.create_task(self._write())

    def _retry(self) -> None:
        self._retry_due = True
        self._start_writer()

    async def _write(self) -> None:
        await asyncio.sleep(0)  # Textual starts tasks eagerly, before the caller's step has ended
        # What arrives during a commit is the next batch.
        while self._unwritten or self._outbox or self._retry_due:
            batch, outbox, error = self._unwritten, self._outbox, self.store_error
            self._unwritten, self._outbox, self._retry_due = [], None, False
            translated = [self._translate(record) for record in batch]
            events = [event for its_events in translated for event in its_events]
            await self._commit(batch, events, outbox)
            for record, its_events in zip(batch, translated, strict=True):
                self._apply(record, its_events)
            if batch or error != self.store_error:
                for listener in list(self.listeners):
                    listener(events)
            self._forget_old_audio()  # only once the listeners have seen it

    async def _commit(
        self, batch: list[Record], events: list[Event], outbox: Outbox | None
    ) -> None:
        if not self.archive:
            return
        if self._retry_timer:
            self._retry_timer.cancel()
        try:
            await asyncio.to_thread(self.archive.append, batch, events, outbox)
            self.store_error = ""
        except CallboardError as error:
            self.store_error = str(error)
            self._retry_timer = asyncio.get_running_loop().call_later(RETRY_SECONDS, self._retry)

    def _apply(self, record: Record, events: list[Event]) -> None:
        position = self._length
        self._length += 1
        self._records[position] = record
        for event in events:
            self.conversation.apply(event, record.at, position)
        self.conversation.turn.last = position
        if events and isinstance(events[0], Audio):
            sound = [event for event in events if isinstance(event, Audio)]
            if len(sound) == len(events):
                size = sum(len(audio.data) for audio in sound)
                self._audio.append((position, size))
                self._audio_bytes += size

    def _forget_old_audio(self) -> None:
        while self._audio_bytes > self._audio_limit and len(self._audio) > 1:
            oldest, freed = self._audio.popleft()
            del self._records[oldest]
            self._audio_bytes -= freed
