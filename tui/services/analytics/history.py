"""The history that a stateless chat resends."""

from collections.abc import Sequence

from models.records import Record
from models.values import JsonObject
from tui.services.common.history import remembered
from tui.services.transport.failures import is_error


def earlier_messages(log: Sequence[Record]) -> list[JsonObject]:
    """Return each finished turn's question and messages, unchanged."""
    messages: list[JsonObject] = []
    turn: list[JsonObject] | None = None
    for record in remembered(log):
        if record.kind == "sent":
            turn = [record.data]
        elif record.kind == "received":
            if turn and isinstance(record.data, dict) and not is_error(record.data):
                turn.append(record.data)
        elif record.kind == "done":
            messages += turn or []
            turn = None
        elif record.kind in ("failure", "stop", "start"):
            turn = None
    return messages
