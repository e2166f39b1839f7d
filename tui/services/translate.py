"""Translates a log's records into events."""

from collections.abc import Callable

from msgspec import convert
from msgspec.structs import replace

from models import events as ev
from models.errors import Failure
from models.records import Record, Start
from models.tables import Table
from models.values import JsonObject
from tui.services.common.dialect import MALFORMED, Dialect


def translator() -> Callable[[Record], list[ev.Event]]:
    """Return a function that translates one log's records, given in order. It never raises."""
    return _Translator()


def dialect_for(start: Start) -> Dialect:
    """Return the reader of a service's frames. The first call imports pydantic, which is slow."""
    if start.service == "ces":
        from tui.services.ces.translate import CesDialect

        return CesDialect(start)
    from tui.services.analytics.translate import AnalyticsDialect

    return AnalyticsDialect()


def _own_table(data: JsonObject) -> Table:
    """Return the result of the user's SQL. `convert` would be slow on its rows."""
    if not (type(rows := data["rows"]) is list and set(map(type, rows)) <= {dict}):
        raise ValueError("rows")
    return replace(convert(data | {"rows": []}, Table), rows=rows, own=True, query_language="sql")


class _Translator:
    def __init__(self) -> None:
        self._start: Start | None = None
        self._dialect: Dialect | None = None

    def __call__(self, record: Record) -> list[ev.Event]:
        try:
            return self._translate(record)
        except Exception:  # a log is read again on every resume, so no record may block it
            return [ev.Payload(MALFORMED, record.data)]

    def _translate(self, record: Record) -> list[ev.Event]:
        match record.kind:
            case "sent" | "received":
                return self._frame(record)
            case "start":
                self._start = convert(record.data, Start)
                held, self._dialect = self._finish(), None
                return [*held, ev.Started(self._start)]
            case "done":
                return [*self._finish(), ev.Completed()]
            case "failure":
                return [*self._finish(), ev.Failed(convert(record.data, Failure))]
            case "stop":
                return [*self._finish(), ev.Stopped()]
            case "cut":
                return [ev.PlaybackCut(convert(record.data, float))]
            case "command":
                return [convert(record.data, ev.CommandStarted)]
            case "named":
                return [convert(record.data, ev.Named)]
            case "table":
                return [ev.Result(_own_table(record.data))]
            case "chart":
                return [ev.Chart(convert(record.data, dict), own=True)]
            case "cost":
                return [convert(record.data, ev.JobCost)]
            case "feedback":
                return []  # it is about the conversation, and no part of it
            case "note":
                return [ev.Notice(convert(record.data, str))]
        raise ValueError(record.kind)

    def _frame(self, record: Record) -> list[ev.Event]:
        frame = record.data
        if not (self._start and isinstance(frame, dict)):
            return [ev.Payload(MALFORMED, frame)]
        self._dialect = self._dialect or dialect_for(self._start)
        if record.kind == "sent":
            return self._dialect.sent(frame)
        if "error" in frame:  # the failure record that follows reports it
            frame = {key: value for key, value in frame.items() if key != "error"}
        return self._dialect.received(frame)

    def _finish(self) -> list[ev.Event]:
        return self._dialect.finish() if self._dialect else []
