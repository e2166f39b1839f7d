"""Finds the rows in which two results differ, and whether that is a difference in behaviour."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from models.tables import Table
from tui.checks.figures import as_figure
from tui.checks.headline import is_telling
from tui.checks.sql import sql_tokens
from tui.compare.columns import ColumnPair, paired_columns
from tui.render.wording import count

MOST_ROWS_LISTED = 25  # a longer result is the data itself, and no model's choice of examples


class RowChanges(NamedTuple):
    """Rows are given by their indices."""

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
    def matter(self) -> bool:
        """Return whether the changes are a difference in behaviour.

        Two right queries for a short list differ in its length, and in its lower rows, where ties
        and method tell. There only the leading row's figures count, or a change to most rows.
        """
        if not (self.summary and self._are_two_listings):
            return bool(self.summary)
        shorter = min(len(self.left.rows), len(self.right.rows))
        unmatched = len(self.changed) + min(len(self.gone), len(self.added))
        leading = (
            as_figure(pair.left.cells[left])
            for left, right in self.changed
            if 0 in (left, right)
            for pair in self.changed_columns(left, right)
        )
        return 2 * unmatched > shorter or any(each and is_telling(each) for each in leading)

    @property
    def _are_two_listings(self) -> bool:
        """Return whether two different queries each chose which few rows or columns to show."""
        short, long = sorted((self.left, self.right), key=lambda table: len(table.rows))
        if not short.rows or len(long.rows) > MOST_ROWS_LISTED:
            return False
        tokens, others = ([t for t in sql_tokens(each.query) if t != ";"] for each in (short, long))
        is_limited = tokens[-2:] == ["limit", str(len(short.rows))]
        is_reshaped = len(self.columns) < max(len(short.columns), len(long.columns))
        return tokens != others and (is_limited or is_reshaped)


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


def _lacking(rows: Sequence[Hashable], others: Sequence[Hashable]) -> Iterator[int]:
    """Yield the index of each row that the others do not have, or have fewer times."""
    spare = Counter(others)
    for index, row in enumerate(rows):
        if times := spare.get(row):
            spare[row] = times - 1
        else:
            yield index
