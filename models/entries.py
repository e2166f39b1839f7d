"""What the chat is made of.

Most events stand in the chat as they are. The entries here grow or change as events arrive,
and count their revisions so that a view knows when to draw them again.
"""

from typing import Literal, TypeAlias

from msgspec import Struct

from models import events as ev
from models.events import Anchor, CitedSource, Thought, Traced
from models.inputs import Answer, Input, ToolCall
from models.sound import AudioFormat
from models.values import JsonObject


class Changing(Struct, kw_only=True, eq=False):
    revision: int = 0
    group: int | None = None


class Utterance(Changing):
    """The user's side of a turn."""

    at: float
    inputs: tuple[Input, ...] = ()
    heard: str = ""


class Reply(Changing):
    pieces: list[str]  # only ever appended to
    sources: list[CitedSource] = []
    anchors: list[Anchor] = []
    part_of: "Reply | None" = None  # the streamed reply that it was cut from, and replaces

    @property
    def text(self) -> str:
        return "".join(self.pieces)


class Thinking(Changing):
    thoughts: list[Thought] = []


class ToolExchange(Changing):
    call: ToolCall
    asked_at: float
    state: Literal["waiting", "answered", "dropped"] = "waiting"
    answer: Answer | None = None  # kept when its send fails
    command_started: bool = False


class Speech(Changing):
    """A spoken reply. Its samples stay in the log, between these two positions."""

    format: AudioFormat
    first: int
    last: int
    seconds: float = 0
    cut_at: float | None = None
    at: float = 0  # when its first sound arrived


class Details(Changing):
    """What an audience is not shown of a turn. Only a presenter's own screen has this entry."""

    entries: list["Entry"]


Entry: TypeAlias = Utterance | Reply | Thinking | ToolExchange | Speech | Details | ev.Standing

TurnState: TypeAlias = Literal["running", "waiting", "done", "failed", "stopped"]


class Turn(Struct, eq=False):
    """One input and all that follows it, tool answers included."""

    number: int  # 0 holds what comes before any input
    first: int  # its positions in the log
    last: int
    started_at: float
    state: TurnState = "running"
    utterance: Utterance | None = None
    entries: list[Entry] = []  # the agent's side
    traces: list[Traced] = []
    changed_variables: JsonObject = {}
    first_byte: float | None = None  # seconds after the start
    seconds: float = 0  # spent waiting for the service, so not for a tool's answer
    running_since: float | None = None
    answered: bool = False  # a voice call can still fail after this

    @property
    def response(self) -> list[Entry]:
        """The entries, without the tables and charts that the user made."""
        return [e for e in self.entries if not ev.is_own(e)]

    @property
    def speakers(self) -> list[str]:
        """The sub-agents that spoke, in order. They are known only from a trace."""
        return list(dict.fromkeys(name for trace in self.traces for name in trace.speakers))
