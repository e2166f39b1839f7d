"""Finds the part of a log that the server has to know."""

from collections.abc import Sequence

from models.records import Record, latest_start


def remembered(log: Sequence[Record]) -> Sequence[Record]:
    """Return the records since the agent last began with an empty memory."""
    first, session = 0, ""
    for position, record in enumerate(log):
        if record.kind == "start":
            start = latest_start([record])
            if not (start.reconstructed or (session and start.remote_id == session)):
                first = position
            session = start.remote_id
    return log[first:]


def since_latest_start(log: Sequence[Record]) -> Sequence[Record]:
    return log[max(position for position, record in enumerate(log) if record.kind == "start") :]
