"""The part of the transcript that can be seen: scrolling, painting and mouse selection."""

from functools import lru_cache
from itertools import islice, takewhile

from rich.segment import Segment
from textual import events
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from tui.render.lines import (
    ACCENT,
    FAINT,
    MUTED,
    PLAIN,
    Line,
    TextStyle,
    line_width,
    plain,
    style_at,
)
from tui.ui.transcript.layout import Layout, Place, Row
from tui.ui.widgets.keys import key_name, key_of
from tui.ui.widgets.paint import painter

MARGIN = 2  # on each side: the cursor's mark, and the scroll thumb
WHEEL_LINES = 3

Point = tuple[Place, int]


class Window(Widget, can_focus=True):
    ALLOW_SELECT = False  # Textual's selection needs every line's distance from the top
    DEFAULT_CSS = "Window { height: 1fr; background: $background; }"

    document: Layout

    def __init__(self) -> None:
        super().__init__()
        self.top: Place | None = None  # None follows the end, as far as `rest`
        self.rest: Place | None = None  # following stops when this place reaches the top
        self.more_below = False
        self.cursor: int | None = None  # a block
        self.marked: tuple[Point, Point] | None = None
        self.rows: list[Row] = []
        self._strips: list[Strip] = []
        self._painted: dict[tuple[int, bool, bool], tuple[Line, Strip]] = {}
        self._pressed: Point | None = None
        self._dragging_thumb = False
        self._drawn_size = Size()

    @property
    def width(self) -> int:
        return max(self.size.width - 2 * MARGIN, 10)

    @property
    def page_rows(self) -> int:
        """The rows that are sure to show, since the last may say that there is more."""
        return max(self.size.height - 1, 1)

    def redraw(self, afresh: bool = False) -> None:
        old = self._strips
        self._lay_out(afresh)
        changed = [y for y, new in enumerate(self._strips) if y >= len(old) or old[y] is not new]
        if changed:
            self.refresh(Region(0, changed[0], self.size.width, changed[-1] - changed[0] + 1))

    def _lay_out(self, afresh: bool = False) -> None:
        before, self._drawn_size = self._drawn_size, self.size
        if afresh or self.size.width != before.width:
            self.document.forget_lines()
            self._painted = {}
        if not (height := self.size.height):
            return
        if self._strips and self._strips[0].cell_length != self.size.width:
            self.marked = None
        self.more_below = False
        if not (self.top and self._show_rows_from(self.top)):
            if self.top and self.rest and self.top > self.rest:
                self.rest = None  # the reader has scrolled past it to the end
            self.top = None
            if not (self.rest and self._show_rows_from(self.rest)):
                self.rows = list(islice(self.document.backward(), height))[::-1]
        self._strips = self._paint(height)

    def _show_rows_from(self, place: Place) -> bool:
        """Take the rows from this place on. Return whether there are more than fit."""
        rows = list(islice(self.document.forward(place), self.size.height + 1))
        self.rows = rows[: self.page_rows]
        self.more_below = len(rows) > self.size.height
        return self.more_below

    def render_lines(self, crop: Region) -> list[Strip]:
        if self.size != self._drawn_size:  # Textual paints before it sends the resize event
            self._lay_out()
        # The strips are final, so Textual's pass for borders and padding would be wasted.
        strips = [self.render_line(y).crop(crop.x, crop.right) for y in crop.line_range]
        for line_filter in self.get_line_filters():
            strips = [strip.apply_filter(line_filter, self.styles.background) for strip in strips]
        return strips

    def render_line(self, y: int) -> Strip:
        if y < len(self._strips):
            return self._strips[y]
        return painter(self.app).window([], 0, self.size.width)

    def on_resize(self) -> None:
        self.redraw()

    def scroll_lines(self, lines: int) -> None:
        if self.rows:
            here = self.rows[0][0]
            if lines < 0:
                passed = list(islice(self.document.backward(here), -lines))
            else:
                passed = list(islice(self.document.forward(here), 1, lines + 1))
            if passed:
                self.show_from(passed[-1][0])

    def turn_page(self, direction: int) -> None:
        """Scroll by a page. Going down, begin with any chart or table that the edge had cut."""
        if direction > 0 and self.more_below:
            start = self.rows[-1][0]._replace(line=0)
            ahead = islice(self.document.forward(start), self.page_rows + 2)
            piece = [place for place, _ in ahead if place[:2] == start[:2]]
            fits = len(piece) <= self.page_rows + 1  # a chart's caption may be left below
            if fits and self.rows[0][0] < start and self.rows[-1][0] < piece[-1]:
                self.show_from(start)
                return
        self.scroll_lines(direction * max(self.page_rows - 1, 1))

    def show_from(self, place: Place | None) -> None:
        self.top = place
        self.redraw()

    def marked_text(self) -> str:
        if not self.marked:
            return ""
        start, end = sorted(self.marked)
        rows = takewhile(lambda row: row[0] <= end[0], self.document.forward(start[0]))
        strips = (
            Strip([Segment(plain(line))]).crop(*self._marked_columns(place, line))
            for place, line in rows
        )
        return "\n".join(strip.text.rstrip() for strip in strips)

    def clicked(self, place: Place, style: TextStyle) -> None:
        raise NotImplementedError

    def _paint(self, height: int) -> list[Strip]:
        paint, width = painter(self.app), self.size.width
        thumb = self._thumb(height)
        cursor = self.cursor if self.has_focus else None
        old, self._painted = self._painted, {}
        after_rows = (
            _more_below(key_of(self.app, "page_down"), self.width) if self.more_below else _BLANK
        )
        strips = []
        for y in range(height):
            place, line = self.rows[y] if y < len(self.rows) else (Place(-1), after_rows)
            at_cursor = place.block == cursor and place.piece > 0
            key = id(line), at_cursor, y in thumb
            if key not in old:
                padding = " " * (width - MARGIN - 1 - line_width(line))
                framed = [("▌ " if at_cursor else "  ", ACCENT), *line, (padding, PLAIN)]
                strip = paint.strip([*framed, ("▐" if y in thumb else " ", FAINT)])
                fitted = Strip(strip, width) if padding else strip.crop_extend(0, width, None)
                old[key] = line, fitted  # keeping the line stops its id from being reused
            self._painted[key] = old[key]
            strips.append(self._highlight(old[key][1], place, line))
        return strips

    def _thumb(self, height: int) -> range:
        if not self.rows or (not self.more_below and self.rows[0][0] == Place(0)):
            return range(0)
        size = max(height // 8, 1)
        share = self.document.share(self.rows[0][0]) if self.more_below else 1
        start = round(share * (height - size))
        return range(start, start + size)

    def _marked_columns(self, place: Place, line: Line) -> tuple[int, int]:
        if self.marked:
            (first, left), (last, right) = sorted(self.marked)
            if first <= place <= last:
                start = left if place == first else 0
                return start, right + 1 if place == last else line_width(line)
        return 0, 0

    def _highlight(self, strip: Strip, place: Place, line: Line) -> Strip:
        left, right = self._marked_columns(place, line)
        if right <= left:
            return strip
        middle = Segment(strip.crop(MARGIN + left, MARGIN + right).text, painter(self.app).selected)
        return strip.crop(0, MARGIN + left) + Strip([middle]) + strip.crop(MARGIN + right)

    def _point(self, event: events.MouseEvent) -> Point:
        return self.rows[min(max(event.y, 0), len(self.rows) - 1)][0], max(event.x - MARGIN, 0)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_lines(-WHEEL_LINES)

    def on_mouse_scroll_down(self) -> None:
        self.scroll_lines(WHEEL_LINES)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if self.rows and event.button == 1:
            self.capture_mouse()
            self._pressed, self.marked = self._point(event), None
            self._dragging_thumb = event.x == self.size.width - 1
            self._drag(event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._pressed:
            self._drag(event)

    def _drag(self, event: events.MouseEvent) -> None:
        height = self.size.height
        if self._dragging_thumb:
            at_end = event.y >= height - 1
            self.top = self.document.place_at(event.y / height) if not at_end else None
            self.rest = None if at_end else self.rest
        elif self._pressed:
            if not 0 <= event.y < height:
                self.scroll_lines(-1 if event.y < 0 else 1)
            if self.marked or self._point(event) != self._pressed:
                self.marked = self._pressed, self._point(event)
        self.redraw()

    def on_mouse_up(self, event: events.MouseUp) -> None:
        pressed, self._pressed = self._pressed, None
        self.release_mouse()
        if not pressed or self._dragging_thumb:
            return
        if self.marked:
            self.app.copy_to_clipboard(self.marked_text())
        elif 0 <= event.y < len(self.rows):
            place, line = self.rows[event.y]
            self.clicked(place, style_at(line, event.x - MARGIN))
        elif self.more_below:
            self.turn_page(1)


@lru_cache(maxsize=4)  # the same list each time, so that its row is not painted again
def _more_below(key: str, width: int) -> Line:
    words: Line = [("↓ more below", ACCENT), (f"  {key_name(key)}", MUTED)]
    return [(" " * ((width - line_width(words)) // 2), PLAIN), *words]


_BLANK: Line = []
