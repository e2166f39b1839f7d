"""Draws one plot with its axes."""

import math
from typing import NamedTuple

from msgspec.structs import replace
from rich.cells import cell_len

from tui.render.charts import bar_labels, labels, rulers
from tui.render.charts.cell_grid import CellGrid
from tui.render.charts.data_points import point_groups
from tui.render.charts.labels import Placed
from tui.render.charts.marks import MarkPainter, text_side
from tui.render.charts.palette import Palette
from tui.render.charts.rulers import BandRuler, Ruler
from tui.render.charts.scene import Axis, Plot, Tick
from tui.render.lines import FAINT, MUTED, PLAIN, Line, TextStyle, line_width
from tui.render.wrap import wrap

_LABEL_SHARE = 0.42  # of the width, for the labels of rows
_NUMBER_MARGIN = 7
_MOST_STAGGER = 5
_LEAST_ROOM_FOR_VALUES = 30  # columns; narrower bars cannot spare any


class Margins(NamedTuple):
    left: int  # none hides the labels, where a neighbour shows the same ones
    right: int


def oriented(plot: Plot, width: int) -> Plot:
    """Return the plot, turned sideways if its bars' names do not fit beneath them."""
    bands, ticks = plot.x.bands, plot.x.ticks
    fixed = plot.y.bands or len(plot.y.axes) > 1 or plot.has("line", "area", "trail")
    if not bands or not ticks or fixed or bands.count * bands.parts > rulers.MAX_BAND_ROWS:
        return plot
    ruler = rulers.across(plot, max(1, width - _NUMBER_MARGIN), labels.widest(ticks))
    fits = labels.wrapped(_in_cells(ticks, ruler), ruler.factor, (-_NUMBER_MARGIN, ruler.cells + 1))
    roomy = isinstance(ruler, BandRuler) and not ruler.crowded
    return plot if (fits and roomy) or labels.is_sequence(ticks) else plot.turned()


