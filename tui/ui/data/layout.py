"""Chooses which of a grid's columns are in view, and how wide each is."""

from collections.abc import Callable
from typing import NamedTuple

PADDING = 2
_NARROWEST = 6


class Layout(NamedTuple):
    widths: dict[int, int]  # of the columns in view
    left: int  # the first column in view, not counting a pinned one
    right: int  # the first column that is cut off or out of view on the right


class Columns(NamedTuple):
    """A grid's columns, which are measured only as they are needed."""

    size: int
    width: Callable[[int], int]
    digits: Callable[[int], int]  # the width of a column's numbers, or 0 if it has text

    def lay_out(self, room: int, cursor: int, left: int) -> Layout:
        """Scroll from `left` as little as will show the cursor's column whole."""
        widths: dict[int, int] = {}
        if not self.size:
            return Layout(widths, 0, 0)
        first = left = self._first_in_view(room, cursor, left)
        if first and (width := self._pinned_width(room, cursor)):
            widths[0] = width
            room -= width + PADDING
            first = max(self._first_in_view(room, cursor, left), 1)
            left = first if first > 1 else 0
        for column in range(first, self.size):
            width = self.width(column)
            if width + PADDING > room:
                # A number with digits cut off would mislead, but the start of a text is useful.
                if room - PADDING >= max(self.digits(column), _NARROWEST):
                    widths[column] = room - PADDING
                return Layout(widths, left, column)
            widths[column] = width
            room -= width + PADDING
        return Layout(widths, left, self.size)

    def _first_in_view(self, room: int, cursor: int, left: int) -> int:
        first, used = cursor, self._needs(cursor)
        while first > left and (used := used + self._needs(first - 1)) <= room:
            first -= 1
        return min(first, self._first_of_the_last_columns(room)) if first else 0

    def _pinned_width(self, room: int, cursor: int) -> int:
        """Return the width that the first column keeps while others scroll: at most a third."""
        width = self.width(0)
        spare = min(room // 3, room - self._needs(cursor)) - PADDING
        least = width if self.digits(0) else min(width, _NARROWEST)
        return min(width, spare) if spare >= least else 0

    def _first_of_the_last_columns(self, room: int) -> int:
        """Return the furthest column to scroll to. Past it, the view would end in empty space."""
        first = self.size
        while first and (room := room - self._needs(first - 1)) >= 0:
            first -= 1
        return first

    def _needs(self, column: int) -> int:
        return self.width(column) + PADDING
