"""Pairs the columns of two results by their values, whatever they are called."""

import math
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from itertools import product, starmap

from models.column_types import name_words
from models.tables import Column, Table
from models.values import Json

SAMPLE_ROWS = 20
LEAST_LIKENESS = 0.6  # of two columns with different names, for them to count as one
FLOAT_NOISE = 1e-12  # a sum's last digits depend on the order of adding
FLOAT_DIGITS = 15
YEARS = range(1900, 2101)
SMALLEST_ROUNDED_WHOLE = 100  # a smaller whole number is taken for an exact count


class ColumnValues:
    """A column's cells, in a form that is equal where they mean the same."""

    def __init__(self, table: Table, column: Column) -> None:
        self.column, self.type = column, table.type_of(column)
        self.cells: list[Json] = [row.get(column.name) for row in table.rows]
        kinds = set(map(type, self.cells)) - {type(None)}
        as_they_are = {int, float} if self.type.numeric else {str}
        if kinds == {str} and (self.type.temporal or self.type.numeric):
            texts = list(filter(None, set(self.cells)))
            self.cells = list(
                map(dict(zip(texts, self._read_all(texts), strict=True)).get, self.cells)
            )
        elif self.type.temporal or not kinds <= as_they_are:
            self.cells = list(map(self._read, self.cells))

    def _read_all(self, texts: list[str]) -> Sequence[Hashable]:
        if self.type.numeric and max(map(len, texts), default=0) <= FLOAT_DIGITS:
            with suppress(ValueError):  # much faster than `_read`, and as exact for so few digits
                if math.isfinite(sum(numbers := list(map(float, texts)))):
                    return numbers
        return list(map(self._read, texts))

    def _read(self, cell: Json) -> Hashable:
        value = self.type.read(cell)
        if isinstance(value, Decimal):
            if not value.is_finite():
                return str(cell)
            return float(value) if Decimal(repr(float(value))) == value else value
        return repr(cell) if value is None and cell is not None else value

    @cached_property
    def distinct(self) -> set[Hashable]:
        return set(self.cells)

    @cached_property
    def numbers(self) -> list[float]:
        """The numbers in the first rows, less any too large to be scaled as a float."""
        numbers = (cell for cell in self.cells[:SAMPLE_ROWS] if type(cell) in (int, float))
        return [number for number in numbers if abs(number) < 1e300]

    @cached_property
    def is_label(self) -> bool:
        """Whether it says what a row is about, as a name, an id or a year does."""
        are_years = bool(self.numbers) and all(number in YEARS for number in self.numbers)
        return not self.type.numeric or self.type.identifier or are_years

    @property
    def is_rank(self) -> bool:
        """Whether it numbers the rows, which RANK and DENSE_RANK do differently after a tie."""
        return not {"rank", "ranking"}.isdisjoint(name_words(self.column.name))

    @property
    def is_measure(self) -> bool:
        return not (self.is_label or self.is_rank)


class ColumnPair:
    """A column of each result. One may be rounded, or be a percentage of the other's fraction."""

    def __init__(self, left: ColumnValues, right: ColumnValues) -> None:
        self.left, self.right = left, right
        self._scale, self._margin = _scale(left.numbers, right.numbers), 0.0
        if left.numbers and right.numbers:
            scaled = [number * self._scale for number in left.numbers]
            self._margin = _rounding(scaled, right.numbers)
        sample = list(map(self.same, left.cells[:SAMPLE_ROWS], right.cells))
        self.in_place = sum(sample) / (len(sample) or 1)

    def same(self, left: Json, right: Json) -> bool:
        if type(left) in (int, float) and type(right) in (int, float):
            noise = FLOAT_NOISE if (left % 1 or right % 1) else 0
            with suppress(OverflowError):
                return bool(abs(left * self._scale - right) <= self._margin + noise * abs(right))
        return bool(left == right)

    @cached_property
    def likeness(self) -> float:
        """The share of values that the two have in common, in place or anywhere."""
        if self.in_place == 1 or not (self.left.cells and self.right.cells):
            return self.in_place
        left, right = self.left.distinct, self.right.distinct
        sizes = sorted((len(left), len(right)))
        same_name = self.left.column.name.casefold() == self.right.column.name.casefold()
        return max(self.in_place, len(left & right) / sizes[0 if same_name else 1])


def paired_columns(left: Table, right: Table) -> list[ColumnPair]:
    """Pair columns by their values, and then by their names. Return them in the left's order."""
    lefts = [ColumnValues(left, column) for column in left.columns]
    rights = [ColumnValues(right, column) for column in right.columns]
    order = list(lefts)
    pairs: list[ColumnPair] = []

    def take(candidates: Iterable[ColumnPair]) -> None:
        for pair in candidates:
            if pair.left in lefts and pair.right in rights:
                pairs.append(pair)
                lefts.remove(pair.left)
                rights.remove(pair.right)

    by_name = {values.column.name.casefold(): values for values in rights}
    named = [ColumnPair(a, b) for a in lefts if (b := by_name.get(a.column.name.casefold()))]
    take(pair for pair in named if pair.likeness >= LEAST_LIKENESS)
    others = (ColumnPair(a, b) for a, b in product(lefts, rights) if _are_alike(a, b))
    likely = [pair for pair in others if pair.likeness >= LEAST_LIKENESS]
    take(sorted(likely, key=lambda pair: (-pair.likeness, -pair.in_place)))
    take(named)
    if len(lefts) == len(rights):  # the two have one shape, so these may be renamed and changed
        has_measure = any(not pair.left.is_label for pair in pairs)
        rest = [ColumnPair(a, b) for a, b in zip(lefts, rights, strict=True) if _are_alike(a, b)]
        take(pair for pair in rest if pair.in_place or not has_measure)
    if all(pair.left.is_label for pair in pairs):  # then no figure would be compared at all
        measures = ([each for each in side if each.is_measure] for side in (lefts, rights))
        take(sorted(starmap(ColumnPair, product(*measures)), key=_gap)[:1])
    return sorted(pairs, key=lambda pair: order.index(pair.left))


def _gap(pair: ColumnPair) -> float:
    """Return how far apart in size two columns' numbers are."""
    left, right = (max(map(abs, side.numbers), default=0) for side in (pair.left, pair.right))
    return abs(math.log(left + 1) - math.log(right + 1))


def _are_alike(left: ColumnValues, right: ColumnValues) -> bool:
    return left.type.numeric == right.type.numeric


def _scale(left: list[float], right: list[float]) -> float:
    """Return what turns the left's numbers into the right's unit."""
    sizes = [max(map(abs, numbers), default=0) for numbers in (left, right)]
    if 0 < min(sizes) < 1 < max(sizes) and 50 * min(sizes) < max(sizes):
        return 100 if sizes[0] < sizes[1] else 0.01
    return 1


def _rounding(left: list[float], right: list[float]) -> float:
    """Return how far off the rougher column's numbers may be, or 0 if neither is rounded.

    A column counts as rounded only if most of the other one's numbers have more decimals.
    """
    rough, fine = sorted((list(map(_decimals, side)) for side in (left, right)), key=max)
    places = max(rough)
    is_count = not places and max(map(abs, left)) < SMALLEST_ROUNDED_WHOLE
    if is_count or 2 * sum(each > places for each in fine) <= len(fine):
        return 0
    return 0.5 / 10.0**places


def _decimals(number: float) -> int:
    return 0 if type(number) is int else len(f"{number:.9f}".rstrip("0").partition(".")[2])
