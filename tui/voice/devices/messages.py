"""The messages between the app and a sound process, sent over its standard streams."""

from typing import TypeAlias

from msgspec import Struct, msgpack

from models.sound import AudioFormat

HEADER_BYTES = 4


class Message(Struct, tag=True, array_like=True):
    pass


class Play(Message):
    pcm: bytes
    rate: int
    until: float  # where these samples end, in seconds since the speaker's first sound
    continues: bool  # they go on from the samples before them


class Stop(Message):
    pass


class Pause(Message):
    paused: bool


class Gain(Message):
    factor: float


class Listen(Message):
    format: AudioFormat


class Progress(Message):
    position: float  # on the scale of Play.until
    level: float


class Captured(Message):
    samples: bytes
    level: float


class Found(Message):
    device: str


class Problem(Message):
    """A failure, after which the process ends."""

    text: str


Order: TypeAlias = Play | Stop | Pause | Gain | Listen
Report: TypeAlias = Progress | Captured | Found | Problem

unpack_order = msgpack.Decoder(Order).decode
unpack_report = msgpack.Decoder(Report).decode


def pack(message: Message) -> bytes:
    body = msgpack.encode(message)
    return len(body).to_bytes(HEADER_BYTES) + body
