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
        self.add_aside("start", to_builtins(start))

    def add(self, kind: RecordKind, frame: Json, timestamp: Json = None) -> None:
        """Add a frame. One that was sent ends the response before it."""
        if kind == "sent" and self.responding:
            self.complete()
        if not self._open:
            self._exchange_start = len(self._entries)
        self._entries.append((epoch_seconds(timestamp), kind, frame))
        self._open, self.responding = True, kind == "received"

    def add_cause(self, frame: Json, timestamp: Json) -> None:
        """Put what was sent before the response under way."""
        self._entries.insert(self._exchange_start, (epoch_seconds(timestamp), "sent", frame))

    def add_aside(self, kind: RecordKind, data: Json) -> None:
        """Add a record that neither begins nor ends an exchange."""
        self._entries.append((None, kind, data))

    def complete(self) -> None:
        if self._open:
            self.add_aside("done", None)
        self._open = self.responding = False

    def fail(self, failure: Failure) -> None:
        self.add_aside("failure", to_builtins(failure))
        self._open = self.responding = False

    def finish(self) -> list[Record]:
        """The log. A record with no time has that of the one before, and time never runs back."""
        self.complete()
        now = next((at for at, _, _ in self._entries if at is not None), self._default_time)
        records = []
        for at, kind, data in self._entries:
            now = now if at is None else max(now, at)
            records.append(Record(now, kind, data))
        return records
