"""Figures as Markdown."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

import psutil

from benchmarks.figures import NO_WORSE, AtLeast
from benchmarks.screen import SIZE

FREEZE_SECONDS = 0.1
UNNOTICED = {"s": 0.005, "% of a core": 0.11}  # the latter is one tick of the CPU clock
STEEP_GROWTH = 12  # for ten times the work, with room for noise


def _line(*cells):
    return f"| {' | '.join(cells)} |"


def _heading(note, *names):
    return f"\n{note}\n\n{_line(*names)}\n{'|---' * len(names)}|"


COMPARISON_HEADING = _heading(
    "Medians of interleaved runs. A launch counts only where it is named. "
    "A run that was stopped at its cap gives “at least”.",
    *("Work", "Callboard", "Baseline", "Ratio", "Required", "Aim", "Runs"),
)
GROWTH_HEADING = _heading(
    "One run at the usual size, and one at ten times that. Commands include their launch, "
    "which the one-line reply shows. Memory includes child processes.",
    *("Input", "Through", "Time", "Growth", "Peak memory", "Worst key echo", "Look at"),
)


def hardware():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text("utf-8"))
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, load {os.getloadavg()[0]:.1f} at the "
        f"start; Python {platform.python_version()}, Textual {version('textual')}; "
        f"a {SIZE[0]}x{SIZE[1]} pty."
    )


def comparison(work, ours, against, baseline, required, aim, unit):
    theirs = ratio = ""
    if baseline:
        theirs = f"{against}: {_amount(baseline.value, unit, baseline.capped)}"
    if baseline and baseline.value and ours.value:
        gain = baseline.value / ours.value
        better, worse = ("faster", "as long") if unit == "s" else ("less", "as much")
        ratio = f"{_round(gain)}x {better}" if gain >= 1 else f"{_round(1 / gain)}x {worse}"
        ratio = "at least " * (baseline.capped or ours.capped) + ratio
    goals = (_verdict(goal, ours, baseline, unit) for goal in (required, aim))
    runs = ", ".join(str(figure.runs) for figure in (ours, baseline) if figure)
    return _line(work, _amount(ours.value, unit, ours.capped), theirs, ratio, *goals, runs)


def growth(subject, interface, usual, large):
    factor = large.seconds / usual.seconds
    remarks = {
        "stopped": isinstance(large.seconds, AtLeast) or isinstance(usual.seconds, AtLeast),
        "growth": factor > STEEP_GROWTH,
        "freeze": max(usual.echo or 0, large.echo or 0) >= FREEZE_SECONDS,
    }
    times, memory, echoes = (
        " → ".join(_amount(value, unit, isinstance(value, AtLeast)) for value in pair)
        if None not in pair
        else ""
        for pair, unit in zip(zip(usual, large, strict=True), ("s", "MB", "s"), strict=True)
    )
    flags = ", ".join(remark for remark, applies in remarks.items() if applies)
    return _line(subject, interface, times, f"{factor:.1f}x", memory, echoes, flags)


def _verdict(goal, ours, baseline, unit):
    if not goal:
        return ""
    number = float(re.search(r"[\d.]+", goal)[0])
    if goal == NO_WORSE:
        met = ours.value <= baseline.value + max(baseline.value / 10, UNNOTICED.get(unit, 0))
    elif not goal.endswith("x"):
        met = ours.value <= (number / 1000 if goal.endswith("ms") else number)
    elif goal.startswith("≤"):
        met = ours.value <= baseline.value * number
    else:
        met = ours.value * number <= baseline.value
    if met and not ours.capped:
        return f"{goal}: met"
    unknown = goal.endswith("x") and baseline.capped
    return f"{goal}: {'not shown' if unknown else '**missed**'}"


def _amount(value, unit, capped):
    if unit == "s" and value < 1:
        value, unit = value * 1000, "ms"
    return f"{'at least ' * capped}{_round(value)} {unit}"


def _round(number):
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"
