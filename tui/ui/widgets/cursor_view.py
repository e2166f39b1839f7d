"""Rows with a cursor, of which only the visible ones are ever drawn."""

from collections.abc import Callable

from textual.binding import Binding
from textual.events import Click, Key
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widgets import Input

from tui.render.lines import PLAIN, Line, line_width
from tui.ui.widgets.other_programs import copy
from tui.ui.widgets.paint import painter
from tui.ui.widgets.text_box import TextLine


class CursorView(ScrollView, can_focus=True, inherit_bindings=False):
    DEFAULT_CSS = """
    CursorView {
        height: 1fr; background: $background; overflow: hidden auto; scrollbar-gutter: stable;
    }
    """
    ALLOW_SELECT = False
    BINDINGS = [
        Binding("up,k", "move(-1)", "Previous row", show=False, id="rows.up"),
        Binding("down,j", "move(1)", "Next row", show=False, id="rows.down"),
        Binding("pageup", "page(-1)", "Previous page", show=False, id="rows.page_up"),
        Binding("pagedown", "page(1)", "Next page", show=False, id="rows.page_down"),
        Binding("g,ctrl+home", "first", "First row", show=False, id="rows.first"),
        Binding("G,ctrl+end", "last", "Last row", show=False, id="rows.last"),
    ]
    HEADER_LINES = 0

    class Changed(Message):
        """The cursor or the rows changed."""

        def can_replace(self, message: Message) -> bool:
            return isinstance(message, CursorView.Changed)

    def __init__(self) -> None:
        super().__init__()
        self.cursor = 0
        self.count = 0

    def draw_line(self, y: int) -> Line:
        """Return the line that is `y` from the top of the view."""
        raise NotImplementedError

    def clicked(self, x: int, row: int, twice: bool) -> None:
        """Handle a click. `row` is negative in the header."""
        raise NotImplementedError

    @property
    def page_rows(self) -> int:
        return max(self.size.height - self.HEADER_LINES, 1)

    @property
    def line_room(self) -> int:
        return self.scrollable_content_region.width

    def set_count(self, count: int) -> None:
        self.count = count
        self.cursor = max(min(self.cursor, count - 1), 0)
        self.virtual_size = Size(0, count + self.HEADER_LINES)
        self.scroll_y = min(self.scroll_y, self.max_scroll_y)
        self.changed()

    def move_to(self, row: int) -> None:
        self.cursor = max(min(row, self.count - 1), 0)
        top = min(max(self.scroll_offset.y, self.cursor - self.page_rows + 1), self.cursor)
        self.scroll_to(y=top, animate=False, force=True, immediate=True)
        self.changed()

    def changed(self) -> None:
        self.refresh()
        self.post_message(self.Changed())

    def under_cursor(self, line: Line) -> Line:
        """Return the line on a band as wide as the view."""
        filled = [*line, (" " * (self.line_room - line_width(line)), PLAIN)]
        return [
            (text, style._replace(background=style.background or "surface"))
            for text, style in filled
        ]

    def copy(self, make_text: Callable[[], str], what: str) -> None:
        """Copy a text. It may be long, so it is made and encoded in a thread."""
        app = self.app
        self.run_worker(lambda: copy(app, make_text(), what), thread=True)

    def render_line(self, y: int) -> Strip:
        return painter(self.app).window(self.draw_line(y), 0, self.size.width)

    def on_click(self, event: Click) -> None:
        row = event.y - self.HEADER_LINES
        if row >= 0:
            if (row := row + self.scroll_offset.y) >= self.count:
                return
            self.move_to(row)
        self.clicked(event.x, row, event.chain == 2)

    def on_resize(self) -> None:
        if self.has_focus:
            self.move_to(self.cursor)

    def action_move(self, rows: int) -> None:
        self.move_to(self.cursor + rows)

    def action_page(self, pages: int) -> None:
        self.scroll_relative(y=pages * self.page_rows, animate=False, immediate=True)
        self.action_move(pages * self.page_rows)

    def action_first(self) -> None:
        self.move_to(0)

    def action_last(self) -> None:
        self.move_to(self.count)


class SearchLine(TextLine):
    """A search field that is hidden until it is opened. Enter keeps its words; Esc clears it."""

    DEFAULT_CSS = "SearchLine { display: none; background: $surface; }"
    BINDINGS = [Binding("escape", "drop", "Clear", id="search.clear")]

    def __init__(self, view: CursorView, placeholder: str) -> None:
        super().__init__(placeholder=placeholder, compact=True)
        self._view = view

    def open(self) -> None:
        self.display = True
        self.screen.set_focus(self)  # at once, since the next key may be waiting already

    def on_input_changed(self, event: Input.Changed) -> None:
        self.display = self.has_focus or bool(self.value)

    def on_blur(self) -> None:
        self.display = self.screen.focused is self or bool(self.value)

    async def on_key(self, event: Key) -> None:
        """Enter acts in its turn, and keys that were queued behind it go on to the view."""
        left = self.screen.focused is not self
        if left or event.key == "enter":
            event.stop()
            event.prevent_default()
            if left:
                self.app.simulate_key(event.key)
            else:
                self.screen.set_focus(self._view)

    def action_drop(self) -> None:
        self.clear()
        self.screen.set_focus(self._view)
