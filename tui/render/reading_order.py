"""Puts an answer's entries in the order in which they are read, not that in which they arrive."""

import re
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from models import events as ev
from models.entries import Entry, Reply

SHORT_TABLE_ROWS = 15  # of a longer table, the chat shows only the start
_POINTS_BACK = re.compile(r"\b(above|preceding)\b", re.IGNORECASE)


class Sources(NamedTuple):
    """A reply's list of sources, which can stand apart from its text."""

    reply: Reply


Item: TypeAlias = Entry | Sources


def identity(item: Item) -> Hashable:
    """Return a key that stays the same for an item, however often its turn is put in order."""
    return ("sources", id(item.reply)) if isinstance(item, Sources) else id(item)


def in_reading_order(entries: Sequence[Entry]) -> list[Item]:
    """Put the first reply before the data, and sources, queries and jobs after their table.

    A chart goes before a long table, since it shows all the rows and the table only the first.
    """
    if all(isinstance(entry, Reply) and not entry.sources for entry in entries):
        return list(entries)  # as in most turns; a long session orders them all when it opens
    ordered: list[Item] = []
    notes: list[Item] = []  # they wait for any tables and charts that follow them
    after_data = False
    for item in _with_sources(_headline_first(entries)):
        if _is_data(item):
            charts_a_long_table = (
                after_data and isinstance(item, ev.Chart) and _is_long(ordered[-1])
            )
            ordered.insert(len(ordered) - charts_a_long_table, item)
            after_data = True
            continue
        if after_data or not _is_note(item):
            ordered += notes
            notes, after_data = [], False
        (notes if _is_note(item) else ordered).append(item)
    return ordered + notes


def _headline_first(entries: Sequence[Entry]) -> Sequence[Entry]:
    """Move the first reply before the results that it sums up, unless it calls them above."""
    for index, entry in enumerate(entries):
        if isinstance(entry, Reply):
            work = entries[:index]
            if not any(map(_is_result, work)) or _POINTS_BACK.search(entry.text):
                break
            start = next(i for i, one in enumerate(work) if _is_result(one) or _is_note(one))
            return [*work[:start], entry, *work[start:], *entries[index + 1 :]]
    return entries


def _with_sources(entries: Sequence[Entry]) -> Iterator[Item]:
    for entry in entries:
        yield entry
        if isinstance(entry, Reply) and entry.sources:
            yield Sources(entry)


def _is_result(item: Item) -> bool:
    return isinstance(item, ev.Result) and not (item.table.aside or item.table.own)


def _is_long(item: Item) -> bool:
    return isinstance(item, ev.Result) and len(item.table.rows) > SHORT_TABLE_ROWS


def _is_data(item: Item) -> bool:
    return _is_result(item) or isinstance(item, ev.Chart | ev.Picture)


def _is_note(item: Item) -> bool:
    return isinstance(item, Sources | ev.Code | ev.Job)
