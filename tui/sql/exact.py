"""Makes `avg` and `/` keep the digits of long numbers, which DuckDB would turn into doubles."""

import re
from collections.abc import Mapping

SCALE = 9  # the decimals of a quotient or a mean, as in BigQuery's NUMERIC

# DuckDB's strings, comments, quoted names, plain names and brackets.
_TOKEN = re.compile(r"""'(?:[^']|'')*'|--.*|/\*[\s\S]*?\*/|"((?:[^"]|"")*)"|(\w+)|[()]""")
_AVERAGE = re.compile(r"(?:avg|mean)\s*(\((?:\s*distinct\b)?)", re.IGNORECASE)

# An operand that does not fit raises an error, and the query is then run in floating point.
EXACT_DIVISION = f"""
    CREATE MACRO held.fitted(x) AS CASE WHEN x::DECIMAL(38, {SCALE}) != x THEN error('too fine')
        ELSE x::DECIMAL({38 - SCALE}, {SCALE}) END;
    CREATE MACRO "/"(a, b) AS
        decimal_division(held.fitted(a), nullif(held.fitted(b), 0), {SCALE})
"""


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
