"""What the screen needs from whoever opened it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeAlias

from tui.config import Config

if TYPE_CHECKING:
    from models.entries import Entry, Turn
    from models.inputs import Answer, Input
    from models.records import Record
    from tui.core.replay import Replayer
    from tui.core.session import Session
    from tui.render.charts import ChartRenderer
    from tui.storage.store import Store
    from tui.voice.call import OpenSocket


class Opened(NamedTuple):
    """A session, and how the screen should take it up."""

    session: "Session"
    welcome: "tuple[Entry, ...]" = ()
    draft: str = ""
    turns: "tuple[tuple[Input, ...], ...]" = ()  # sent at once, in order
    old_answers: "tuple[Answer, ...]" = ()  # offered when their calls recur
    changing: "Answer | None" = None  # the one of them that the user came to change
    call: bool = False
    replayer: "Replayer | None" = None
    records: "tuple[Record, ...]" = ()  # added to the log first
    remark: str = ""


Opener: TypeAlias = Callable[[], Opened]
"""It may block, so it runs in a thread. It raises CallboardError."""


class Host(Protocol):
    config: Config
    presenting: bool

    @property
    def store(self) -> "Store": ...

    def targets(self) -> list[str]: ...

    def open(self, target: str) -> Opened: ...

    def reopen(self, session: "Session") -> Opened:
        """A new session with the same agent."""

    def resume(self, name: str) -> Opened: ...

    def rewind(self, session: "Session", turn: "Turn") -> Opened: ...

    def replay(self, source: str) -> Opened: ...

    def rehearsal(self, session: "Session", next_line: str) -> Opened:
        """A replay that goes on from the turn that got no answer, or else from the next."""

    def dialer(self, session: "Session") -> "OpenSocket | None": ...

    async def server_conversations(self, session: "Session") -> list[tuple[str, str]]:
        """The label and the name of each."""

    async def fetch_conversation(self, session: "Session", name: str) -> Opener: ...

    async def export(
        self, session: "Session", format: str, charts: "ChartRenderer", traces: bool = False
    ) -> bytes: ...
