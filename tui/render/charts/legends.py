"""Draws legends as lines of text."""

import math
from collections import Counter

from rich.cells import cell_len

from models.values import JsonObject
from tui.render.charts import labels
from tui.render.charts.drawing import packed
from tui.render.charts.palette import Palette, paint_of
from tui.render.charts.scene import Legend, Plot, Tick
from tui.render.lines import MUTED, PLAIN, Line, StyledText, shorten

_SPACE = 2


def flowing(legend: Legend, width: int, palette: Palette) -> list[Line]:
    """Return a legend's entries side by side after its title, wrapped to the width."""
    if legend.ramp:
        return _ramp(legend, width, palette)
    return packed(stacked(legend, width, palette), width)


def stacked(legend: Legend, width: int, palette: Palette) -> list[Line]:
    """Return a legend with its title and each entry on a line of their own."""
    if legend.ramp:
        return _ramp(legend, width, palette)
    names = labels.abbreviated([Tick(0, label) for _, label in legend.entries], max(1, width - 3))
    sized = len({symbol.get("size") for symbol, _ in legend.entries}) > 1
    keys = [_key(symbol, sized, palette) for symbol, _ in legend.entries]
    if len(keys) > 1 and len(set(keys)) == 1:  # it is for something cells lack, like line width
        return []
    entries = [[key, (f" {name.label}", PLAIN)] for key, name in zip(keys, names, strict=True)]
    return _title(legend, width) + entries


def add_shares(plot: Plot) -> None:
    """Add each slice's share to a plain pie's legend, since thin slices are hard to judge."""
    slices = [item.style for item in plot.items("arc")]
    turns: Counter[str] = Counter()
    for arc in slices:
        turns[str(arc.get("fill"))] += abs(arc.get("endAngle", 0) - arc.get("startAngle", 0))
    one_ring = len({arc.get("outerRadius") for arc in slices}) == 1
    if not one_ring or not math.isclose(turns.total(), math.tau):
        return
    for legend in plot.legends:
        fills = [str(symbol.get("fill")) for symbol, _ in legend.entries]
        if len(set(fills)) == len(fills) and set(fills) >= turns.keys():
            legend.entries = [
                (symbol, f"{label} ({_percent(turns[fill] / math.tau)})")
                for (symbol, label), fill in zip(legend.entries, fills, strict=True)
            ]


def _percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.001 else f"{share:.1%}"


def _title(legend: Legend, width: int) -> list[Line]:
    return [[(shorten(legend.title, width), MUTED)]] if legend.title else []


def _key(symbol: JsonObject, sized: bool, palette: Palette) -> StyledText:
    paint = paint_of(symbol, "fill", "stroke")
    if not paint:
        return " ", PLAIN
    if symbol.get("shape") == "stroke":
        dashes = symbol.get("strokeDash") or []
        line = "╌" if any(dashes[1::2]) else "━"
        return line + (line if palette.coloured else palette.marker(paint, {})), palette.line_style(
            paint
        )
    if palette.is_filled(paint) and not sized:
        return "■" if palette.coloured else palette.pattern(paint) * 2, palette.fill_style(paint)
    style = symbol if sized else {"shape": symbol.get("shape")}
    return palette.marker(paint, style), palette.line_style(paint)


def _ramp(legend: Legend, width: int, palette: Palette) -> list[Line]:
    cells = min(len(legend.ramp), width)
    paints = [paint_of(legend.ramp[i * len(legend.ramp) // cells], "fill") for i in range(cells)]
    bar = [(palette.pattern(p), palette.fill_style(p)) if p else (" ", PLAIN) for p in paints]
    left = cell_len(legend.title) + _SPACE if legend.title else 0
    if left + cells > width:
        left, lines = 0, [*_title(legend, width), bar]
    else:
        lines = [[(legend.title + " " * _SPACE if left else "", MUTED), *bar]]
    limits = max(0, left - _SPACE), min(width, left + cells + _SPACE)
    ticks = [Tick(left + at * cells, label) for at, label in legend.ticks]
    scale = ""
    for tick in labels.in_one_row(ticks, limits):
        scale += " " * (labels.centred(tick, limits).column - cell_len(scale)) + tick.label
    return [*lines, [(scale, MUTED)]]