def margins(plot: Plot, width: int) -> Margins:
    """Return the columns that a plot's labels need on either side of it."""
    sides = [min(labels.widest(axis.ticks), int(width * _LABEL_SHARE)) for axis in plot.y.axes]
    left, right = (size and size + 1 for size in [*sides, 0, 0][:2])
    room = max(1, width - left - right)
    if room >= _LEAST_ROOM_FOR_VALUES:
        right = max(right, bar_labels.sideways_room(plot))
    for item in plot.items("text"):
        size, side = min(cell_len(item.style["text"]) + 2, width // 3), text_side(item)
        share = max(0, min(1, item.x / plot.x.length))
        before = size * (1 - side) / 2
        if plot.keeps_shape:
            left, right = max(left, math.ceil(before) - 1), max(right, math.ceil(size - before))
        else:
            right = max(right, math.ceil(size - before - (1 - share) * (room - size)))
            if not plot.y.axes:
                left = max(left, math.ceil(before - share * (room - size)))
    return Margins(left, right)


def draw_plot(plot: Plot, columns: int, rows: int, margin: Margins, palette: Palette) -> CellGrid:
    """Draw a plot with its axes. `columns` and `rows` are the room for the marks."""
    columns = max(2, columns)
    if plot.keeps_shape:
        x, y = rulers.in_proportion(plot, columns, rows)
    else:
        x = rulers.across(plot, columns, labels.widest(plot.x.ticks))
        plot = plot if plot.y.bands else _with_ticks_apart(plot, rows)
        y = rulers.down(plot, rows)
    limits = -margin.left, columns + margin.right
    inner = CellGrid()
    ticks_down = _draw_side_labels(inner, plot, x, y, margin)
    ticks_across = _draw_bottom_labels(inner, plot, x, y, limits)
    _draw_guides(inner, plot, x, y, ticks_across, ticks_down, palette.grid_style)
    with_values = plot.sideways and 0 < bar_labels.sideways_room(plot) <= margin.right
    MarkPainter(plot, x, y, palette, with_values).paint_onto(inner, limits)
    if with_values:
        bar_labels.write_sideways(inner, plot, x, y)
    elif not plot.y.bands:
        bar_labels.write_upright(inner, plot, x, y)
    inner.groups, inner.sideways = point_groups(plot, x, y), plot.sideways
    inner.cells.setdefault((0, 0), (" ", PLAIN))
    cell_grid = CellGrid()
    cell_grid.paste(inner, margin.left, 0)
    width = limits[1] - limits[0]
    cell_grid.prepend(side_titles(plot.y.axes, min(width, max(cell_grid.width, 40)), width))
    for axis in plot.x.axes:
        write_centred(cell_grid, axis.title, margin.left + x.cells / 2, width)
    return cell_grid


def side_titles(axes: list[Axis], edge: int, width: int) -> list[Line]:
    """Return the titles of the side axes, as horizontal lines above their labels."""
    left, right = [*(axis.title for axis in axes), "", ""][:2]
    space = edge - cell_len(left) - cell_len(right)
    if right and space >= 2:
        return [[(left + " " * space + right, MUTED)]]
    lines = wrap([(left, MUTED)], width) if left else []
    for line in wrap([(right, MUTED)], edge) if right else []:
        lines.append([(" " * (edge - line_width(line)), PLAIN), *line])
    return lines


def write_centred(cell_grid: CellGrid, title: str, middle: float, width: int) -> None:
    for line in wrap([(title, MUTED)], width) if title else []:
        column = labels.centred(Tick(middle, line[0][0] if line else ""), (0, width)).column
        cell_grid.write_lines(column, cell_grid.bottom, [line])


def _in_cells(ticks: list[Tick], ruler: Ruler) -> list[Tick]:
    if not isinstance(ruler, BandRuler):
        return [Tick(ruler.at(at), label) for at, label in ticks]
    first, step = ruler.bands.first, ruler.bands.step  # Vega rounds a label off its band's middle
    return [Tick(ruler.at(first + round((at - first) / step) * step), text) for at, text in ticks]


def _rows_apart(ticks: list[Tick], rows_per_unit: float, least: float) -> list[Tick]:
    return labels.thinned(
        ticks, lambda upper, lower: (lower.at - upper.at) * rows_per_unit >= least
    )


def _with_ticks_apart(plot: Plot, rows: int) -> Plot:
    density = (rows - 1) / plot.y.length
    axes = [Axis(_rows_apart(axis.ticks, density, 1.6), axis.title) for axis in plot.y.axes]
    return replace(plot, y=replace(plot.y, axes=axes))


def _row(at: float, y: Ruler) -> int:
    row = round(at) - 1 if y.on_edges else math.floor(at - 1e-3)
    return max(0, min(y.cells - 1, row))


def _draw_side_labels(
    cell_grid: CellGrid, plot: Plot, x: Ruler, y: Ruler, margin: Margins
) -> list[int]:
    """Write the side axes' labels, and return the rows of the first axis's ticks."""
    rows: list[int] = []
    for side, (axis, room) in enumerate(zip(plot.y.axes, margin, strict=False)):
        ticks = _rows_apart(_in_cells(axis.ticks, y), 1, 0.999)
        rows = rows if side else [_row(tick.at, y) for tick in ticks]
        for at, label in labels.abbreviated(ticks, room - 1) if room > 1 else ():
            column = x.cells + 1 if side else -1 - cell_len(label)
            cell_grid.write(column, _row(at, y), label, PLAIN if plot.y.bands else MUTED)
    return rows


def _has_axis_line(plot: Plot) -> bool:
    return bool(plot.x.ticks) and not plot.has_baseline and not (plot.x.bands and plot.y.bands)


def _axis_row(plot: Plot, y: Ruler) -> int:
    """Return the row of the bottom axis: the lowest tick's, if the plot ends on that tick."""
    ends_on_tick = plot.y.ticks and abs(plot.y.ticks[-1].at - plot.y.length) < 0.5
    return y.cells - 1 if ends_on_tick and not plot.y.bands else y.cells


def _draw_bottom_labels(
    cell_grid: CellGrid, plot: Plot, x: Ruler, y: Ruler, limits: tuple[int, int]
) -> list[int]:
    """Write the bottom axes' labels, and return the columns of the first axis's ticks."""
    top = _axis_row(plot, y) + 1 if _has_axis_line(plot) else y.cells
    columns: list[int] = []
    for axis in plot.x.axes:
        ticks, placed = _fit_beneath(plot, _in_cells(axis.ticks, x), x, limits)
        for column, row, text in placed:
            cell_grid.write(column, top + row, text, PLAIN if plot.x.bands else MUTED)
        top += max((row + 1 for _, row, _ in placed), default=0)
        columns = columns or [math.floor(tick.at + 1e-3) for tick in ticks]
    return columns


def _fit_beneath(
    plot: Plot, ticks: list[Tick], x: Ruler, limits: tuple[int, int]
) -> tuple[list[Tick], list[Placed]]:
    """Return the bottom ticks that fit, and their labels: wrapped, staggered or thinned."""
    ticks = labels.abbreviated(ticks, limits[1] - limits[0])
    if plot.x.bands and ticks:
        placed = labels.wrapped(ticks, x.factor, limits)
        if not labels.is_sequence(ticks):
            for rows in range(2, _MOST_STAGGER + 1):
                placed = placed or labels.staggered(ticks, rows, limits)
            for room in range(int(x.factor * _MOST_STAGGER), 5, -1) if not placed else ():
                placed = placed or labels.staggered(
                    labels.abbreviated(ticks, room), _MOST_STAGGER, limits
                )
        if placed:
            return ticks, placed
        ticks = labels.abbreviated(ticks, 20)
    ticks = labels.in_one_row(ticks, limits)
    return ticks, [labels.centred(tick, limits) for tick in ticks]


def _draw_guides(
    cell_grid: CellGrid,
    plot: Plot,
    x: Ruler,
    y: Ruler,
    columns: list[int],
    rows: list[int],
    grid: TextStyle | None,
) -> None:
    """Draw the bottom axis, and the grid lines if they have a style."""
    if grid and plot.y.grid and not plot.y.bands:
        for row in rows:
            cell_grid.write(0, row, ("_" if y.on_edges else "─") * x.cells, grid)
    elif grid and plot.x.grid and not plot.x.bands:
        for column in columns:
            for row in range(y.cells):
                cell_grid.write(min(column, x.cells), row, "▏" if x.on_edges else "│", grid)
    if _has_axis_line(plot):
        line = "".join("┬" if column in columns else "─" for column in range(x.cells))
        cell_grid.write(0, _axis_row(plot, y), line, FAINT)
