"""Draws a whole chart: its plots in rows, with their titles and legends."""

import math
from typing import TypeVar

from msgspec.structs import replace

from models.errors import CallboardError
from models.values import JsonObject
from tui.render.charts import legends
from tui.render.charts.adapting import adapt_for_cells
from tui.render.charts.cell_grid import CellGrid
from tui.render.charts.compiler import NO_VALUES, compile_spec, lay_out
from tui.render.charts.drawing import Drawing
from tui.render.charts.item_values import FieldReader
from tui.render.charts.palette import BLACK, Palette, paint_of
from tui.render.charts.plots import (
    Margins,
    draw_plot,
    margins,
    oriented,
    side_titles,
    write_centred,
)
from tui.render.charts.scene import Axis, Dimension, Group, Plot, plots, views
from tui.render.charts.scenegraph import read_view
from tui.render.lines import BOLD, MUTED, Line, is_unbounded, line_width
from tui.render.wrap import wrap

PIPE_WIDTH = 100
MIN_WIDTH, MAX_WIDTH = 16, 400
MAX_PLOTS = 120
_LEAST_ROWS, _MOST_ROWS = 4, 150
_LEAST_FACET_COLUMNS = 13
_LEAST_VIEW_WIDTH = 30
_SPACED_ROWS = 17  # a lower plot cannot spare a blank row under its title
_GAP = 3

_View = TypeVar("_View")


