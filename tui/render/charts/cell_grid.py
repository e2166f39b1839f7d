"""Cells that can be written anywhere, and then read as lines."""

from itertools import groupby

from rich.cells import cell_len, split_graphemes

from tui.render.lines import PLAIN, Line, StyledText, TextStyle

Cell = tuple[int, int]  # a column and a row

_EMPTY: StyledText = (" ", PLAIN)


class CellGrid:
    """Row 0 is the top of the plot. Titles go above it, so that neighbours line up."""

    def __init__(self) -> None:
        self.cells: dict[Cell, StyledText] = {}

    @property
    def top(self) -> int:
        return min((row for _, row in self.cells), default=0)

    @property
    def bottom(self) -> int:
        return max((row + 1 for _, row in self.cells), default=0)

    @property
    def width(self) -> int:
        return max((column + 1 for column, _ in self.cells), default=0)

    def write(self, column: int, row: int, text: str, ink: TextStyle) -> None:
        for start, end, size in split_graphemes(text)[0]:
            for offset in range(size):  # a wide character leaves its second cell empty
                self.cells[column + offset, row] = "" if offset else text[start:end], ink
            column += size

    def write_lines(self, left: int, top: int, lines: list[Line]) -> None:
        for row, line in enumerate(lines, top):
            column = left
            for text, ink in line or [_EMPTY]:
                self.write(column, row, text, ink)
                column += cell_len(text)

    def prepend(self, lines: list[Line], left: int = 0) -> None:
        self.write_lines(left, self.top - len(lines), lines)

    def paste(self, other: "CellGrid", left: int, down: int) -> None:
        self.cells.update(
            ((column + left, row + down), span) for (column, row), span in other.cells.items()
        )

    def lines(self) -> list[Line]:
        ends: dict[int, int] = {}
        for (column, row), span in self.cells.items():
            if span != _EMPTY:
                ends[row] = max(ends.get(row, 0), column + 1)
        return [self._line(row, ends.get(row, 0)) for row in range(self.top, self.bottom)]

    def _line(self, row: int, end: int) -> Line:
        spans = (self.cells.get((column, row), _EMPTY) for column in range(end))
        runs = groupby(spans, lambda span: span[1])
        return [("".join(text for text, _ in run), ink) for ink, run in runs]
