"""Counts a table's rows and sums its numbers by the values of one column."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cache, partial

from msgspec.structs import replace

from models.scalars import Number, read_number
from models.tables import Column, Table
from models.values import Json, JsonObject, parse_fraction
from tui.render.arrange import exact_sum, typed_or_text
from tui.render.cells import SAMPLE_ROWS, ColumnCells
from tui.render.charts.from_table.fields import fields_of


def grouped(table: Table, by: Column, rows: Sequence[int], columns: Sequence[Column]) -> Table:
    """Return a row for each value of `by`, the commonest first, with a count and the sums."""
    cells = ColumnCells(table, by)
    groups: dict[object, list[JsonObject]] = {}
    key_of_text = cache(partial(typed_or_text, cells))  # reading a date takes long, and they repeat
    for row in map(table.rows.__getitem__, rows):
        if isinstance(key := row.get(by.name), str):
            key = key_of_text(key)
        elif key is not None:
            key = typed_or_text(cells, key)
        groups.setdefault(key, []).append(row)
    count = "rows" if by.name != "rows" else "count"
    sample = table.part(range(len(table.rows))[:SAMPLE_ROWS], columns)
    amounts = (field.column.name for field in fields_of(sample) if field.role == "amount")
    summed = {_sum_name(name, by): name for name in amounts if name != by.name}
    totals = [
        {by.name: members[0].get(by.name), count: len(members)}
        | {name: _total([row.get(source) for row in members]) for name, source in summed.items()}
        for members in sorted(groups.values(), key=len, reverse=True)
    ]
    made = Column(count, "INTEGER"), *(Column(name, "NUMERIC") for name in summed)
    source = table.name or "result"
    share = f"{len(rows):,} of {len(table.rows):,} rows of " * (len(rows) < len(table.rows))
    return Table(
        (replace(by, decided=cells.type), *made),
        totals,
        re.sub(r"\W+", "_", f"{source}_by_{by.name}"),
        question=f"Counted and summed from {share}{source}.",
        capped=table.capped,
        own=True,
    )


def _sum_name(name: str, by: Column) -> str:
    return f"sum_of_{name}" if by.name == f"sum_{name}" else f"sum_{name}"


def _total(values: list[Json]) -> Json:
    numbers: list[Number] = [n for n in map(read_number, values) if n is not None]
    if not numbers:
        return None
    total = exact_sum(numbers)
    if isinstance(total, Decimal) and not total.is_finite():
        return str(total)
    return int(total) if total == int(total) else parse_fraction(f"{total:f}")
