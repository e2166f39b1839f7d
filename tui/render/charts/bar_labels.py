"""Writes each bar's value at its end, where all the values have room."""

import math
from decimal import ROUND_HALF_UP, Decimal, localcontext
from itertools import pairwise

from models.scalars import finite_number
from tui.render.charts.cell_grid import CellGrid
from tui.render.charts.item_values import bar_value
from tui.render.charts.rulers import BandRuler, Ruler
from tui.render.charts.scene import Item, Plot, Tick
from tui.render.lines import PLAIN

LONGEST_LABEL = 10
_MAGNITUDES = ((12, "T"), (9, "B"), (6, "M"), (3, "k"))


def labelled_bars(plot: Plot, room: float = LONGEST_LABEL) -> list[tuple[Item, str]]:
    """Return each bar with its value in at most `room` characters, or else nothing.

    Only plain bars have values: not stacks, ranges, or bars under other marks.
    """
    bars = plot.items("rect")
    values = [Decimal(repr(value)) for bar in bars if (value := bar_value(bar)) is not None]
    places = {(bar.y, bar.y2) if plot.y.bands else (bar.x, bar.x2) for bar in bars}
    if len(plot.marks) != 1 or not bars or not len(bars) == len(values) == len(places):
        return []
    if not plot.y.bands and not plot.y.scaled:
        return []
    scale = plot.x if plot.y.bands else plot.y
    example = scale.ticks[-1].label.lstrip("−-") if scale.ticks else ""
    currency = example[0] if example.startswith(tuple("$€£¥")) else ""
    percent = "%" if example.endswith("%") else ""
    if percent and _shows_fractions(scale.ticks, values):
        values = [value * 100 for value in values]
    for spell in _in_full, _abbreviated:
        texts = spell([abs(value) for value in values])
        labels = [
            f"{'−' * (value < 0)}{currency}{text}{percent}"
            for value, text in zip(values, texts, strict=True)
        ]
        if labels and max(map(len, labels)) <= min(room, LONGEST_LABEL):
            return list(zip(bars, labels, strict=True))
    return []


def sideways_room(plot: Plot) -> int:
    """Return the columns that the values need to the right of sideways bars."""
    bars = labelled_bars(plot) if plot.y.bands else []
    return max((len(label) + 1 for _, label in bars), default=0)


def write_sideways(grid: CellGrid, plot: Plot, x: Ruler, y: Ruler) -> None:
    """Write each value after its bar. A negative bar has it on the other side of zero."""
    if isinstance(y, BandRuler) and not y.crowded:
        for bar, label in labelled_bars(plot):
            end = max(1, math.floor(x.at(min(bar.x2, plot.x.length)) + 0.5))
            grid.write(end, math.floor(sum(y.span(bar.y, bar.y2)) / 2 - 1e-3), f" {label}", PLAIN)


def write_upright(grid: CellGrid, plot: Plot, x: Ruler, y: Ruler) -> None:
    """Write each value above its bar. A negative bar has it above zero."""
    middles = sorted(sum(x.span(bar.x, bar.x2)) / 2 for bar in plot.items("rect"))
    step = min((right - left for left, right in pairwise(middles)), default=x.cells)
    for bar, label in labelled_bars(plot, math.floor(step) - 1):
        column = math.floor((sum(x.span(bar.x, bar.x2)) - len(label)) / 2 + 0.5)
        grid.write(max(0, column), math.floor(y.at(max(bar.y, 0))) - 1, label, PLAIN)


def _shows_fractions(ticks: list[Tick], values: list[Decimal]) -> bool:
    """Return whether an axis of percentages writes 0.5 as 50%, and does not just add the sign."""
    on_axis = max(abs(Decimal(finite_number(tick.label) or 0)) for tick in ticks)
    return on_axis > 10 * max(map(abs, values))


def _in_full(values: list[Decimal]) -> list[str]:
    """Spell values with one number of decimals: enough for four digits of the largest."""
    given = max(_decimals(Decimal(f"{value:.12g}")) for value in values)
    decimals = min(given, max(0, 3 - max(values).adjusted()))
    # A value far below the largest keeps two digits, so that it never reads as zero.
    return [
        _rounded(value, max(decimals, min(_decimals(value), 1 - value.adjusted())))
        for value in values
    ]


def _abbreviated(values: list[Decimal]) -> list[str]:
    """Spell values in three digits, such as 1.32B."""

    def spell(value: Decimal) -> str:
        value = Decimal(f"{value:.3g}")
        power, suffix = next((one for one in _MAGNITUDES if value >= 10 ** one[0]), (0, ""))
        return f"{value.scaleb(-power).normalize():f}{suffix}"

    return [spell(value) for value in values]


def _decimals(value: Decimal) -> int:
    return max(0, -int(value.normalize().as_tuple().exponent))


def _rounded(value: Decimal, decimals: int) -> str:
    with localcontext(rounding=ROUND_HALF_UP):
        return f"{value:,.{decimals}f}"
