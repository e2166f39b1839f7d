"""Sorts and sums up a column by its type. Made to run in a thread."""

import heapq
import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal, localcontext
from typing import Any

from models.scalars import Number, finite_number
from models.values import Json
from tui.render.cells import MISSING, ColumnCells, exact, is_absent

COMMONEST = 5
_WHOLE_NUMBER = re.compile(r"(?<![0-9.])[0-9]+")
_SUM_DIGITS = 1000  # enough to add the largest double to the smallest
_RUN = 10_000  # a sort keeps other threads waiting, so it is done in runs that are then merged


def sorted_rows(cells: ColumnCells, descending: bool) -> list[int]:
    """Return the rows' indices: values of the column's type, then any others, then nulls.

    Numbers among text come first, in their own order. Ties keep their order.
    """
    keys: list[Any] = []
    typed: list[int] = []
    others: list[int] = []
    blanks: list[int] = []
    for row, value in enumerate(cells.values()):
        key = None if is_absent(value) else typed_or_text(cells, value)
        if cells.type.kind == "text" and (number := finite_number(key)) is not None:
            key = number
        is_text = isinstance(key, str)
        keys.append(_text_order(key) if isinstance(key, str) else key)
        (blanks if key is None else others if is_text else typed).append(row)
    order: list[int] = []
    for rows in typed, others:
        runs = [
            sorted(rows[start : start + _RUN], key=keys.__getitem__, reverse=descending)
            for start in range(0, len(rows), _RUN)
        ]
        order += heapq.merge(*runs, key=keys.__getitem__, reverse=descending)
    return order + blanks


def _text_order(text: str) -> str:
    """Return a key that ignores letter case, and puts `Week 9` before `Week 10`."""
    return _WHOLE_NUMBER.sub(lambda digits: digits[0].zfill(20), text.casefold())


def typed_or_text(cells: ColumnCells, value: Json) -> Any:
    """Return a cell as the column's type or, if it is NaN or of another type, as text."""
    typed = cells.type.read(value)
    return exact(value) if typed is None or typed != typed else typed


def exact_sum(numbers: Sequence[Number]) -> Number:
    """Return the sum with every digit. Opposite infinities give NaN."""
    with localcontext(prec=_SUM_DIGITS) as context:
        context.clear_traps()
        return sum(numbers)


def summary(cells: ColumnCells, rows: Sequence[int]) -> list[tuple[str, str]]:
    """Return facts about these rows of a column, each with its name."""
    values = [cells.value(row) for row in rows]
    present = [value for value in values if not is_absent(value)]
    keys = [typed_or_text(cells, value) for value in present]
    written = dict(zip(keys, present, strict=True))
    counts = Counter(keys)
    typed = [key for key in keys if not isinstance(key, str)]
    missing = sum(value is MISSING for value in values)
    unread = 0 if cells.type.kind == "text" else len(keys) - len(typed) - counts[""]

    facts = [("Type", _type_name(cells)), ("Rows", f"{len(values):,}")]
    facts.append(("Null", f"{len(values) - len(present) - missing:,}"))
    tallies = ("Missing", missing), ("Empty", counts[""]), ("Left out", unread)
    facts += [(name, f"{count:,}") for name, count in tallies if count]
    facts.append(("Distinct", f"{len(counts):,}"))
    if typed and cells.type.kind != "boolean":
        names = ("Least", "Greatest") if cells.numeric else ("Earliest", "Latest")
        facts += zip(names, (exact(written[min(typed)]), exact(written[max(typed)])), strict=True)
    elif texts := [key for key in counts if isinstance(key, str) and key]:
        facts += [("First", min(texts, key=_text_order)), ("Last", max(texts, key=_text_order))]
    if typed and cells.numeric:
        total = Decimal(exact_sum(typed))
        facts += [("Sum", exact(total)), ("Mean", _mean(total, len(typed)))]
    repeated = [(key, count) for key, count in counts.most_common(COMMONEST) if count > 1]
    for place, (key, count) in enumerate(repeated):
        text = exact(written[key]) or "empty"
        facts.append(("" if place else "Commonest", f"{count:,} rows: {text}"))
    return facts


def _type_name(cells: ColumnCells) -> str:
    declared, kind = cells.column.type, cells.type.kind
    return f"{declared}, read as {kind}" if cells.type.declared_text else declared or kind


def _mean(total: Decimal, count: int) -> str:
    """Return the mean to 12 digits, or to more where that many would not reach two decimals."""
    with localcontext(prec=_SUM_DIGITS) as context:
        context.prec = max(12, (total / count).adjusted() + 3)
        return exact(total / count)
