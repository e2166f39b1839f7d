"""Mono sound, as the services carry it."""

from typing import Literal, TypeAlias

from models.values import Value

MAX_RATE = 384_000  # in Hz

Encoding: TypeAlias = Literal["LINEAR16", "MULAW", "ALAW"]


class AudioFormat(Value, frozen=True):
    encoding: Encoding = "LINEAR16"
    rate: int = 24_000

    @property
    def bytes_per_second(self) -> int:
        return self.rate * (2 if self.encoding == "LINEAR16" else 1)
