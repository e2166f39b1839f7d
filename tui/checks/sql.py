"""Reads SQL apart from its formatting."""

import logging
import re

_TOKEN = re.compile(
    r"""(?P<comment> --[^\n]* | \#[^\n]* | /\*.*?(?:\*/|\Z) )
    | (?P<quoted> '(?:[^'\\]|\\.)*+' | "(?:[^"\\]|\\.)*+" | `[^`]*+` )
    | [\w.]+ | [<>!=|]+ | \S""",
    re.VERBOSE | re.DOTALL,
)
_DIALECTS = "bigquery", "postgres"


def sql_tokens(sql: str) -> list[str]:
    """Return a query's tokens, without comments, and in lower case outside quotes."""
    matches = (match for match in _TOKEN.finditer(sql) if not match["comment"])
    return [match[0] if match["quoted"] else match[0].lower() for match in matches]


def tables_read(sql: str) -> list[str]:
    """Return the dotted names of the tables that a query reads. It has none if it is not SQL."""
    import sqlglot
    from sqlglot import exp

    logging.getLogger("sqlglot").disabled = True  # it would warn on stderr
    for dialect in _DIALECTS:
        try:
            statements = [each for each in sqlglot.parse(sql, dialect=dialect) if each]
        except (sqlglot.errors.SqlglotError, RecursionError):
            continue
        own = {cte.alias.lower() for each in statements for cte in each.find_all(exp.CTE)}
        tables = (table for each in statements for table in each.find_all(exp.Table))
        names = (".".join(part.name for part in table.parts) for table in tables)
        return [name for name in dict.fromkeys(names) if name and name.lower() not in own]
    return []
