"""Makes means, medians and quotients keep the digits that DuckDB would lose."""

import re
from collections.abc import Callable

SCALE = 9  # the decimals of a long quotient, as in BigQuery's NUMERIC
LONG = 1e13  # from here up, a double's 15 digits do not reach the cents

# DuckDB's strings, comments, quoted names, plain names and brackets.
_TOKEN = re.compile(r"""'(?:[^']|'')*'|--.*|/\*[\s\S]*?\*/|"((?:[^"]|"")*)"|(\w+)|[()]""")
_AVERAGE = re.compile(r"(?:avg|mean)\s*(\((?:\s*distinct\b)?)", re.IGNORECASE)
_MEDIAN = re.compile(  # up to where its values begin
    r"(?:median|quantile_cont)\s*\((?:\s*distinct\b)?"
    r"|percentile_cont\s*\([^()]*\)\s*within\s+group\s*\(\s*order\s+by",
    re.IGNORECASE,
)

# A macro repeats its arguments wherever it names them, so a lambda takes each of them once.
_DIVISION = """CREATE MACRO "/"(x, y) AS
    list_transform([{{'a': x, 'b': nullif(y, 0)}}], lambda o: {})[1];"""
_IN_DOUBLES = 'system.main."/"(o.a, o.b)'
_ROUNDED = f"TRY_CAST({_IN_DOUBLES} AS DECIMAL(18, {SCALE}))"

# Gives a double, but the right one where a quotient ends: 0.3 / 0.1 is 3, not 2.9999999999999996.
SHORT_DIVISION = _DIVISION.format(
    f"""CASE WHEN abs(o.a) >= {LONG} AND typeof(o.a) != 'DOUBLE' THEN error('too long')
    WHEN {_ROUNDED} * o.b = o.a THEN {_ROUNDED}::DOUBLE ELSE {_IN_DOUBLES} END"""
)
# Each gives a decimal, and fails on an operand or a quotient that does not fit. A divisor's
# decimals take room from the dividend, so the first is for whole divisors.
LONG_DIVISIONS = [
    _DIVISION.format(
        f"""CASE WHEN o.a != 0 AND abs({_IN_DOUBLES}) < 1e-6
        OR o.b::DECIMAL(38, {places}) != o.b
        OR abs(o.a) < 1e6 AND o.a::DECIMAL(38, {SCALE}) != o.a THEN error('too fine')
        ELSE decimal_division(
            o.a::DECIMAL({38 - places}, {SCALE}), o.b::DECIMAL({38 - SCALE}, {places}), {SCALE}
        ) END"""
    )
    for places in (0, SCALE)
]
# Rounds a double by its digits, so that 5.35 / 2 gives 2.68, and not 2.67.
ROUND = f"""CREATE MACRO round(x, places := 0) AS list_transform([x], lambda n:
    CASE WHEN typeof(n) = 'DOUBLE' AND abs(n) BETWEEN 1e-6 AND {LONG}
    THEN cast_to_type(
        system.main.round(n::VARCHAR::DECIMAL(38, 24), places), system.main.round(n, places)
    ) ELSE system.main.round(n, places) END)[1];"""


def names_in(sql: str) -> set[str]:
    """Return the words and quoted names of a query, in lower case."""
    return {(quoted or word).replace('""', '"').lower() for quoted, word in _TOKEN.findall(sql)}


def with_exact_averages(sql: str, is_valid: Callable[[str], bool]) -> str:
    """Return the query with means in decimals and medians in doubles, wherever that is valid.

    DuckDB works out a mean in doubles, and cuts a median of decimals to their places.
    """
    for token in reversed([*_TOKEN.finditer(sql)]):
        if call := _AVERAGE.match(sql, token.start()):
            end = _closing_bracket(sql, call.start(1))
            mean = f"decimal_average{call[1]}({sql[call.end() : end]}) * 1::DECIMAL(38, {SCALE})"
            exact = sql[: call.start()] + mean + sql[end:]
        elif call := _MEDIAN.match(sql, token.start()):
            exact = f"{sql[: call.end()]} 0::DOUBLE + {sql[call.end() :]}"
        else:
            continue
        if is_valid(exact):
            sql = exact
    return sql


def _closing_bracket(sql: str, opening: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(sql, opening):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if not depth:
            return token.start()
    return len(sql)
