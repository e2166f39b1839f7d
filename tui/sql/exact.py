"""Makes `avg` and `/` keep the digits that DuckDB would lose by working in doubles."""

import re
from collections.abc import Mapping

SCALE = 9  # the decimals of a quotient or a mean, as in BigQuery's NUMERIC

# DuckDB's strings, comments, quoted names, plain names and brackets.
_TOKEN = re.compile(r"""'(?:[^']|'')*'|--.*|/\*[\s\S]*?\*/|"((?:[^"]|"")*)"|(\w+)|[()]""")
_AVERAGE = re.compile(r"(?:avg|mean)\s*(\((?:\s*distinct\b)?)", re.IGNORECASE)

# A macro repeats its arguments wherever it names them, so a lambda takes each of them once.
_DIVISION = """CREATE MACRO "/"(x, y) AS list_transform([{{'a': x, 'b': y}}], lambda o: {})[1]"""
_IN_DOUBLES = 'system.main."/"(o.a, o.b)'
_ROUNDED = f"TRY_CAST({_IN_DOUBLES} AS DECIMAL(18, {SCALE}))"
_FITTED = (
    f"CASE WHEN {{0}}::DECIMAL(38, {SCALE}) != {{0}} THEN error('too fine') "
    f"ELSE {{0}}::DECIMAL({38 - SCALE}, {SCALE}) END"
)

# Gives a double, but the right one where a quotient ends: 0.3 / 0.1 is 3, not 2.9999999999999996.
SHORT_DIVISION = _DIVISION.format(
    f"CASE WHEN {_ROUNDED} * o.b = o.a THEN {_ROUNDED}::DOUBLE ELSE {_IN_DOUBLES} END"
)
# Gives a decimal, and fails on an operand that does not fit.
LONG_DIVISION = _DIVISION.format(
    f"decimal_division({_FITTED.format('o.a')}, nullif({_FITTED.format('o.b')}, 0), {SCALE})"
)


def names_in(sql: str) -> set[str]:
    """Return the words and quoted names of a query, in lower case."""
    return {(quoted or word).replace('""', '"').lower() for quoted, word in _TOKEN.findall(sql)}


def with_exact_averages(sql: str, scales: Mapping[str, int]) -> str:
    """Return the query with a decimal average wherever `avg` takes one of these columns.

    `scales` has the number of decimals of each column, by its name in lower case.
    """
    for token in _TOKEN.finditer(sql):
        if call := _AVERAGE.match(sql, token.start()):
            end = _closing_bracket(sql, call.start(1))
            argument = sql[call.end() : end]
            if named := scales.keys() & names_in(argument):
                scale = max(SCALE, *map(scales.__getitem__, named))
                exact = f"decimal_average{call[1]}({argument})::DECIMAL(38, {scale})"
                return sql[: call.start()] + exact + with_exact_averages(sql[end:], scales)
    return sql


def _closing_bracket(sql: str, opening: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(sql, opening):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if not depth:
            return token.start()
    return len(sql)
