"""Finds the rows in which two results differ, and whether that is a difference in behaviour."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from models.tables import Table
from models.values import Json
from tui.checks.sql import sql_tokens
from tui.compare.columns import ColumnPair, paired_columns
from tui.render.wording import count

MOST_ROWS_LISTED = 25  # a longer result is taken for the full data, where every row counts


class RowChanges(NamedTuple):
    """How one result differs from another. Rows are given by their indices."""

    left: Table
    right: Table
    columns: list[ColumnPair]  # those that both results have
    gone: list[int]  # of the left result
    added: list[int]  # of the right one
    changed: list[tuple[int, int]]

    @property
    def summary(self) -> str:
        """Return the changes in words, or "" if there are none."""
        kinds = ("changed", self.changed), ("gone", self.gone), ("added", self.added)
        return ", ".join(f"{count(len(rows), 'row')} {kind}" for kind, rows in kinds if rows)

    def changed_columns(self, left: int, right: int) -> list[ColumnPair]:
        return [p for p in self.columns if not p.same(p.left.cells[left], p.right.cells[right])]

    @property
    def has_unpaired_columns(self) -> bool:
        return len(self.columns) < max(len(self.left.columns), len(self.right.columns))

    @property
    def matter(self) -> bool:
        """Return whether the changes are a difference in behaviour.

        Two right queries for a short list may stop at different lengths, and break ties in
        different ways. Every other change counts.
        """
        if not (self.summary and self._are_two_lists):
            return bool(self.summary)
        changed = (pair for rows in self.changed for pair in self.changed_columns(*rows))
        if not all(pair.left.is_rank for pair in changed):
            return True
        short, long = sorted((len(self.left.rows), len(self.right.rows)))
        if short == 1 and self.has_unpaired_columns:  # the other may give that row among others
            return bool(self.gone and self.added)
        if short < long and not (_stops_at_limit(self.left) or _stops_at_limit(self.right)):
            return True
        replaced = {index for index in self.gone + self.added if index < short}
        return bool(replaced) and (len(replaced) == short or not self._rank_alike())

    @property
    def _are_two_lists(self) -> bool:
        """Whether two different queries each returned a few rows."""
        sides = self.left, self.right
        are_short = all(0 < len(table.rows) <= MOST_ROWS_LISTED for table in sides)
        return are_short and bool(self.columns) and _tokens(self.left) != _tokens(self.right)

    def _rank_alike(self) -> bool:
        """Return whether both are sorted by a figure, and have the same one in each place."""
        return any(
            _is_sorted(pair.left.cells) and all(map(pair.same, pair.left.cells, pair.right.cells))
            for pair in self.columns
            if pair.left.is_measure
        )


def row_changes(left: Table, right: Table) -> RowChanges:
    if not (pairs := paired_columns(left, right)):
        return RowChanges(left, right, [], [*range(len(left.rows))], [*range(len(right.rows))], [])
    left_rows = list(zip(*(pair.left.cells for pair in pairs), strict=True))
    right_rows = list(zip(*(pair.right.cells for pair in pairs), strict=True))
    if left_rows == right_rows:
        return RowChanges(left, right, pairs, [], [], [])
    labels = [index for index, pair in enumerate(pairs) if pair.left.is_label]
    if len(labels) == len(pairs):  # then a row is known by its first cell
        labels = labels[:1]
    waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for index in _lacking(right_rows, left_rows):
        waiting[tuple(right_rows[index][label] for label in labels)].append(index)
    gone, changed = [], []
    for index in _lacking(left_rows, right_rows):
        row = left_rows[index]
        if not (alike := waiting.get(tuple(row[label] for label in labels))):
            gone.append(index)
        elif not all(map(ColumnPair.same, pairs, row, right_rows[other := alike.popleft()])):
            changed.append((index, other))
    added = sorted(index for indices in waiting.values() for index in indices)
    return RowChanges(left, right, pairs, gone, added, changed)


def _tokens(table: Table) -> list[str]:
    return [token for token in sql_tokens(table.query) if token != ";"]


def _stops_at_limit(table: Table) -> bool:
    return _tokens(table)[-2:] == ["limit", str(len(table.rows))]


def _is_sorted(cells: list[Json]) -> bool:
    numbers = [cell for cell in cells if isinstance(cell, int | float | Decimal)]
    return cells in (sorted(numbers), sorted(numbers, reverse=True))


def _lacking(rows: Sequence[Hashable], others: Sequence[Hashable]) -> Iterator[int]:
    """Yield the index of each row that the others do not have, or have fewer times."""
    spare = Counter(others)
    for index, row in enumerate(rows):
        if times := spare.get(row):
            spare[row] = times - 1
        else:
            yield index
