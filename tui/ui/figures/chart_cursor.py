"""A cursor that moves over the data points of a drawn chart."""

from tui.render.charts.cell_grid import CellGrid
from tui.render.charts.drawing import DataPoint, Drawing
from tui.render.lines import Line, TextStyle

_MARKER = ("◆", TextStyle("surface", "accent", bold=True))


class ChartCursor:
    def __init__(self, drawing: Drawing) -> None:
        self._drawing = drawing
        self.place: tuple[int, int] | None = None  # a group, and a point within it

    @property
    def point(self) -> DataPoint | None:
        return self._drawing.groups[self.place[0]][self.place[1]] if self.place else None

    def carry_over(self, earlier: "ChartCursor") -> None:
        """Go to the data that another cursor is on, if this drawing has it too."""
        if wanted := earlier.point:
            places = (place for place, point in self._points() if point.fields == wanted.fields)
            self.place = next(places, None)

    def move(self, across: int, down: int) -> None:
        """Move along the main axis, or else among the points that share a place on it."""
        groups = self._drawing.groups
        along, within = (down, across) if self._drawing.sideways else (across, down)
        if not self.place:
            self.go_to(0 if along + within > 0 else len(groups) - 1)
        elif within and len(groups[self.place[0]]) > 1:
            self.place = self.place[0], (self.place[1] + within) % len(groups[self.place[0]])
        else:
            self.go_to(self.place[0] + along + within)

    def go_to(self, group: int) -> None:
        """Go to a group, and stay on the same series if it has a point there."""
        if groups := self._drawing.groups:
            group = max(0, min(group, len(groups) - 1))
            colours = [point.colour for point in groups[group]]
            colour = self.point.colour if self.point else ""
            self.place = group, colours.index(colour) if colour in colours else 0

    def go_near(self, column: int, row: int) -> None:
        def distance(pair: tuple[object, DataPoint]) -> float:
            across, down = abs(pair[1].column - column), 2 * abs(pair[1].row - row)
            # Anywhere along a sideways bar is nearer to that bar than to the next.
            return across / 100 + down if self._drawing.sideways else across + down / 4

        if self._drawing.groups:
            self.place = min(self._points(), key=distance)[0]

    def marked_lines(self) -> list[Line]:
        """Return the drawing's lines, with the cursor on them."""
        lines = list(self._drawing.lines)
        if point := self.point:
            lines[point.row] = _with_marker(lines[point.row], point.column)
        return lines

    def _points(self) -> list[tuple[tuple[int, int], DataPoint]]:
        return [
            ((number, index), point)
            for number, group in enumerate(self._drawing.groups)
            for index, point in enumerate(group)
        ]


def _with_marker(line: Line, column: int) -> Line:
    grid = CellGrid()
    grid.write_lines(0, 0, [line])
    grid.write(column, 0, *_MARKER)
    return grid.drawing(grid.width).lines[0]
