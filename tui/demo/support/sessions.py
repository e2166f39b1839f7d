"""What the support agent remembers of a session. No reply needs an earlier turn's tool call."""

from collections import defaultdict

from msgspec import Struct

from models.values import JsonObject


class DemoSession(Struct):
    turns: int = 0
    utterances: int = 0  # how often the caller has spoken
    variables: JsonObject = {}
    waiting: bool = False  # whether a tool call is unanswered
    ended: bool = False


class DemoSessions(defaultdict[str, DemoSession]):
    """The sessions by resource name. One is created when it is first named."""

    def __init__(self) -> None:
        super().__init__(DemoSession)
