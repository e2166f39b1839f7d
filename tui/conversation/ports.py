"""What a session needs from the layers beside it."""

from collections.abc import AsyncGenerator, Callable, Sequence
from typing import Protocol, TypeAlias

from models.events import Event
from models.inputs import Input, ToolCall
from models.records import Record
from models.tool_info import ToolInfo
from models.values import Json

Translate: TypeAlias = Callable[[Record], list[Event]]
"""Reads one log from its start, record by record. It never raises."""


class Service(Protocol):
    """An agent. It keeps no conversation: `log` is all that came before, with its starts."""

    resends_on_quota: bool  # whether a request refused with 429 cannot have run

    def frame(self, inputs: Sequence[Input]) -> Json:
        """The data of a sent record. Raises InputError for what this service cannot take."""

    def exchange(self, frame: Json, log: Sequence[Record]) -> AsyncGenerator[Json, None]:
        """Send a frame, and yield each frame of the response. Raises ServiceError."""

    async def describe_tool(self, call: ToolCall) -> ToolInfo | None:
        """None where the user may not read tools, or the lookup fails."""

    def curl(self, frame: Json, log: Sequence[Record]) -> str:
        """The request as a shell command, with a placeholder for each secret."""

    async def aclose(self) -> None: ...
