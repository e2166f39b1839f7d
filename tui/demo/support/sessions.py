"""The little that the support agent remembers. A reply never depends on an earlier turn's call."""

from collections import defaultdict

from msgspec import Struct

from models.values import JsonObject


class Session(Struct):
    turns: int = 0
    utterances: int = 0  # how often the caller has spoken
    variables: JsonObject = {}
    waiting: bool = False  # for a tool's answer
    ended: bool = False


class Sessions(defaultdict[str, Session]):
    """By resource name."""

    def __init__(self) -> None:
        super().__init__(Session)