def draw(
    spec: JsonObject,
    width: int,
    height: int | None,
    background: str | None,
    with_points: bool = False,
) -> Drawing:
    """Draw a Vega-Lite spec in cells. `with_points` also finds the data that a cursor can read."""
    width = PIPE_WIDTH if is_unbounded(width) else min(width, MAX_WIDTH)
    if width < MIN_WIDTH:
        raise CallboardError(f"it needs {MIN_WIDTH} columns.")
    natural_rows = 14 if width < 110 else 17
    rows = max(_LEAST_ROWS, min(height - 3, _MOST_ROWS)) if height else natural_rows
    palette = Palette(background)
    view = read_chart(spec, palette, width, rows, with_points)
    if isinstance(view, Group) and not height:
        rows = 4 + 7 * len(view.rows)
    grid = _draw_view(view, width, rows, palette)
    # Titles, labels and legends take rows that are known only once they are drawn.
    while height and (excess := grid.bottom - grid.top - height) > 0 and rows > _LEAST_ROWS:
        rows = max(_LEAST_ROWS, rows - (excess + 1) // 2)
        grid = _draw_view(view, width, rows, palette)
    return grid.drawing(width)


def read_chart(
    spec: JsonObject, palette: Palette, width: int, rows: int, with_fields: bool = False
) -> Plot | Group:
    """Have Vega lay a spec out for about so many cells, and return its plots."""
    vega = compile_spec(spec)
    adapt_for_cells(vega, palette, width, rows, with_fields)
    view = read_view(lay_out(vega))
    _prepare(view, palette)
    if with_fields:
        reader = FieldReader(spec)
        for mark in (mark for plot in plots(view) for mark in plot.marks if mark.kind != "text"):
            for item in mark.items:
                item.fields = reader.fields(item)
    return view


def _prepare(view: Plot | Group, palette: Palette) -> None:
    """Refuse what cannot be shown, and settle what must be the same in every plot."""
    found = plots(view)
    if len(found) > MAX_PLOTS:
        raise CallboardError(f"it has more than {MAX_PLOTS} plots.")
    if not any(plot.marks for plot in found):
        raise CallboardError(NO_VALUES)
    keys = [legend for inner in views(view) for legend in inner.legends]
    palette.has_ramp = any(legend.ramp for legend in keys)
    symbols = [symbol for legend in keys for symbol, _ in legend.entries]
    for symbol in symbols:  # series take their glyphs in the legend's order
        if (paint := paint_of(symbol, "fill", "stroke")) and paint.colour != BLACK:
            palette.series(paint)
    for plot in found:
        legends.add_shares(plot)
        for mark in (mark for mark in plot.marks if mark.kind == "symbol"):
            sizes = {
                size
                for item in mark.items
                if isinstance(size := item.style.get("size"), float | int)
            }
            if len(sizes) > 1:
                palette.largest_symbol = max(palette.largest_symbol, *sizes)


def _draw_view(
    view: Plot | Group, width: int, rows: int, palette: Palette, left: int = 0
) -> CellGrid:
    """Draw a view. `left` is the least margin, which lines it up with those above and below."""
    if isinstance(view, Group):
        inner = [child for row in view.rows for child in row if isinstance(child, Plot)]
        uniform = view.faceted and len(inner) == sum(map(len, view.rows))
        cell_grid = (_draw_facets if uniform else _draw_rows)(view, width, rows, palette)
    else:
        plot = oriented(view, width)
        margin = margins(plot, width)
        margin = Margins(max(left, margin.left), margin.right)
        cell_grid = draw_plot(plot, width - sum(margin), rows, margin, palette)
    _add_headings(cell_grid, view, width, palette, spaced=rows >= _SPACED_ROWS)
    return cell_grid


def _add_headings(
    cell_grid: CellGrid, view: Plot | Group, width: int, palette: Palette, spaced: bool
) -> None:
    """Add the titles and legends: beside a pie or a map that leaves room, or else on top."""
    keys: list[Line] = []
    for legend in view.legends:
        keys += [*([[]] if keys else []), *legends.stacked(legend, width, palette)]
    left, tall = cell_grid.width + _GAP, cell_grid.bottom - cell_grid.top
    shaped = all(plot.keeps_shape for plot in plots(view))
    if shaped and len(keys) <= tall + 4 and all(left + line_width(key) <= width for key in keys):
        cell_grid.write_lines(left, cell_grid.top + max(0, tall - len(keys)) // 2, keys)
        keys = []
    else:
        keys = [line for legend in view.legends for line in legends.flowing(legend, width, palette)]
    titles = [(view.title, BOLD), (view.subtitle, MUTED)]
    headings = [line for title in titles if title[0] for line in wrap([title], width)] + keys
    cell_grid.prepend([*headings, []] if headings and (spaced or shaped) else headings)


def _draw_rows(group: Group, width: int, rows: int, palette: Palette) -> CellGrid:
    """Draw views of any kind. A row that is too wide goes on in the next."""
    lines = [
        line
        for row in group.rows
        for line in _split(row, int(width * len(row) / sum(map(_weight, row))) // _LEAST_VIEW_WIDTH)
    ]
    alone = [line[0] for line in lines if len(line) == 1 and isinstance(line[0], Plot)]
    left = max((margins(oriented(plot, width), width).left for plot in alone), default=0)
    heights = [max(plot.y.length for view in line for plot in plots(view)) for line in lines]
    stack = []
    for line, height in zip(lines, heights, strict=True):
        share = max(_LEAST_ROWS + 1, round(rows * height / sum(heights)))
        weights = [_weight(view) for view in line]
        room = width - _GAP * (len(line) - 1)
        widths = [max(1, int(room * weight / sum(weights))) for weight in weights]
        grids = [
            _draw_view(view, size, share, palette, left if len(line) == 1 else 0)
            for view, size in zip(line, widths, strict=True)
        ]
        stack.append(_side_by_side(grids, widths))
    return _stacked(stack)


def _weight(view: Plot | Group) -> float:
    """Return a view's claim on the width of its row. A plot of the usual size has 1."""
    if isinstance(view, Group):
        return max((sum(map(_weight, row)) for row in view.rows), default=1)
    return 1 if view.x.bands or view.keeps_shape else max(0.4, min(1, view.x.length / 200))


def _draw_facets(group: Group, width: int, rows: int, palette: Palette) -> CellGrid:
    """Draw small multiples, all at one size so that they can be compared."""
    most = max(map(len, group.rows))
    guess = width // max(1, min(most, width // (_LEAST_FACET_COLUMNS + 8)))
    grid = [[oriented(plot, guess) for view in row for plot in plots(view)] for row in group.rows]
    found = [plot for row in grid for plot in row]
    shared = all(plot.y.axes == row[0].y.axes for row in grid for plot in row)
    each = [margins(plot, width if shared else guess) for plot in found]
    left, right = (max(side) for side in zip(*each, strict=True))
    repeated = 0 if shared else left
    room = width - left + repeated + _GAP
    count = max(1, min(most, room // (_LEAST_FACET_COLUMNS + repeated + right + _GAP)))
    lines = [line for row in grid for line in _split(row, count)]
    columns = room // max(map(len, lines)) - repeated - right - _GAP
    share = max(_LEAST_ROWS + 1, rows // len(lines))
    if len(lines) > len(grid):  # rows had to wrap, so the chart may grow taller
        share = max(share, min(rows, 7))
    stack = []
    for line in lines:
        sides = [Margins(repeated if index else left, right) for index in range(len(line))]
        grids = [
            _draw_facet(plot, columns, share, side, palette)
            for plot, side in zip(line, sides, strict=True)
        ]
        stack.append(_side_by_side(grids, [columns + sum(side) for side in sides]))
    cell_grid = _stacked(stack)
    for axis in found[0].x.axes:
        write_centred(cell_grid, axis.title, (left + cell_grid.width) / 2, width)
    titles = [axis.title for axis in found[0].y.axes]
    if group.split_by:
        titles.append(f"by {group.split_by}")
    cell_grid.prepend(side_titles([Axis([], " · ".join(filter(None, titles)))], width, width))
    return cell_grid


def _draw_facet(plot: Plot, columns: int, rows: int, margin: Margins, palette: Palette) -> CellGrid:
    bare = replace(plot, x=_untitled(plot.x), y=_untitled(plot.y))
    cell_grid = draw_plot(bare, columns, rows, margin, palette)
    keys = [line for legend in plot.legends for line in legends.flowing(legend, columns, palette)]
    cell_grid.prepend(wrap([(plot.title, BOLD)], columns) + keys, margin.left)
    return cell_grid


def _untitled(dimension: Dimension) -> Dimension:
    return replace(dimension, axes=[Axis(axis.ticks) for axis in dimension.axes])


def _split(row: list[_View], most: int) -> list[list[_View]]:
    """Split a row into lines of much the same length."""
    size = math.ceil(len(row) / math.ceil(len(row) / max(1, most)))
    return [row[start : start + size] for start in range(0, len(row), size)]


def _side_by_side(grids: list[CellGrid], widths: list[int]) -> CellGrid:
    line, left = CellGrid(), 0
    for cell_grid, width in zip(grids, widths, strict=True):
        line.paste(cell_grid, left, 0)
        left += width + _GAP
    return line


def _stacked(grids: list[CellGrid]) -> CellGrid:
    stack, bottom = CellGrid(), grids[0].top
    for cell_grid in grids:
        stack.paste(cell_grid, 0, bottom - cell_grid.top)
        bottom += cell_grid.bottom - cell_grid.top + 1
    return stack
