"""What a session needs from the layers beside it."""

from collections.abc import AsyncGenerator, Callable, Sequence
from typing import Protocol, TypeAlias

from models.events import Event
from models.inputs import Input
from models.records import Record
from models.values import Json
from tui.conversation.catalogue import Catalogue

Translate: TypeAlias = Callable[[Record], list[Event]]
"""Reads one log from its start, record by record. It never raises."""


class Service(Protocol):
    """An agent. It keeps no conversation: `log` is all that came before, with its starts."""

    @property
    def catalogue(self) -> Catalogue: ...

    def frame(self, inputs: Sequence[Input]) -> Json:
        """Return a sent record's data. Raises InputError for what this service cannot take."""

    def exchange(self, frame: Json, log: Sequence[Record]) -> AsyncGenerator[Json, None]:
        """Send a frame, and yield each frame of the response. Raises ServiceError."""

    def curl(self, frame: Json, log: Sequence[Record]) -> str:
        """Return the request as a shell command, with a placeholder for each secret."""

    async def aclose(self) -> None: ...
