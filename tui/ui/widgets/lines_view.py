"""A scrolling view of rendered lines."""

from collections.abc import Callable

from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from tui.render.lines import Line
from tui.ui.widgets.paint import painter


class LinesView(ScrollView, can_focus=True):
    DEFAULT_CSS = """
    LinesView { background: $background; overflow: hidden auto; scrollbar-gutter: stable; }
    """

    def __init__(self, draw: Callable[[int], list[Line]], id: str | None = None) -> None:
        """`draw` makes the lines for a width."""
        super().__init__(id=id)
        self.draw = draw
        self.lines: list[Line] = []
        self._width = 0

    def redraw(self) -> None:
        """Draw the lines now or, while the view is hidden and has no width, when it next shows."""
        self._width = self.scrollable_content_region.width
        if self._width:
            self.lines = self.draw(self._width)
            self.virtual_size = Size(self._width, len(self.lines))
            self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        if self.scrollable_content_region.width != self._width:  # a paint precedes the resize event
            self.redraw()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        line = self.lines[y] if y < len(self.lines) else []
        return painter(self.app).window(line, 0, self.size.width)
