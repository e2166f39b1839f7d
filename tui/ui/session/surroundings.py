"""What every session's view shares with the screen around it."""

from collections.abc import Callable
from typing import NamedTuple

from tui.config import Config
from tui.render.charts import ChartRenderer
from tui.ui.session.sound import Volume
from tui.ui.widgets.prompt import Prompt


class Surroundings(NamedTuple):
    config: Config
    presenting: bool
    charts: ChartRenderer
    volume: Volume
    prompt: Prompt
    redraw_bars: Callable[[], None]  # the header, the tabs and the status line
    focus_home: Callable[[], None]  # the prompt, or a replay's controls
