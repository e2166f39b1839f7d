"""Turns the messages that are stored with a data agent into the frames of a session."""

from collections.abc import Sequence

from models.records import Record, RecordKind, Start
from models.values import Json
from tui.services.common.timeline import Timeline


def log_from_messages(start: Start, messages: Sequence[Json]) -> list[Record]:
    """Make a log of a data agent's stored messages, oldest first, wrapped or not."""
    timeline = Timeline(start, 0)
    for message in messages:
        add_message(timeline, unwrapped(message))
    return timeline.finish()


def add_message(timeline: Timeline, message: Json) -> None:
    fields = message if isinstance(message, dict) else {}
    kind: RecordKind = "sent" if "userMessage" in fields else "received"
    timeline.add(kind, message, fields.get("timestamp"))


def is_wrapper(item: Json) -> bool:
    """Return whether the item holds a message, as those of a stored conversation do."""
    return isinstance(item, dict) and isinstance(item.get("message"), dict)


def unwrapped(item: Json) -> Json:
    return item["message"] if is_wrapper(item) else item
