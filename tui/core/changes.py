"""What a session tells its front ends. Each change says what to read again."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from models.events import Event
from models.values import Value


class Logged(Value, frozen=True):
    """Records were committed, and the conversation now shows these events."""

    events: Sequence[Event]


class ActivityChanged(Value, frozen=True):
    """An exchange, a wait for quota or the voice call has changed, or the session has closed."""


class OutboxChanged(Value, frozen=True):
    """The queue or the staged inputs changed."""


class DraftReturned(Value, frozen=True):
    """Queued text will not be sent, and now stands at the start of the draft."""

    text: str


class PendingCallsChanged(Value, frozen=True):
    """A tool call began to wait, stopped waiting, or changed its state."""


class AnswerNeeded(Value, frozen=True):
    """A tool call waits that only a person can answer."""


class AgentDescribed(Value, frozen=True):
    """More is known of the agent, or it could not be read."""


class Remark(Value, frozen=True):
    """A sentence for the user that does not belong in the log."""

    text: str
    problem: bool = False
    is_detail: bool = False  # it names tools or variables, so it is not for an audience


Change: TypeAlias = (
    Logged
    | ActivityChanged
    | OutboxChanged
    | DraftReturned
    | PendingCallsChanged
    | AnswerNeeded
    | AgentDescribed
    | Remark
)
Notify: TypeAlias = Callable[[Change], None]
