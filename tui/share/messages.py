"""All that a browser can send as text. Speech comes as binary frames of 16-bit PCM."""

from typing import Annotated, TypeAlias

import msgspec

from models.records import Verdict
from tui.share.limits import RefusalError

_Index: TypeAlias = Annotated[int, msgspec.Meta(ge=0)]


class _Message(msgspec.Struct, tag=str.lower, forbid_unknown_fields=True, frozen=True):
    pass


class Hello(_Message, frozen=True):
    """The first message. The browser makes the key, and keeps it to find its session again."""

    key: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{32}$")]


class Listen(_Message, frozen=True):
    on: bool


class Play(_Message, frozen=True):
    node: _Index


class Sort(_Message, frozen=True):
    node: _Index
    column: _Index
    descending: bool


class Csv(_Message, frozen=True):
    node: _Index


class Send(_Message, frozen=True):
    text: str


class Call(_Message, frozen=True):
    on: bool


class Rate(_Message, frozen=True):
    turn: _Index
    verdict: Verdict
    comment: str


Reading: TypeAlias = Play | Sort | Csv
Acting: TypeAlias = Send | Call | Rate  # only these reach a session, and no watcher may send them
Message: TypeAlias = Hello | Listen | Reading | Acting

NOT_UNDERSTOOD = "That request is not one that this page takes."
_DECODER = msgspec.json.Decoder(Message)


def decode(frame: str | bytes) -> Message:
    try:
        message: Message = _DECODER.decode(frame)
    except (msgspec.DecodeError, RecursionError):
        raise RefusalError(NOT_UNDERSTOOD) from None
    return message
