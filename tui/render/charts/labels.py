"""Shortens, wraps and thins an axis's labels to fit, keeping them distinct."""

import math
import re
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from rich.cells import cell_len

from tui.render.charts.rulers import even_step
from tui.render.charts.scene import Tick
from tui.render.lines import PLAIN, plain, shorten
from tui.render.wrap import wrap

_MOST_LINES = 3
_ROUND_LABEL = re.compile(r"[^\d]?0([.,]0+)?[^\d]?|10*(,000)*|(19|20)\d\d")  # zero, 10^n or a year
_DATE = re.compile(
    r"[-−$]?\d[\d\W]*([AP]M)?|.*\b(19|20)\d\d\b.*|(Q|W|Week )\d+"
    r"|(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\w* ?\d*"
)


class Placed(NamedTuple):
    column: int
    row: int
    text: str


def widest(ticks: list[Tick]) -> int:
    return max((cell_len(tick.label) for tick in ticks), default=0)


def is_sequence(ticks: list[Tick]) -> bool:
    """Return whether a reader can work out the labels that are left out."""
    labels = [tick.label for tick in ticks]
    if all(label.isdecimal() for label in labels):
        numbers = [int(label) for label in labels]
        return numbers in (sorted(numbers), sorted(numbers, reverse=True))
    wordy = any(len(re.findall(r"[^\W\d]{2,}", label)) > 1 for label in labels)
    return not wordy and all(_DATE.fullmatch(label) for label in labels)


def abbreviated(ticks: list[Tick], width: int) -> list[Tick]:
    """Shorten labels. Those that would become the same keep the part where they differ."""
    short = {label: shorten(label, width) for _, label in ticks}
    for keep in (_head_and_tail, _head_and_difference):
        alike = defaultdict(list)
        for label, text in short.items():
            alike[text].append(label)
        for labels in alike.values():
            if len(labels) > 1:
                short |= {label: keep(label, labels, width) for label in labels}
    return [Tick(at, short[label]) for at, label in ticks]


def _head_and_tail(label: str, alike: list[str], width: int) -> str:
    if cell_len(label) <= width:
        return label
    tail = shorten(label[::-1], width // 2 + 1)[::-1].removeprefix("…")
    return shorten(label, width - cell_len(tail)) + tail


def _head_and_difference(label: str, alike: list[str], width: int) -> str:
    shared = max(_shared_length(label, other) for other in alike if other != label)
    head = shorten(label, width // 3)
    return head + shorten(label[max(0, shared - width // 6) :], width - cell_len(head))


def _shared_length(one: str, other: str) -> int:
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), len(other))


def thinned(ticks: list[Tick], apart: Callable[[Tick, Tick], bool]) -> list[Tick]:
    """Return as many labels as fit `apart`, evenly spaced and preferring round values."""
    if even_step(ticks, 0.2):
        for stride in _strides(ticks):
            best = max((ticks[phase::stride] for phase in range(stride)), key=_total_roundness)
            if all(apart(*pair) for pair in pairwise(best)):
                return best
    kept: list[Tick] = []
    for tick in sorted(ticks, key=lambda tick: -_total_roundness([tick])):
        if all(apart(*sorted((tick, other))) for other in kept):
            kept.append(tick)
    return sorted(kept)


def _strides(ticks: list[Tick]) -> list[int]:
    """Return the steps to thin by: fives and tens, and for months also threes and twelves."""
    counted = all(label.isdecimal() for _, label in ticks)
    small = (1, 2, 5) if counted else (1, 2, 3, 4, 5, 6, 8)
    strides = [digit * 10**power for power in range(6) for digit in small]
    if not counted:
        strides.append(12)
    return sorted(stride for stride in strides if stride < len(ticks))


def _total_roundness(ticks: list[Tick]) -> int:
    labels = [label for _, label in ticks if _ROUND_LABEL.fullmatch(label)]
    return sum(map(_roundness, labels))


def _roundness(label: str) -> int:
    """Score how round a label is. Zero counts most, and a decade as two other years."""
    if label == "0":
        return 102
    return 3 if label.endswith("0") else 1


def centred(tick: Tick, limits: tuple[int, int], row: int = 0) -> Placed:
    """Place a label centred on its tick, whose position is a column."""
    size = cell_len(tick.label)
    column = math.floor(tick.at - size / 2 + 0.5)
    return Placed(max(limits[0], min(column, limits[1] - size)), row, tick.label)


def in_one_row(ticks: list[Tick], limits: tuple[int, int]) -> list[Tick]:
    return thinned(ticks, lambda left, right: _gap(left, right, limits) >= 2)


def wrapped(ticks: list[Tick], step: float, limits: tuple[int, int]) -> list[Placed] | None:
    """Place each label under its own band, if no word has to be broken."""
    if all(_gap(*pair, limits) >= 1 for pair in pairwise(ticks)) and widest(ticks) <= 2 * step:
        return [centred(tick, limits) for tick in ticks]
    room = int(step) - 1
    placed = []
    for at, label in ticks:
        lines = [plain(line) for line in wrap([(label, PLAIN)], room)]
        if len(lines) > _MOST_LINES or room < 2 or " ".join(lines).split() != label.split():
            return None
        placed += [centred(Tick(at, text), limits, row) for row, text in enumerate(lines)]
    return placed


def staggered(ticks: list[Tick], rows: int, limits: tuple[int, int]) -> list[Placed] | None:
    """Place neighbouring labels on alternate rows."""
    if any(_gap(a, b, limits) < 1 for a, b in zip(ticks, ticks[rows:], strict=False)):
        return None
    return [centred(tick, limits, index % rows) for index, tick in enumerate(ticks)]


def _gap(left: Tick, right: Tick, limits: tuple[int, int]) -> int:
    return centred(right, limits).column - centred(left, limits).column - cell_len(left.label)
