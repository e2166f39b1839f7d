"""What the two services' translations have in common."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from models.events import Event, Payload
from models.values import Json, JsonObject

MALFORMED = "Malformed output"
UNKNOWN = "Unknown output"


class Dialect(Protocol):
    """Reads the frames of one session on the server, in order."""

    def sent(self, frame: JsonObject) -> list[Event]: ...

    def received(self, frame: JsonObject) -> list[Event]: ...

    def finish(self) -> list[Event]:
        """Return whatever was held back, now that the response is over."""


def or_malformed(events: Iterable[Event], raw: Json) -> Iterator[Event]:
    """Yield the events. If making them fails, yield `raw` as a malformed payload instead."""
    try:
        yield from events
    except Exception:
        yield Payload(MALFORMED, raw)


def unread_payloads(unknown: Json, malformed: Json) -> list[Event]:
    parts = ((UNKNOWN, unknown), (MALFORMED, malformed))
    return [Payload(label, value) for label, value in parts if value]
