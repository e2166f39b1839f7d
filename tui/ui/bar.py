"""A few lines that never scroll: the header, the status line, tabs and hints."""

from collections.abc import Callable

from textual import events
from textual.strip import Strip
from textual.widget import Widget

from tui.render.lines import PLAIN, Line, ink_at
from tui.ui.paint import painter


class Bar(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "Bar { height: 1; padding: 0 2; background: $background; }"

    def __init__(
        self, draw: Callable[[int], list[Line]], id: str | None = None, paper: str = ""
    ) -> None:
        """`draw` makes the lines for a width. A span's action is one of the screen's."""
        super().__init__(id=id)
        self._draw, self._paper = draw, paper
        self._lines: list[Line] = [[]]

    def redraw(self) -> None:
        lines = self._draw(self.size.width or self.screen.size.width - 4)
        if len(lines) != len(self._lines):
            self.styles.height = len(lines)
        if lines != self._lines:
            self._lines = lines
            self.refresh()

    def on_resize(self) -> None:
        self.redraw()

    def render_line(self, y: int) -> Strip:
        line = self._lines[y] if y < len(self._lines) else []
        if self._paper:
            spans = [*line, (" " * self.size.width, PLAIN)]
            line = [(text, ink._replace(paper=self._paper)) for text, ink in spans]
        return painter(self.app).window(line, 0, self.size.width)

    async def on_click(self, event: events.Click) -> None:
        spot = event.get_content_offset(self)
        if spot is not None and spot.y < len(self._lines):
            action = ink_at(self._lines[spot.y], spot.x).action
            if action.startswith("key:"):
                self.app.simulate_key(action.removeprefix("key:"))
            elif action:
                await self.app.run_action(action, self.screen)
