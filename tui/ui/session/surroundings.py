"""What every session's view shares with the screen around it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from tui.config import Config
from tui.core.session import Session
from tui.render.charts import ChartRenderer
from tui.render.lines import Line
from tui.ui.session.sound import Volume
from tui.ui.widgets.prompt import Prompt


class FrontEnd(Protocol):
    """Another front end on the screen's sessions, such as the live page."""

    def status(self) -> Line:
        """Return its part of the status line."""

    def uses(self, session: Session) -> bool: ...

    def move_on(self, old: Session, new: Session) -> None:
        """Learn that a session goes on as another: its rehearsal, or its replay at a new place."""

    def turn_page(self, session: Session, direction: int) -> None:
        """Learn that the user paged down or up in a session's chat."""

    async def aclose(self) -> None: ...


class Surroundings(NamedTuple):
    config: Config
    on_stage: bool  # for layout and hints; what may be seen is the audience view's to decide
    charts: ChartRenderer
    volume: Volume
    prompt: Prompt
    redraw_bars: Callable[[], None]  # the header, the tabs and the status line
    focus_home: Callable[[], None]  # the prompt, or a replay's controls
    front_ends: Sequence[FrontEnd] = ()
