"""A table under a fixed header, with a cell cursor."""

import asyncio
from collections.abc import Sequence
from functools import lru_cache
from typing import TypeAlias

from rich.cells import cell_len
from textual import work
from textual.binding import Binding
from textual.events import MouseScrollLeft, MouseScrollRight
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip

from models.errors import InputError
from models.tables import Column, Table
from tui.render.arrange import sorted_rows
from tui.render.cells import ColumnCells
from tui.render.lines import (
    BOLD,
    FAINT,
    MUTED,
    PLAIN,
    PRIMARY,
    Line,
    StyledText,
    TextStyle,
    crop,
    shorten,
)
from tui.ui.data.comparisons import RowTest
from tui.ui.data.filters import row_test
from tui.ui.data.layout import PADDING, Columns
from tui.ui.widgets.cursor_view import CursorView
from tui.ui.widgets.paint import painter

WIDEST_TEXT = 40  # columns; the last column can take the rest of the line
WIDEST_LABEL = 28
_LONGEST_CELL = 400
_FILTER_BATCH = 2_000  # a newer filter takes over after at most this many rows

_Sort: TypeAlias = tuple[Column, bool]  # a column, and whether it descends


class Grid(CursorView):
    BINDINGS = [
        Binding("left,h", "slide(-1)", "Previous column", show=False, id="grid.left"),
        Binding("right,l", "slide(1)", "Next column", show=False, id="grid.right"),
        Binding("home", "first_column", "First column", show=False, id="grid.first_column"),
        Binding("end", "last_column", "Last column", show=False, id="grid.last_column"),
        Binding("s", "sort", "Sort", id="grid.sort"),
        Binding("x", "hide", "Hide the column", show=False, id="grid.hide"),
        Binding("X", "show_all", "Show all columns", show=False, id="grid.show_all"),
    ]
    HEADER_LINES = 1

    class Opened(Message):
        """A cell was clicked twice."""

    def __init__(self, table: Table) -> None:
        super().__init__()
        self._cells = lru_cache(None)(self._make_cells)
        self._span = lru_cache(8192)(self._make_span)
        self._take(table)

    def show(self, table: Table) -> None:
        self.workers.cancel_group(self, "arrange")
        self._take(table)
        self.set_count(len(table.rows))
        self.move_to(0)

    def _take(self, table: Table) -> None:
        self.table = table
        self.order: Sequence[int] = range(len(table.rows))  # the rows shown, by their indices
        self.column = 0  # among those that are shown
        self.words = ""  # the filter as it is typed
        self.problem = ""  # why it is not understood
        self._kept_words = ""  # the filter that holds while the typed one is not understood
        self.sort: _Sort | None = None
        self.busy = False
        self._sorted: tuple[_Sort | None, Sequence[int]] = None, self.order
        self._set_columns(table.columns)

    def _set_columns(self, columns: Sequence[Column]) -> None:
        self.columns = columns  # those that are not hidden
        self._left = self._right = 0  # as in layout.Layout
        self._widths: dict[int, int] = {}
        self._visible: dict[int, int] = {}  # the columns in view, with their widths
        self._header_click: tuple[int, int] | None = None  # its x, and the column that it sorted
        self._cells.cache_clear()
        self._span.cache_clear()

    def on_mount(self) -> None:
        self.set_count(len(self.order))

    @property
    def cells(self) -> ColumnCells | None:
        """Return the column under the cursor."""
        return self._cells(self.column) if self.columns else None

    @property
    def row(self) -> int | None:
        """Return the row under the cursor, as an index into the table."""
        return self.order[self.cursor] if self.order else None

    @property
    def hidden(self) -> int:
        """Return how many columns are hidden."""
        return len(self.table.columns) - len(self.columns)

    @property
    def filtered(self) -> bool:
        return len(self.order) < len(self.table.rows)

    def filter(self, words: str) -> None:
        if words.strip() != self.words:
            self.words = words.strip()
            self._arrange()

    def keep_filter(self) -> None:
        """Note the filter to go back to if what is typed next is not understood."""
        if not self.problem and not self.busy:
            self._kept_words = self.words

    async def _row_test(self) -> RowTest | None:
        self.problem = ""
        if not self.words:
            return None
        try:
            return await asyncio.to_thread(row_test, self.table, self.words)
        except InputError as error:
            self.problem = str(error)
        if not self._kept_words:
            return None
        return await asyncio.to_thread(row_test, self.table, self._kept_words)

    def action_sort(self) -> None:
        """Sort ascending, then descending, then as received."""
        if self.columns:
            column = self.columns[self.column]
            after = {(column, False): (column, True), (column, True): None}
            self.sort = after.get(self.sort, (column, False)) if self.sort else (column, False)
            self._arrange()

    @work(exclusive=True, group="arrange")
    async def _arrange(self) -> None:
        self.busy = True
        self.changed()
        sort = self.sort
        if self._sorted[0] != sort:
            order: Sequence[int] = range(len(self.table.rows))
            if sort:
                cells = ColumnCells(self.table, sort[0])
                order = await asyncio.to_thread(sorted_rows, cells, sort[1])
            self._sorted = sort, order
        order = self._sorted[1]
        if test := await self._row_test():
            kept: list[int] = []
            for start in range(0, len(order), _FILTER_BATCH):
                batch = filter(test, order[start : start + _FILTER_BATCH])
                await asyncio.to_thread(kept.extend, batch)
            order = kept
        self.order, self.busy = order, False
        self.set_count(len(order))
        self.move_to(0)

    def action_hide(self) -> None:
        if len(self.columns) > 1:
            self._set_columns([*self.columns[: self.column], *self.columns[self.column + 1 :]])
            self.action_slide(0)

    def action_show_all(self) -> None:
        if self.columns:
            self.column = self.table.columns.index(self.columns[self.column])
            self._set_columns(self.table.columns)
            self.changed()

    def action_slide(self, columns: int) -> None:
        self.column = max(min(self.column + columns, len(self.columns) - 1), 0)
        self.changed()

    def action_first_column(self) -> None:
        self.action_slide(-self.column)

    def action_last_column(self) -> None:
        self.action_slide(len(self.columns))

    def on_mouse_scroll_left(self, event: MouseScrollLeft) -> None:
        self.action_slide(-1)

    def on_mouse_scroll_right(self, event: MouseScrollRight) -> None:
        self.action_slide(1)

    def clicked(self, x: int, row: int, twice: bool) -> None:
        if row < 0:
            self._header_clicked(x)
        elif (column := self._column_at(x)) is not None:
            self.action_slide(column - self.column)
            if twice:
                self.post_message(self.Opened())

    def _header_clicked(self, x: int) -> None:
        if self._header_click == (x, self.column):  # sorting may have moved it from the pointer
            self.action_sort()
        elif not self._gutter <= x < self.line_room - 1:
            self.action_slide((self._left - 1 if x < self._gutter else self._right) - self.column)
        elif (column := self._column_at(x)) is not None:
            self._header_click = x, column
            self.action_slide(column - self.column)
            self.action_sort()

    def _column_at(self, x: int) -> int | None:
        edge = self._gutter
        for column, width in self._visible.items():
            edge += width + PADDING
            if x < edge:
                return column
        return None

    def _make_cells(self, column: int) -> ColumnCells:
        return ColumnCells(self.table, self.columns[column])

    def _make_span(self, column: int, row: int) -> StyledText:
        return self._cells(column).shown(row, _LONGEST_CELL)

    @property
    def _gutter(self) -> int:
        return len(str(len(self.table.rows))) + 1

    def _widest_in_view(self, column: int) -> int:
        top = self.scroll_offset.y
        rows = self.order[top : top + self.page_rows]
        return max((cell_len(self._span(column, row)[0]) for row in rows), default=1)

    def _width(self, column: int) -> int:
        """Return a column's width, which grows for rows that come into view and never shrinks."""
        cells, content = self._cells(column), self._widest_in_view(column)
        if not cells.numeric and column < len(self.columns) - 1:
            content = min(content, WIDEST_TEXT)
        label = min(cell_len(cells.label), WIDEST_LABEL) + len(self._arrow(column))
        self._widths[column] = max(self._widths.get(column, 0), content, label)
        return max(min(self._widths[column], self.line_room - self._gutter - PADDING), 1)

    def _digits(self, column: int) -> int:
        return self._widest_in_view(column) if self._cells(column).numeric else 0

    def render_lines(self, crop: Region) -> list[Strip]:
        columns = Columns(len(self.columns), self._width, self._digits)
        room = self.line_room - self._gutter
        self._visible, self._left, self._right = columns.lay_out(room, self.column, self._left)
        return super().render_lines(crop)

    def draw_line(self, y: int) -> Line:
        if y == 0:
            return self._header()
        place = self.scroll_offset.y + y - 1
        if place >= len(self.order):
            nothing = "No row matches the filter" if self.table.rows else "No rows"
            return crop([(nothing, MUTED)], self.line_room) if place == 0 else []
        row, here = self.order[place], place == self.cursor
        line: Line = [(f"{row + 1:>{self._gutter - 1}} ", MUTED if here else FAINT)]
        for column, width in self._visible.items():
            text, style = self._span(column, row)
            if here and column == self.column and self.has_focus:
                style = TextStyle(painter(self.app).background, "primary", italic=style.italic)
            line.append((self._padded(column, text, width), style))
        return self.under_cursor(line) if here and self.has_focus else line

    def _header(self) -> Line:
        line: Line = [(("‹" if self._left else "").ljust(self._gutter), PRIMARY)]
        room = self.line_room - self._gutter
        for column, width in self._visible.items():
            arrow = self._arrow(column)
            label = shorten(self._cells(column).label, width - len(arrow)) + arrow
            here = column == self.column and self.has_focus
            style = BOLD._replace(colour="primary") if here else BOLD
            line.append((self._padded(column, label, width), style))
            room -= width + PADDING
        if self._right < len(self.columns):
            if room <= 0:
                line[-1] = line[-1][0][:-1], line[-1][1]
            line += [(" " * (room - 1), PLAIN), ("›", PRIMARY)]
        return self.under_cursor(line)

    def _arrow(self, column: int) -> str:
        if not self.sort or self.sort[0] != self.columns[column]:
            return ""
        return " ↓" if self.sort[1] else " ↑"

    def _padded(self, column: int, text: str, width: int) -> str:
        text = shorten(text, width)
        padding = " " * (width - cell_len(text))
        return f" {padding}{text} " if self._cells(column).numeric else f" {text}{padding} "
