"""Ways to make many values into few: aggregates, ranges, periods and thinning."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Context, Decimal, localcontext
from math import ceil, floor

from models.scalars import Number
from tui.render.charts.from_table.settings import Aggregate

MOST_RANGES = 20
MOST_PERIODS = 60
_SUM_DIGITS = 1000  # more than any sum has, so that none is rounded
_MEAN_DIGITS = 15
_HUGE = 1e300  # the difference of two larger floats may overflow
# Each period's name, Vega-Lite's name for it, its least seconds, and the parts of a time it keeps.
_PERIODS = (
    ("second", "yearmonthdatehoursminutesseconds", 1, 6),
    ("minute", "yearmonthdatehoursminutes", 60, 5),
    ("hour", "yearmonthdatehours", 3600, 4),
    ("day", "yearmonthdate", 86_400, 3),
    ("month", "yearmonth", 28 * 86_400, 2),
    ("year", "year", 365 * 86_400, 1),
)


def aggregated(numbers: Sequence[Number], aggregate: Aggregate) -> Number | None:
    """Return the aggregate of some numbers, or None if there are none. Only a mean is rounded."""
    if len(numbers) < 2:
        return numbers[0] if numbers else None
    with localcontext(prec=_SUM_DIGITS):
        match aggregate:
            case "sum":
                return sum(numbers)
            case "mean":
                return Context(prec=_MEAN_DIGITS).divide(sum(numbers), len(numbers))
            case "median":
                ordered, middle = sorted(numbers), len(numbers) // 2
                return Decimal(ordered[middle] + ordered[-1 - middle]) / 2
            case "minimum":
                return min(numbers)
            case "maximum":
                return max(numbers)


def in_ranges(numbers: Sequence[Number]) -> tuple[list[Number], Decimal]:
    """Return the start of each number's range, and the ranges' width, which is a round number."""
    with localcontext(prec=_SUM_DIGITS):
        least = Decimal(max(numbers) - min(numbers)) / MOST_RANGES
        widths = (Decimal(digit).scaleb(least.adjusted()) for digit in (1, 2, 5, 10))
        width = next(width for width in widths if width >= least)
        return [floor(number / width) * width for number in numbers], width


def in_periods(times: Sequence[datetime]) -> tuple[list[datetime], str, str]:
    """Return the start of each time's period, the period's name, and Vega-Lite's name for it."""
    span = (max(times) - min(times)).total_seconds()
    fitting = (period for period in _PERIODS if span / period[2] <= MOST_PERIODS)
    name, unit, _, parts = next(fitting, _PERIODS[-1])
    first = (1, 1, 1, 0, 0, 0)[parts:]
    starts = [(*time.timetuple()[:parts], *first) for time in times]
    return [datetime(y, m, d, h, n, s) for y, m, d, h, n, s in starts], name, unit


def extremes(values: Sequence[Number | None], most: int) -> list[int]:
    """Return the indices that keep a long line's shape: its ends, and its highs, lows and gaps."""
    size = ceil(2 * len(values) / most)
    kept = {0, len(values) - 1}
    for start in range(0, len(values), size):
        stretch = list(enumerate(values[start : start + size], start))
        known = [(value, index) for index, value in stretch if value is not None]
        kept.update((min(known)[1], max(known)[1]) if known else (start,))
    return sorted(kept)


def spread_out(points: Sequence[tuple[float, float, object]], most: int) -> list[int]:
    """Return the indices of at most about so many points, leaving out only those near another.

    A point is its x, its y and its series. Unlike a random sample, this keeps every outlier.
    """
    xs, ys = _shares([point[0] for point in points]), _shares([point[1] for point in points])
    for side in 256, 128, 96, 64, 48, 32, 16:
        cells = {
            (int(x * side), int(y * side), point[2]): index
            for index, (x, y, point) in enumerate(zip(xs, ys, points, strict=True))
        }
        if len(cells) <= most:
            break
    return sorted(cells.values())


def _shares(values: list[float]) -> list[float]:
    """Return each value's place between the least and the greatest, from 0 to 1."""
    values = [max(-_HUGE, min(_HUGE, value)) for value in values]
    low, high = min(values), max(values)
    return [(value - low) / (high - low or 1) for value in values]
