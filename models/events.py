"""What a record means, in the same terms for both services."""

from typing import Literal, TypeAlias

from models.errors import Failure
from models.inputs import Input, ToolCall
from models.records import Start
from models.sound import AudioFormat
from models.tables import Table
from models.values import Json, JsonObject, Value


class Event(Value, frozen=True, kw_only=True):
    group: int | None = None  # events of one group stand together


# The course of a session.


class Started(Event, frozen=True):
    start: Start


class Named(Event, frozen=True):
    """The agent's name for people and its version, which replace those of the latest start."""

    label: str
    version: str


class Sent(Event, frozen=True):
    inputs: tuple[Input, ...]


class Heard(Event, frozen=True):
    """The user's whole utterance so far, as recognised."""

    text: str


class Completed(Event, frozen=True):
    """The agent has finished for now. In a voice call this can come more than once."""


class Failed(Event, frozen=True):
    failure: Failure


class Stopped(Event, frozen=True):
    pass


class Ended(Event, frozen=True):
    reason: str = ""
    metadata: JsonObject = {}


class Notice(Event, frozen=True):
    text: str
    warning: bool = False
    # Set if it is the agent's own error. An "unfinished query" ended with no error and no result.
    failed_step: Literal["", "query", "unfinished query", "other"] = ""


# Words.


class Text(Event, frozen=True):
    text: str  # Markdown
    delta: bool = False  # it continues the text before it, with nothing between


class TextParts(Event, frozen=True):
    """The separate texts that a stream of deltas held. Only the trace after them tells."""

    texts: tuple[str, ...]


class CitedSource(Value, frozen=True):
    title: str
    url: str = ""
    excerpt: str = ""
    required: bool = False  # its attribution must stay visible


class Anchor(Value, frozen=True):
    end: int  # in UTF-8 bytes from the start of the cited text
    sources: tuple[int, ...]  # indices into the citation's sources
    texts_after: int = 0  # how many later texts a widget has set apart from the cited one


class Citations(Event, frozen=True):
    """The sources of the turn's latest text."""

    sources: tuple[CitedSource, ...]
    anchors: tuple[Anchor, ...] = ()


class Link(Value, frozen=True):
    label: str
    url: str = ""


class SearchSuggestions(Event, frozen=True):
    links: tuple[Link, ...]


class Thought(Event, frozen=True):
    """A thought or a step on the way to the answer."""

    title: str
    body: str = ""
    query: str = ""  # the SQL that this step ran


class Choice(Value, frozen=True):
    label: str
    utterance: str
    description: str = ""


class Choices(Event, frozen=True):
    """Quick actions, chips or follow-up questions."""

    choices: tuple[Choice, ...]


# Data.


class Code(Event, frozen=True):
    """A query, an analysis's program, or what that printed."""

    title: str
    text: str
    language: str = ""  # a Pygments name
    is_query: bool = False  # the agent ran it against the data


class JobName(Value, frozen=True):
    project: str
    location: str
    id: str


class Job(Event, frozen=True):
    link: Link
    name: JobName | None = None


class JobCost(Event, frozen=True):
    job: JobName
    bytes_billed: int
    cache_hit: bool


class Result(Event, frozen=True):
    table: Table


class Chart(Event, frozen=True):
    spec: JsonObject  # Vega-Lite
    result_name: str = ""
    own: bool = False  # the user made it, or changed it from one of the agent's


class Picture(Event, frozen=True):
    data: bytes
    mime_type: str
    alt: str = ""


class Card(Value, frozen=True):
    title: str
    subtitle: str = ""
    text: str = ""
    facts: tuple[tuple[str, str], ...] = ()
    links: tuple[Link, ...] = ()


class Cards(Event, frozen=True):
    cards: tuple[Card, ...]


class Payload(Event, frozen=True):
    """JSON with no better form: a custom payload, or an unknown or malformed output."""

    label: str
    value: Json


# Sound.


class Audio(Event, frozen=True):
    """Headerless samples. A chunk may end inside one."""

    data: bytes
    format: AudioFormat
    speaker: Literal["agent", "user"] = "agent"


class Interrupted(Event, frozen=True):
    """The server asks for playback to be discarded."""


class PlaybackCut(Event, frozen=True):
    seconds: float


# Tools and traces.


class ToolCalls(Event, frozen=True):
    """Tools that the client must answer."""

    calls: tuple[ToolCall, ...]


class CommandStarted(Event, frozen=True):
    """The local command for a tool call was started, so it must not start again unasked."""

    tool: str
    id: str


class ServerTool(Event, frozen=True):
    """A tool that the server ran itself. Never to be answered."""

    name: str
    args: JsonObject
    response: Json = None
    replies_after: int = 1  # how many of the texts already received came after it
    address: JsonObject = {}  # opaque: what the service needs to run it again


class Transfer(Event, frozen=True):
    agent: str
    replies_after: int = 1  # as for a ServerTool


class VariablesChanged(Event, frozen=True):
    values: JsonObject
    defaults: bool = False  # they apply only where nothing has been set


class Span(Value, frozen=True):
    name: str
    start: float | None = None  # seconds since the epoch, by the server's clock
    duration: float | None = None
    attributes: JsonObject = {}
    children: tuple["Span", ...] = ()
    agent: str = ""  # the sub-agent that was in charge


class Traced(Event, frozen=True):
    """What only the trace shows. An analytics step is a span with a start and no duration."""

    span: Span | None = None
    context: tuple[Json, ...] = ()  # for external guardrails
    speakers: tuple[str, ...] = ()  # the sub-agents whose words it holds, in order


Standing: TypeAlias = (
    Cards
    | Chart
    | Choices
    | Code
    | Ended
    | Failed
    | Job
    | Notice
    | Payload
    | Picture
    | Result
    | SearchSuggestions
    | ServerTool
    | Stopped
    | Transfer
)
"""The events that stand in the chat as they are. mypy makes every renderer handle each of them."""


def is_own(item: object) -> bool:
    """Return whether this is a table or a chart that the user made, unknown to the agent."""
    return item.table.own if isinstance(item, Result) else isinstance(item, Chart) and item.own
