"""Judges a data agent's queries, its final result and its chart."""

import json
import re
from collections.abc import Iterator

from models.tables import Table
from models.values import Json, JsonObject, to_json
from tui.checks.behaviour import Behaviour
from tui.checks.figures import agrees, as_figure, rounds_to
from tui.checks.scenario.judging.calls import covers
from tui.checks.scenario.judging.mismatch import Mismatch
from tui.checks.scenario.patterns import is_found
from tui.checks.scenario.shape import Expect, LookerQuery, Tolerance
from tui.checks.sql import sql_tokens, tables_read
from tui.checks.words import Searchable, fold

ROWS_SHOWN = 3

_MARKS_OF_KIND = {"pie": {"arc"}, "donut": {"arc"}, "scatter": {"point", "circle"}}
_MARKS_OF_KIND |= {"column": {"bar"}, "heatmap": {"rect"}, "map": {"geoshape"}}
_FILTER_PART = re.compile(r"""(?:"[^"]*"|\^.|[^,])+""")


def data_mismatches(expect: Expect, behaviour: Behaviour) -> Iterator[Mismatch]:
    yield from _of_queries(expect, behaviour)
    if kind := expect.chart:
        marks = behaviour.chart_marks
        if _MARKS_OF_KIND.get(fold(kind), {fold(kind)}).isdisjoint(marks):
            actual = f"a chart of the kind {', '.join(marks) or 'unknown'}"
            yield Mismatch(f"a chart of the kind {kind}", actual if behaviour.chart else "no chart")
    if expect.wants_table:
        by_table = [list(_of_table(expect, table)) for table in reversed(behaviour.tables)]
        yield from min(by_table, key=len, default=[Mismatch("a table", "no table")])


def _of_queries(expect: Expect, behaviour: Behaviour) -> Iterator[Mismatch]:
    queries = behaviour.sql + behaviour.looker_queries
    unmet = []
    if expect.sql_tables.items:
        read = [f".{name.lower()}" for sql in behaviour.sql for name in tables_read(sql)]
        unmet += [
            f"reads the table {name}"
            for name in expect.sql_tables.items
            if not any(each.endswith(f".{name.strip('`').lower()}") for each in read)
        ]
    if expect.sql_contains.items:
        words = Searchable(" ".join(token for query in queries for token in sql_tokens(query)))
        unmet += [
            f"contains {to_json(part)}"
            for part in expect.sql_contains.items
            if not words.holds(" ".join(sql_tokens(part)))
        ]
    unmet += [
        f"matches /{pattern}/"
        for pattern in expect.sql_matches.items
        if not any(is_found(pattern, query) for query in queries)
    ]
    for wanted in expect.looker:
        tried = [_looker_keys(wanted, json.loads(query)) for query in behaviour.looker_queries]
        if not any(sum(met.values()) >= wanted.share * len(met) for met in tried):
            keys = max(tried, key=lambda met: sum(met.values()), default=_looker_keys(wanted, {}))
            unmet.append(f"has, in Looker, {'; '.join(key for key in keys if not keys[key])}")
    if unmet:
        expected = "\n".join(f"a query that {each}" for each in unmet)
        yield Mismatch(expected, "\n\n".join(queries) or "no query")


def _looker_keys(wanted: LookerQuery, query: JsonObject) -> dict[str, bool]:
    """Return each wanted key, in words, with whether the query meets it."""
    met = {}
    for key in ("model", "explore", "limit"):
        if (value := getattr(wanted, key)) is not None:
            met[f"{key} {value}"] = str(value) == str(query.get(key))
    for key in ("fields", "sorts"):
        if items := getattr(wanted, key).items:
            met[f"{key} {', '.join(items)}"] = set(items) <= set(query.get(key, ()))
    if wanted.filters:
        actual = {each.get("field"): each.get("value", "") for each in query.get("filters", ())}
        met[f"filters {to_json(wanted.filters)}"] = all(
            field in actual and _filter_values(value) == _filter_values(actual[field])
            for field, value in wanted.filters.items()
        )
    return met


def _filter_values(expression: str) -> set[str]:
    return {part.replace("+", " ").strip(' "') for part in _FILTER_PART.findall(expression)}


def _of_table(expect: Expect, table: Table) -> Iterator[Mismatch]:
    names = {column.label.casefold(): column.name for column in table.columns}
    names |= {column.name.casefold(): column.name for column in table.columns}
    if not all(name.casefold() in names for name in expect.columns.items):
        actual = ", ".join(column.name for column in table.columns)
        yield Mismatch(f"the columns {', '.join(expect.columns.items)}", f"the columns {actual}")
    if expect.row_count not in (None, len(table.rows)):
        yield Mismatch(f"a row count of {expect.row_count}", f"a row count of {len(table.rows)}")
    for wanted in expect.rows:
        cells: list[tuple[str | None, Json]]
        if isinstance(wanted.value, list):
            cells = [(None, cell) for cell in wanted.value]
        else:
            cells = [(names.get(key.casefold(), key), cell) for key, cell in wanted.value.items()]
        if not any(_cells_met(cells, row, expect.tolerance) == len(cells) for row in table.rows):
            nearest = sorted(table.rows, key=lambda row: -_cells_met(cells, row, expect.tolerance))
            shown = list(map(to_json, nearest[:ROWS_SHOWN]))
            if more := len(nearest[ROWS_SHOWN:]):
                shown.append(f"and {more} more")
            yield Mismatch(f"a row with {to_json(wanted.value)}", "\n".join(shown) or "no rows")


def _cells_met(cells: list[tuple[str | None, Json]], row: JsonObject, tolerance: Tolerance) -> int:
    """Count the wanted cells that a row has. One with no column's name may be in any."""
    free = dict(row)
    for column, wanted in cells:
        for name in free if column is None else free.keys() & {column}:
            if _same_cell(wanted, free[name], tolerance):
                del free[name]
                break
    return len(row) - len(free)


def _same_cell(wanted: Json, actual: Json, tolerance: Tolerance) -> bool:
    """Compare cells as numbers where both read as one, since BigQuery sends numbers as text."""
    if (number := as_figure(wanted)) and not number.code and (cell := as_figure(actual)):
        margin = tolerance.around(number)
        if number.is_percent or cell.is_percent:
            return agrees(cell, number, in_cell=True, margin=margin)
        return rounds_to(cell.value, number.value) or abs(cell.value - number.value) <= margin
    if isinstance(wanted, str) and isinstance(actual, str):
        return fold(wanted) == fold(actual)
    return covers(wanted, actual)
