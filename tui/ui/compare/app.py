"""The application that `callboard compare` runs, which has only the comparison's screen."""

from textual.screen import Screen

from tui.compare.comparison import Comparison
from tui.config import Config
from tui.render.charts import ChartRenderer
from tui.ui.base_app import BaseApp
from tui.ui.compare.screen import CompareScreen


class CompareApp(BaseApp):
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, config: Config, comparison: Comparison, confirmed: bool) -> None:
        super().__init__(config)
        self._comparison, self._charts = comparison, ChartRenderer()
        self._screen = CompareScreen(
            comparison, self._charts, lambda: self.call_later(self.action_quit), confirmed
        )

    def get_default_screen(self) -> Screen[None]:
        return self._screen

    async def close_sessions(self) -> None:
        await self._comparison.aclose()
        self._charts.close()
