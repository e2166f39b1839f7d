"""Medians of interleaved runs, and what they are held against."""

from statistics import median
from time import perf_counter
from typing import NamedTuple

SECONDS_A_SIDE = 10
NO_WORSE = "within 10% or 5 ms"


class AtLeast(float):
    """A measurement that was stopped at its cap."""


class Figure(NamedTuple):
    value: float
    runs: int = 1
    capped: bool = False


class Row(NamedTuple):
    """A goal is `2x` (the baseline over ours), `≤ 2x` (ours over it), NO_WORSE or a bound."""

    work: str
    ours: Figure
    against: str = ""
    baseline: Figure | None = None
    required: str = ""
    aim: str = ""
    unit: str = "s"


def interleave(runs, *sides):
    """Each side's medians. A side returns a number, or a tuple of them.

    The sides take turns, so that the machine's drift falls on all alike. One that has used up
    its time is not run again.
    """
    samples, spent = {side: [] for side in sides}, dict.fromkeys(sides, 0)
    for _ in range(runs):
        for side in sides:
            if spent[side] < SECONDS_A_SIDE:
                started = perf_counter()
                samples[side].append(side())
                spent[side] += perf_counter() - started
    return [_summary(samples[side]) for side in sides]


def _summary(samples):
    if isinstance(samples[0], tuple):
        return [_summary(column) for column in zip(*samples, strict=True)]
    return Figure(median(samples), len(samples), any(isinstance(s, AtLeast) for s in samples))
