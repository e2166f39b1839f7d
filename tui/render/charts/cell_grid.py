"""Cells that can be written anywhere, and then read as lines."""

from itertools import groupby

from rich.cells import cell_len, split_graphemes

from tui.render.charts.drawing import DataPoint, Drawing
from tui.render.lines import PLAIN, Line, StyledText, TextStyle, crop

Cell = tuple[int, int]  # a column and a row

_EMPTY: StyledText = (" ", PLAIN)


class CellGrid:
    """Row 0 is the top of the plot. Titles go above it, so that neighbours line up."""

    def __init__(self) -> None:
        self.cells: dict[Cell, StyledText] = {}
        self.groups: list[list[DataPoint]] = []
        self.sideways = False

    @property
    def top(self) -> int:
        return min((row for _, row in self.cells), default=0)

    @property
    def bottom(self) -> int:
        return max((row + 1 for _, row in self.cells), default=0)

    @property
    def width(self) -> int:
        return max((column + 1 for column, _ in self.cells), default=0)

    def write(self, column: int, row: int, text: str, style: TextStyle) -> None:
        for start, end, size in split_graphemes(text)[0]:
            for offset in range(size):  # a wide character leaves its second cell empty
                self.cells[column + offset, row] = "" if offset else text[start:end], style
            column += size

    def write_lines(self, left: int, top: int, lines: list[Line]) -> None:
        for row, line in enumerate(lines, top):
            column = left
            for text, style in line or [_EMPTY]:
                self.write(column, row, text, style)
                column += cell_len(text)

    def prepend(self, lines: list[Line], left: int = 0) -> None:
        """Write lines above everything else."""
        self.write_lines(left, self.top - len(lines), lines)

    def paste(self, other: "CellGrid", left: int, down: int) -> None:
        self.cells.update(
            ((column + left, row + down), span) for (column, row), span in other.cells.items()
        )
        self.groups += _moved(other.groups, left, down)
        self.sideways |= other.sideways

    def drawing(self, width: int) -> Drawing:
        """Return the cells as lines of at most this width, and the data points within them."""
        lines = [crop(line, width) for line in self._lines()]
        return Drawing(lines, tuple(_moved(self.groups, 0, -self.top)), self.sideways)

    def _lines(self) -> list[Line]:
        ends: dict[int, int] = {}
        for (column, row), span in self.cells.items():
            if span != _EMPTY:
                ends[row] = max(ends.get(row, 0), column + 1)
        return [self._line(row, ends.get(row, 0)) for row in range(self.top, self.bottom)]

    def _line(self, row: int, end: int) -> Line:
        spans = (self.cells.get((column, row), _EMPTY) for column in range(end))
        runs = groupby(spans, lambda span: span[1])
        return [("".join(text for text, _ in run), style) for style, run in runs]


def _moved(groups: list[list[DataPoint]], left: int, down: int) -> list[list[DataPoint]]:
    return [
        [point._replace(column=point.column + left, row=point.row + down) for point in group]
        for group in groups
    ]
