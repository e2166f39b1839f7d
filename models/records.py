"""A session's log. Everything that a front end shows is derived from these records."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from msgspec import convert

from models.sound import AudioFormat
from models.values import Json, Value

ServiceName: TypeAlias = Literal["ces", "analytics"]

RecordKind: TypeAlias = Literal[
    "start",  # a Start
    "sent",  # what was new in a request: CES {"inputs": [...]}, analytics one Message
    "received",  # one wire message, exactly
    "done",  # the response ended as it should; no data
    "failure",  # a Failure
    "stop",  # the user stopped listening; no data
    "cut",  # playback was cut after this many seconds of the latest spoken reply
    "command",  # a tool's command is about to start: {"tool": its name, "id": the call's}
    "named",  # the server has said what the agent is called: {"label": ..., "version": ...}
    "table",  # a table that the user made: its name, any query, columns, rows and `capped`
    "chart",  # the Vega-Lite spec of a chart that the user made or changed
    "cost",  # a JobCost
    "feedback",  # a Feedback
    "note",  # a sentence from the client, such as that a call began
]


class Record(Value, frozen=True):
    at: float  # seconds since the epoch
    kind: RecordKind
    data: Json = None


class Start(Value, frozen=True):
    """Whom the records after this one were exchanged with, and how to read them.

    A log has a further start wherever it goes on in a new session on the server.
    """

    service: ServiceName
    target: str = ""  # never a profile's name
    profile: str = ""
    label: str = ""  # the agent's name, for people
    variant: str = ""  # draft, a deployment, staging or published
    remote_id: str = ""  # CES's session id, or a stored conversation's id or full name
    endpoint: str = ""
    project: str = ""
    location: str = ""
    text_deltas: bool = True
    input_audio: AudioFormat = AudioFormat(rate=16_000)
    output_audio: AudioFormat = AudioFormat()
    scripted: bool = False
    parent: str = ""  # the stored session that this one was rewound from
    logged: bool = False  # the records were made from a server's log of someone's conversation
    visitor: str = ""  # such as "Visitor 2", if the user came by a live page's Try link
    reconstructed: bool = False  # the server is given the earlier records as history
    version: str = ""  # the variant as the server names it, once that has been read

    @property
    def shown_version(self) -> str:
        return self.version or self.variant

    @property
    def agent_key(self) -> str:
        """What the sessions of one agent share, whichever deployment they used."""
        return agent_key_of(self.target)


Verdict: TypeAlias = Literal["good", "wrong", ""]


class Feedback(Value, frozen=True):
    """What a visitor thinks of an answer. It replaces any earlier feedback on the same turn."""

    turn: int
    verdict: Verdict = ""
    comment: str = ""


def agent_key_of(target: str) -> str:
    return target.partition("/deployments/")[0]


def latest_start(log: Sequence[Record]) -> Start:
    return convert(next(record for record in reversed(log) if record.kind == "start").data, Start)
