"""Builds a log from messages of which only some state their time."""

from msgspec import to_builtins

from models.errors import Failure
from models.records import Record, RecordKind, Start
from models.values import Json
from models.wire.base import epoch_seconds


class Timeline:
    def __init__(self, start: Start, default_time: float) -> None:
        self.start = start
        self.responding = False  # whether the latest exchange has received anything
        self._open = False
        self._exchange_start = 0
        self._default_time = default_time
        self._entries: list[tuple[float | None, RecordKind, Json]] = []
        self.add_outside_exchange("start", to_builtins(start))

    def add(self, kind: RecordKind, frame: Json, timestamp: Json = None) -> None:
        """Add a frame. One that was sent ends the response before it."""
        if kind == "sent" and self.responding:
            self.complete()
        if not self._open:
            self._exchange_start = len(self._entries)
        self._entries.append((epoch_seconds(timestamp), kind, frame))
        self._open, self.responding = True, kind == "received"

    def insert_request(self, frame: Json, timestamp: Json) -> None:
        """Insert a sent frame before the response that is under way."""
        self._entries.insert(self._exchange_start, (epoch_seconds(timestamp), "sent", frame))

    def add_outside_exchange(self, kind: RecordKind, data: Json) -> None:
        """Add a record that neither begins nor ends an exchange."""
        self._entries.append((None, kind, data))

    def complete(self) -> None:
        if self._open:
            self.add_outside_exchange("done", None)
        self._open = self.responding = False

    def fail(self, failure: Failure) -> None:
        self.add_outside_exchange("failure", to_builtins(failure))
        self._open = self.responding = False

    def finish(self) -> list[Record]:
        """Return the log. A record with no time gets the one before, and times never decrease."""
        self.complete()
        now = next((at for at, _, _ in self._entries if at is not None), self._default_time)
        records = []
        for at, kind, data in self._entries:
            now = now if at is None else max(now, at)
            records.append(Record(now, kind, data))
        return records
