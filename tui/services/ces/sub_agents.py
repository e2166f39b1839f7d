"""Reads from a trace which sub-agents spoke, and which one was in charge at a given time."""

from bisect import bisect_right

from models.wire import ces
from models.wire.base import epoch_seconds
from models.wire.raw import text_at

_UNNAMED_ROLES = ("", "user", "agent", "model")


class SubAgents:
    """A message's role is the display name of the sub-agent that wrote it."""

    def __init__(self, trace: ces.DiagnosticInfo) -> None:
        named = [message for message in trace.messages if message.role not in _UNNAMED_ROLES]
        worded = (m.role for m in named if any(c.text or c.transcript for c in m.chunks))
        self.speakers = tuple(dict.fromkeys(worded))
        transfers = [
            (epoch_seconds(message.event_time), chunk.agent_transfer.display_name)
            for message in trace.messages
            for chunk in message.chunks
            if chunk.agent_transfer
        ]
        self._times = [time for time, _ in transfers if time is not None]
        self._agents = [named[0].role if named else "", *(name for _, name in transfers)]
        # Without the time of each change of agent, a span cannot be placed.
        self._is_known = len(self._times) == len(transfers) and all(
            message.role in self._agents for message in named
        )

    def in_charge_of(self, span: ces.Span, start: float | None) -> str:
        """Return the sub-agent that a span belongs to, or "" if the trace does not tell."""
        if stated := text_at(span.attributes, "agent"):
            return stated
        if not self._is_known or (self._times and start is None):
            return ""
        return self._agents[bisect_right(self._times, start or 0)]
