"""Chooses and aggregates the rows that a chart draws, and says what it did to them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from models.scalars import Number
from tui.render import wording
from tui.render.charts.from_table import reducing
from tui.render.charts.from_table.fields import Field, label
from tui.render.charts.from_table.settings import (
    MOST_BARS,
    MOST_COLOURS,
    Settings,
    is_sorted,
    usual_aggregate,
)

MOST_POINTS = 3000
_THINNED_POINTS = 1200  # about one for each pixel of a wide plot
ALL_ROWS, ROW_COUNT = "All rows", "Number of rows"
_MARK_NAMES = {"bar": "bar", "pie": "slice"}


class Row(NamedTuple):
    x: Any
    y: Number | None
    series: str  # its entry in the legend
    panel: str  # the heading of its plot
    shade: Number | None  # its place on a colour ramp
    source: int  # the index of its first row in the table

    @property
    def place(self) -> tuple[Any, str, str]:
        return self.x, self.series, self.panel


class ChartRows:
    """A chart's rows. `notes` has a sentence for each way in which they differ from the table's."""

    def __init__(self, settings: Settings, count: int) -> None:
        self.settings, self.notes = settings, list[str]()
        kind, x, y, colour, *_ = settings
        self.plot_for_each_amount = bool(settings.beside) and (settings.apart or kind == "pie")
        self.series_for_each_amount = bool(settings.beside) and not self.plot_for_each_amount
        ramp = colour and colour.role == "amount" and kind in ("bar", "scatter")
        self.shade = colour if ramp and not self.series_for_each_amount else None
        self.series = None if ramp or kind == "pie" or colour is x else colour
        shown = (x, None if kind == "pie" else colour)
        self.panels = [field for field in settings.panels if field not in shown]
        self.by_category = not x or x.role == "category" or kind == "pie"
        self.range_width: Decimal | None = None  # where numbers are grouped into ranges
        self.time_unit = ""  # where times are grouped into periods
        self.aggregated = self.thinned = False
        self.rows = self._table_rows(count)
        if not self.rows:
            return
        if kind == "scatter" and y:
            self._limit_points()
        else:
            self._group()

    def _table_rows(self, count: int) -> list[Row]:
        """Return the rows that have the values that the chart needs."""
        kind, x, y, *_ = self.settings
        if self.settings.beside:
            amounts = self.settings.amounts
            rows = [row for amount in amounts for row in self._rows_of(amount, count)]
            self._without(rows[:count], [row for row in rows[:count] if row.x is not None], x)
            rows = [row for row in rows if row.x is not None]
            known = [row for row in rows if row.y is not None]
        else:
            rows = self._rows_of(y, count)
            rows = self._without(rows, [row for row in rows if row.x is not None], x)
            known = self._without(rows, [row for row in rows if row.y is not None], y)
        return rows if kind == "line" and known else known  # a line shows a missing value as a gap

    def _rows_of(self, amount: Field | None, count: int) -> list[Row]:
        xs = self.settings.x.keys if self.settings.x else [ALL_ROWS] * count
        name = amount.name if amount else ""
        columns = (
            list(map(label, xs)) if self.by_category else xs,
            amount.numbers if amount else [1] * count,
            _labels(name * self.series_for_each_amount, filter(None, [self.series]), count),
            _labels(name * self.plot_for_each_amount, self.panels, count),
            self.shade.numbers if self.shade else [None] * count,
            range(count),
        )
        return list(map(Row._make, zip(*columns, strict=True)))

    def _without(self, rows: list[Row], kept: list[Row], field: Field | None) -> list[Row]:
        if field and len(kept) < len(rows):
            left_out = wording.count(len(rows) - len(kept), "row")
            self.notes.append(f"Leaves out {left_out} with no {field.name}.")
        return kept

    def _limit_points(self) -> None:
        if self.by_category:
            self._limit_categories()
        self._limit_series()
        if len(self.rows) > MOST_POINTS:
            order = {x: index for index, x in enumerate({row.x: None for row in self.rows})}
            points = [(_position(r.x, order), float(r.y or 0), r.place[1:]) for r in self.rows]
            kept = reducing.spread_out(points, MOST_POINTS)
            shown = f"Shows {len(kept):,} of {len(self.rows):,} points"
            self.notes.append(f"{shown}; each of the others is next to one of these.")
            self.rows = [self.rows[index] for index in kept]

    def _group(self) -> None:
        kind, _, y, _, aggregate, *_ = self.settings
        if kind == "bar" and not self.by_category:
            self._widen_bars()
        if self.by_category:
            self._limit_categories()
        self._limit_series()
        groups = _grouped(self.rows, lambda row: row.place)
        self.aggregated = len(groups) < len(self.rows)
        if self.aggregated and y:
            mark = _MARK_NAMES.get(kind, "point")
            self.notes.insert(0, f"Each {mark} is the {aggregate} of its rows.")
        self.rows = [self._merged(rows) for rows in groups.values()]
        if not self.by_category:
            self.rows.sort(key=lambda row: row.x)
        if kind in ("line", "area", "scatter") and len(self.rows) > MOST_POINTS:
            self._thin_lines()

    def _merged(self, rows: list[Row]) -> Row:
        if len(rows) == 1:
            return rows[0]
        shades = [row.shade for row in rows if row.shade is not None]
        shade = reducing.aggregated(shades, usual_aggregate(self.shade))
        return rows[0]._replace(y=self._value(rows), shade=shade)

    def _value(self, rows: list[Row]) -> Number | None:
        numbers = [row.y for row in rows if row.y is not None]
        return reducing.aggregated(numbers, self.settings.aggregate if self.settings.y else "sum")

    def _widen_bars(self) -> None:
        """Group numbers into ranges and times into periods, if they are too many for bars."""
        x, keys = self.settings.x, [row.x for row in self.rows]
        assert x
        if len(set(keys)) <= (
            reducing.MOST_RANGES if x.role == "amount" else reducing.MOST_PERIODS
        ):
            return
        if x.role == "time":
            keys, period, self.time_unit = reducing.in_periods(keys)
            self.notes.append(f"Times are grouped by {period}.")
        elif x.numeric:
            keys, self.range_width = reducing.in_ranges(keys)
            self.notes.append(f"{x.name} is grouped into ranges of {self.range_width:,f}.")
        self.rows = [row._replace(x=key) for row, key in zip(self.rows, keys, strict=True)]

    def _limit_categories(self) -> None:
        """Keep the largest categories. A pie puts the others into one slice, to remain a whole."""
        kind, x, *_ = self.settings
        most = {"bar": MOST_BARS, "pie": MOST_COLOURS}.get(kind, reducing.MOST_PERIODS)
        groups = _grouped(self.rows, lambda row: row.x)
        values = {key: self._value(rows) or 0 for key, rows in groups.items()}
        has_repeats = len({row.place for row in self.rows}) < len(self.rows)
        keys, of_all = list(groups), f"of {len(groups):,} values of {x.name if x else ''}"
        if len(keys) > most and kind == "pie":
            self.rows = self._with_others(groups, most, "x")
            return
        if len(keys) > most and not has_repeats and is_sorted(list(values.values())):
            keys = keys[:most]
            self.notes.append(f"Shows the first {most} {of_all}.")
        elif len(keys) > most:
            largest = set(sorted(keys, key=lambda key: -_size(values[key]))[:most])
            keys, has_repeats = [key for key in keys if key in largest], True
            size = "furthest from zero" if min(values.values()) < 0 else "largest"
            self.notes.append(f"Shows the {most} {size} {of_all}.")
        if has_repeats and kind in _MARK_NAMES:  # otherwise the table's own order means something
            keys.sort(key=lambda key: -values[key])
        self.rows = [row for key in keys for row in groups[key]]

    def _limit_series(self) -> None:
        """Keep as many series as there are colours. The others are merged where they add up."""
        groups = _grouped(self.rows, lambda row: row.series)
        if len(groups) <= MOST_COLOURS:
            return
        if self.settings.kind == "line" or self.settings.beside:
            kept = set(self._by_size(groups)[:MOST_COLOURS])
            what = f"values of {self.series.name}" if self.series else "amounts"
            self.notes.append(f"Shows the {MOST_COLOURS} largest of {len(groups):,} {what}.")
            self.rows = [row for row in self.rows if row.series in kept]
        else:
            self.rows = self._with_others(groups, MOST_COLOURS, "series")

    def _with_others(self, groups: dict[Any, list[Row]], most: int, part: str) -> list[Row]:
        """Return the rows with the smaller groups as one, so that there are `most` groups."""
        kept = set(self._by_size(groups)[: most - 1])
        others: dict[str, Any] = {part: f"{len(groups) - len(kept):,} others"}
        return [row if getattr(row, part) in kept else row._replace(**others) for row in self.rows]

    def _by_size(self, groups: dict[Any, list[Row]]) -> list[Any]:
        return sorted(groups, key=lambda key: -_size(self._value(groups[key])))

    def _thin_lines(self) -> None:
        lines = _grouped(self.rows, lambda row: row.place[1:]).values()
        most = max(_THINNED_POINTS // len(lines), 2)
        kept = [
            line[index]
            for line in lines
            for index in reducing.extremes([row.y for row in line], most)
        ]
        shown = f"Shows {len(kept):,} of {len(self.rows):,} points"
        self.notes.append(f"{shown}: the highest and the lowest of each short stretch.")
        self.rows, self.thinned = sorted(kept, key=lambda row: row.x), True


def _labels(name: str, fields: Iterable[Field], count: int) -> list[str]:
    """Return a label for each row: an amount's name, if one is given, and these fields' values."""
    columns = [[name] * count] * bool(name) + [list(map(label, field.keys)) for field in fields]
    return list(map(", ".join, zip(*columns, strict=True))) if columns else [""] * count


def _grouped(rows: Iterable[Row], key: Callable[[Row], object]) -> dict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def _size(value: Number | None) -> Decimal:
    return Decimal(value or 0).copy_abs()


def _position(x: Any, order: dict[Any, int]) -> float:
    """Return a number that is in proportion to a value's place along the axis."""
    if isinstance(x, datetime):
        return (x - datetime.min).total_seconds()
    return order[x] if isinstance(x, str) else float(x)
