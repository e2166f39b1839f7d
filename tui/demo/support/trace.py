"""A turn's diagnostic information. Its durations are the script's pauses, not measurements."""

from datetime import UTC, datetime, timedelta

from models.values import JsonObject
from tui.demo.protocol import timestamp


class TraceWriter:
    def __init__(self, user_chunks: list[JsonObject]) -> None:
        self.agent = "Garden support"
        self._start = datetime.now(UTC)
        self._elapsed = 0.0
        self._spans: list[JsonObject] = []
        self._messages: list[JsonObject] = []
        self._add("user", user_chunks)

    def record(self, chunk: JsonObject) -> None:
        self._add(self.agent, [chunk])

    def span(self, name: str, seconds: float, attributes: JsonObject) -> None:
        self._spans.append(self._timed(name, self._elapsed, seconds) | {"attributes": attributes})
        self._elapsed += seconds

    def diagnostic_info(self) -> JsonObject:
        root = self._timed("root", 0, self._elapsed) | {"childSpans": self._spans}
        return {"messages": self._messages, "rootSpan": root}

    def _add(self, role: str, chunks: list[JsonObject]) -> None:
        self._messages.append(
            {"role": role, "chunks": chunks, "eventTime": self._at(self._elapsed)}
        )

    def _timed(self, name: str, start: float, seconds: float) -> JsonObject:
        return {
            "name": name,
            "startTime": self._at(start),
            "endTime": self._at(start + seconds),
            "duration": f"{seconds:.3f}s",
        }

    def _at(self, seconds: float) -> str:
        return timestamp(self._start + timedelta(seconds=seconds))
