"""Sorts, filters and sums up a table's rows by their raw values. Made to run in a thread."""

import heapq
import operator
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal, localcontext
from typing import Any, TypeAlias

from msgspec.structs import replace

from models.tables import Table
from models.values import Json
from tui.render.cells import MISSING, ColumnCells, Number, as_number, exact

RowTest: TypeAlias = Callable[[int], bool]

COMMONEST = 5
_SUM_DIGITS = 100  # more than BigQuery's widest number has
_RUN = 10_000  # a sort keeps other threads waiting, so it is done in runs that are then merged
_COMPARISON = re.compile(r"(.+?)(<=|>=|!=|==?|<|>|~)(.*)")
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "~": operator.contains,
}


def sorted_rows(cells: ColumnCells, descending: bool) -> list[int]:
    """Numbers, then text whatever its case, then null and missing cells. Ties keep their order."""
    keys: list[Any] = []
    numbers: list[int] = []
    texts: list[int] = []
    blanks: list[int] = []
    for row in range(len(cells.table.rows)):
        value = cells.value(row)
        if value is None or value is MISSING:
            keys.append(None)
            blanks.append(row)
        elif cells.numeric and (number := as_number(value)) is not None:
            keys.append(number)
            numbers.append(row)
        else:
            keys.append(exact(value).casefold())
            texts.append(row)
    order: list[int] = []
    for rows in numbers, texts:
        runs = [
            sorted(rows[start : start + _RUN], key=keys.__getitem__, reverse=descending)
            for start in range(0, len(rows), _RUN)
        ]
        order += heapq.merge(*runs, key=keys.__getitem__, reverse=descending)
    return order + blanks


def row_test(table: Table, words: str) -> RowTest:
    """Words to find in any cell, or comparisons such as `year >= 2020 and team = OKC`."""
    terms = [term.strip() for term in words.casefold().split(" and ")]
    tests = [_comparison(table, term) or _mention(table, term) for term in terms]
    return lambda row: all(test(row) for test in tests)


def _mention(table: Table, words: str) -> RowTest:
    def test(row: int) -> bool:
        values = [*table.rows[row].values()]
        if row < len(table.formatted):
            values += table.formatted[row].values()
        return words in "\n".join(map(exact, values)).casefold()

    return test


def _comparison(table: Table, term: str) -> RowTest | None:
    if not (parts := _COMPARISON.fullmatch(term)):
        return None
    name, sign, wanted = (part.strip() for part in parts.groups())
    named = (c for c in table.columns if name in (c.name.casefold(), c.label.casefold()))
    if not (column := next(named, None)):
        return None
    if not wanted:
        return lambda row: True  # still being typed
    cells, compare = ColumnCells(table, column), _OPERATORS[sign]
    if wanted == "null" and compare in (operator.eq, operator.ne):
        return lambda row: compare(table.rows[row].get(column.name), None)
    wanted = wanted.strip("\"'")
    bound = as_number(wanted.replace(",", "")) if cells.numeric and sign != "~" else None
    if cells.numeric and bound is None and sign[0] in "<>":
        return lambda row: False  # as text, 9 would be more than 100M

    def test(row: int) -> bool:
        value = cells.value(row)
        if value is None or value is MISSING:
            return sign == "!="
        if bound is None:
            return bool(compare(exact(value).casefold(), wanted))
        number = as_number(exact(value))  # by its digits, or 0.1 would not equal 0.1
        return sign == "!=" if number is None else bool(compare(number, bound))

    return test


def subset(table: Table, rows: Iterable[int]) -> Table:
    return replace(table, rows=[table.rows[row] for row in rows], formatted=[])


def summary(cells: ColumnCells, rows: Sequence[int]) -> list[tuple[str, str]]:
    """Facts about one column, each with its name."""
    values = [cells.value(row) for row in rows]
    present = [value for value in values if value is not None and value is not MISSING]
    counts = Counter(_identity(value, cells.numeric) for value in present)
    missing = sum(value is MISSING for value in values)
    facts = [("Type", cells.column.type)] if cells.column.type else []
    facts += [("Rows", f"{len(values):,}"), ("Null", f"{len(values) - len(present) - missing:,}")]
    facts += [(name, f"{n:,}") for name, n in (("Missing", missing), ("Empty", counts[""])) if n]
    facts.append(("Distinct", f"{len(counts):,}"))
    if numbers := [key for key in counts if not isinstance(key, str)]:
        with localcontext(prec=_SUM_DIGITS):
            total = Decimal(sum(Decimal(str(number)) * counts[number] for number in numbers))
        mean = total / sum(counts[number] for number in numbers)
        facts += [("Least", str(min(numbers))), ("Greatest", str(max(numbers)))]
        facts += [("Sum", str(total)), ("Mean", f"{mean:.12g}")]
    elif texts := [key for key in counts if isinstance(key, str) and key]:
        facts += [("First", min(texts, key=str.casefold)), ("Last", max(texts, key=str.casefold))]
    repeated = [(key, count) for key, count in counts.most_common(COMMONEST) if count > 1]
    for place, (key, count) in enumerate(repeated):
        facts.append(("" if place else "Commonest", f"{count:,} rows: {str(key) or 'empty'}"))
    return facts


def _identity(value: Json, numeric: bool) -> Number | str:
    number = as_number(value) if numeric else None
    return exact(value) if number is None else number
