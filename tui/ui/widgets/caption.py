"""A few lines that never scroll, whose words can be clicked."""

from collections.abc import Callable

from textual.dom import DOMNode
from textual.events import Click
from textual.geometry import Size
from textual.strip import Strip
from textual.widget import Widget

from tui.render.lines import BOLD, FAINT, MUTED, PLAIN, Line, TextStyle, spread, style_at
from tui.ui.widgets.paint import painter

MOST_CHOICES = 5


class Caption(Widget):
    DEFAULT_CSS = "Caption { height: auto; background: $background; }"
    ALLOW_SELECT = False

    def __init__(
        self, draw: Callable[[int], list[Line]], actor: DOMNode, id: str | None = None
    ) -> None:
        """`draw` makes the lines for a width. A click runs its style's action on `actor`."""
        super().__init__(id=id)
        self._draw, self._actor = draw, actor
        self._width = 0
        self.lines: list[Line] = []

    def redraw(self) -> None:
        if self._width and (lines := self._draw(self._width)) != self.lines:
            self.refresh(layout=len(lines) != len(self.lines))
            self.lines = lines

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        self._width, self.lines = width, self._draw(width)
        return len(self.lines)

    def render_line(self, y: int) -> Strip:
        line = self.lines[y] if y < len(self.lines) else []
        return painter(self.app).window(line, 0, self.size.width)

    async def on_click(self, event: Click) -> None:
        x, y = event.get_content_offset_capture(self)
        if 0 <= y < len(self.lines) and (action := style_at(self.lines[y], x).action):
            await self.app.run_action(action, self._actor)


def links(actions: dict[str, str]) -> Line:
    """Return a line of words to click, each with its action."""
    line: Line = []
    for word, action in actions.items():
        line += [("  ", PLAIN), (word, TextStyle("primary", action=action))]
    return line[1:]


def choice_lines(
    count: int, chosen: int, describe: Callable[[int], Line], width: int, pane_height: int
) -> list[Line]:
    """Draw the items around the chosen one, as many as suit the pane's height.

    A click runs the action `choose`, `step` or `list`.
    """
    height = max(1, min(count, MOST_CHOICES, pane_height // 7))
    first = max(0, min(chosen - height // 2, count - height))
    lines = []
    for index in range(first, first + height):
        here = index == chosen
        action = "list" if here else f"choose({index})"
        line = [
            (text, (BOLD if here else MUTED) if style == PLAIN else style)
            for text, style in describe(index)
        ]
        line = [(text, style._replace(action=action)) for text, style in line]
        if height > 1:
            line.insert(0, ("▍" if here else " ", TextStyle("primary")))
        lines.append(spread(line, _stepper(chosen, count) if here and count > 1 else [], width))
    return [*lines, []] if height > 1 else lines


def _stepper(chosen: int, count: int) -> Line:
    return [
        (" ‹ ", TextStyle("primary", action="step(-1)") if chosen else FAINT),
        (f"{chosen + 1}/{count}", TextStyle("muted", action="list")),
        (" › ", TextStyle("primary", action="step(1)") if chosen < count - 1 else FAINT),
    ]
