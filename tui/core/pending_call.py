"""A tool call that waits for its answer. Front ends read it, and only `Answering` changes it."""

from typing import Literal, TypeAlias

from models.description import AgentTool
from models.entries import ToolExchange
from models.errors import CallboardError
from models.inputs import Answer
from models.outbox import AnswerText

CallState: TypeAlias = Literal[
    "open",  # it waits for a person
    "running",  # its command runs
    "ready",  # its answer waits for those of the other calls
    "sent",
]


class PendingCall:
    def __init__(self, exchange: ToolExchange, index: int) -> None:
        self.exchange = exchange
        self.call = exchange.call
        self.key = f"{exchange.asked_at}/{index}"  # the same after a resume
        self.revision = exchange.revision  # it differs once a send of the answer has failed
        self.state: CallState = "open"
        self.answer: Answer | None = None  # what is sent, once it is ready
        self.proposal: AnswerText | None = None  # the latest text for a person to start from
        self.by_user = False  # a person has written or approved the answer
        self.comes_first = False  # the user rewound in order to change this answer
        self.info = AgentTool(exchange.call.name)
        self.times_opened = 0
        self.note = ""  # why it was last handed to a person
        self.error: CallboardError | None = None  # the same, if something failed
