"""The part of the transcript that can be seen: scrolling, painting and mouse selection."""

from itertools import islice, takewhile

from rich.segment import Segment
from textual import events
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from tui.render.lines import ACCENT, FAINT, PLAIN, Line, TextStyle, line_width, plain, style_at
from tui.ui.transcript.layout import Layout, Place, Row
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
        self.top: Place | None = None  # None follows the end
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

    def redraw(self, afresh: bool = False) -> None:
        old = self._strips
        self._lay_out(afresh)
        changed = [y for y, new in enumerate(self._strips) if y >= len(old) or old[y] is not new]
        if changed:
            self.refresh(Region(0, changed[0], self.size.width, changed[-1] - changed[0] + 1))

    def _lay_out(self, afresh: bool = False) -> None:
        before, self._drawn_size = self._drawn_size, self.size
        if afresh or self.size != before:
            self.document.forget_lines()
            self._painted = {}
        if not (height := self.size.height):
            return
        if self._strips and self._strips[0].cell_length != self.size.width:
            self.marked = None
        if self.top is not None:
            self.rows = list(islice(self.document.forward(self.top), height + 1))
            if len(self.rows) <= height:
                self.top = None
            del self.rows[height:]
        if self.top is None:
            self.rows = list(islice(self.document.backward(), height))[::-1]
        self._strips = self._paint(height)

    def render_lines(self, crop: Region) -> list[Strip]:
        if self.size != self._drawn_size:  # a paint comes before the news of a resize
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
        strips = []
        for y in range(height):
            place, line = self.rows[y] if y < len(self.rows) else (Place(-1), _BLANK)
            at_cursor = place.block == cursor and place.piece > 0
            key = id(line), at_cursor, y in thumb
            if key not in old:
                padding = " " * (width - MARGIN - 1 - line_width(line))
                framed = [("▌ " if at_cursor else "  ", ACCENT), *line, (padding, PLAIN)]
                strip = paint.strip([*framed, ("▐" if y in thumb else " ", FAINT)])
                fitted = Strip(strip, width) if padding else strip.crop_extend(0, width, None)
                old[key] = line, fitted  # holds the line, so that its id stays its own
            self._painted[key] = old[key]
            strips.append(self._highlight(old[key][1], place, line))
        return strips

    def _thumb(self, height: int) -> range:
        if not self.rows or (self.top is None and self.rows[0][0] == Place(0)):
            return range(0)
        size = max(height // 8, 1)
        share = 1 if self.top is None else self.document.share(self.top)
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
            self.top = self.document.place_at(event.y / height) if event.y < height - 1 else None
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


_BLANK: Line = []
