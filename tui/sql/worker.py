"""The jobs of the SQL engine's child process: DuckDB with no file, extension or network."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, reduce

import duckdb

from models.errors import CallboardError
from models.tables import Table
from models.values import Json, JsonObject, parse_fraction, to_json_bytes
from tui.job_process import serve
from tui.sql.columns import encodable, typed_texts
from tui.sql.exact import LONG, LONG_DIVISIONS, ROUND, SHORT_DIVISION, with_exact_averages

MAX_ROWS = 100_000
MAX_CELLS = 1_000_000
MAX_CHARACTERS = 30_000_000
_SELECT, _MULTI = duckdb.StatementType.SELECT, duckdb.StatementType.MULTI
# Whatever holds a PIVOT counts as several statements, be it a query or a CREATE.
_PIVOTING = re.compile(r"(?:[\s(]|--.*+|/\*[\s\S]*?\*/)*+(pivot|select|from|with)", re.IGNORECASE)
_NO_TABLE = re.compile(r"Catalog Error: Table with name (.*?) does not exist")
_IN_EXTENSION = re.compile(r"exists in the (\w+) extension")
_ADVICE = re.compile(r"(\n\nLINE |, or SET ).*", re.DOTALL)
_LONG_NUMBERS = re.compile(r"ENUM\('-?[0-9]")  # see `columns._number_type`
_INTEGER = re.compile(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|BIGNUM")
_NOT_FINITE = {"inf": "Infinity", "-inf": "-Infinity", "nan": "NaN", "-nan": "NaN"}


class Database:
    def __init__(self, memory_limit: int) -> None:
        self._held: set[int] = set()
        self._connection = duckdb.connect(
            config={
                "memory_limit": f"{memory_limit}B",
                "threads": 2,  # each has buffers of its own, which count against the limit
                "temp_directory": "",  # so that it fails, and does not spill to the disk
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "allow_persistent_secrets": False,
                "python_enable_replacements": False,
            }
        )
        self._connection.execute(
            "SET TimeZone = 'UTC'; SET enable_progress_bar = false; CREATE SCHEMA held;"
            "SET enable_external_access = false; SET disabled_filesystems = 'LocalFileSystem';"
            "SET lock_configuration = true"
        )

    def held(self) -> set[int]:
        return self._held

    def load(self, key: int, table: Table) -> None:
        selected, lists = [], []
        for column in table.columns:
            values = [row.get(column.name) for row in table.rows]
            casts, texts = typed_texts(table.type_of(column), values)
            cast = reduce("{}::{}".format, casts, """unnest(from_json(?, '["VARCHAR"]'))""")
            selected.append(f"{cast} AS {_quoted(column.name or 'column')}")
            lists.append(to_json_bytes(texts).decode())  # DuckDB reads JSON faster than a list
        self._connection.execute(f"CREATE TABLE held._{key} AS SELECT {', '.join(selected)}", lists)
        self._held.add(key)

    def query(self, sql: str, keys: dict[str, int]) -> JsonObject:
        """Return a query's columns and rows. Raises CallboardError with the reason if it fails."""
        sql = encodable(sql)
        try:
            kinds = [statement.type for statement in self._connection.extract_statements(sql)]
            if kinds != [_SELECT] and not (kinds == [_MULTI] and _PIVOTING.match(sql)):
                raise CallboardError("give one query, such as SELECT or PIVOT.")
            return self._run(sql, keys)
        except duckdb.OutOfMemoryException:
            raise CallboardError("it needs more memory than the limit allows.") from None
        except duckdb.PermissionException:
            raise CallboardError("it can read the session's tables, and no file or URL.") from None
        except duckdb.Error as error:
            raise CallboardError(_reason(str(error))) from None

    def _run(self, sql: str, keys: dict[str, int]) -> JsonObject:
        """Run a query with exact means and quotients or, if that fails, as it was written."""
        exact = with_exact_averages(sql, partial(self._is_valid, keys))
        attempts = [SHORT_DIVISION + ROUND, *LONG_DIVISIONS] if "/" in sql else []
        for macros in attempts + [""] * (exact != sql):
            try:
                with self._naming(keys) as connection:
                    headings = connection.sql(sql).columns
                    connection.execute(macros)
                    return _result(connection.sql(exact), headings)
            except duckdb.OutOfMemoryException:
                raise
            except duckdb.Error:
                continue
        with self._naming(keys) as connection:
            relation = connection.sql(sql)
            return _result(relation, relation.columns)

    def _is_valid(self, keys: dict[str, int], sql: str) -> bool:
        try:
            with self._naming(keys) as connection:
                connection.sql(sql)  # this finds the types, and computes no row
        except duckdb.Error:
            return False
        return True

    @contextmanager
    def _naming(self, keys: dict[str, int]) -> Iterator[duckdb.DuckDBPyConnection]:
        """Name the tables in a transaction that is rolled back, so that a query changes nothing."""
        self._connection.begin()
        try:
            for name, key in keys.items():
                self._connection.execute(f"CREATE VIEW {_quoted(name)} AS FROM held._{key}")
            yield self._connection
        finally:
            self._connection.rollback()


def _reason(message: str) -> str:
    """Return DuckDB's message, without advice that cannot be followed here."""
    if missing := _NO_TABLE.match(message):
        return f"no table is named {missing[1]}. Type /sql to list this session's tables."
    if extension := _IN_EXTENSION.search(message):
        return f"it needs DuckDB's {extension[1]} extension, and none can be loaded."
    if _LONG_NUMBERS.search(message):
        return "a column's numbers are too long for SQL. Cast it, as in price::DOUBLE."
    return _ADVICE.sub("", message)


def _quoted(name: str) -> str:
    return '"' + encodable(name).replace('"', '""').replace("\0", " ") + '"'


def _result(relation: duckdb.DuckDBPyRelation, headings: list[str]) -> JsonObject:
    """Return the columns and rows as JSON. Values leave DuckDB as text, which loses no digit."""
    names: dict[str, None] = {}
    for name in headings:
        while name in names:
            name += "_"
        names[name] = None
    types, readers = zip(*(_reading(str(type)) for type in relation.types), strict=True)
    casts = (
        f"to_json(#{place})::VARCHAR" if type == "JSON" else f"#{place}::VARCHAR"
        for place, type in enumerate(types, 1)
    )
    most = min(MAX_ROWS, MAX_CELLS // len(names))
    fetched = relation.limit(most + 1).project(", ".join(casts)).fetchall()
    size = sum(len(text) for texts in fetched for text in texts if text)
    if len(fetched) > most or size > MAX_CHARACTERS:
        limit = f"{most:,} rows" if len(fetched) > most else f"{MAX_CHARACTERS:,} characters"
        raise CallboardError(f"its result has more than {limit}. Group it, or add a LIMIT.")
    rows = [
        {
            name: None if text is None else read(text)
            for name, read, text in zip(names, readers, texts, strict=True)
        }
        for texts in fetched
    ]
    columns = [{"name": name, "type": type} for name, type in zip(names, types, strict=True)]
    for column in columns:
        if column["type"] == "FLOAT" and any(_is_long(row[column["name"]]) for row in rows):
            column["display_name"] = f"{column['name']} (rounded)"
    return {"columns": columns, "rows": rows}


def _is_long(value: Json) -> bool:
    return isinstance(value, int | float) and abs(value) >= LONG


def _reading(type: str) -> tuple[str, Callable[[str], Json]]:
    """Return a DuckDB type's name in a table's schema, and the reader of its text."""
    if type.endswith("]") or type.startswith(("STRUCT", "MAP", "UNION", "TUPLE")):
        return "JSON", lambda text: json.loads(text, parse_float=parse_fraction, parse_constant=str)
    if _INTEGER.fullmatch(type):
        return "INTEGER", int
    if type.startswith("DECIMAL"):
        return "NUMERIC", _number
    if type in ("DOUBLE", "FLOAT"):
        return "FLOAT", _number
    if type == "BOOLEAN":
        return type, "true".__eq__
    if type == "DATE" or type.startswith("TIMESTAMP"):
        return type, str
    return "STRING", str


def _number(text: str) -> Json:
    whole, _, fraction = text.partition(".")
    if whole.removeprefix("-").isdecimal() and not fraction.strip("0"):
        return int(whole)
    return _NOT_FINITE.get(text) or parse_fraction(text if "e" in text else text.rstrip("0"))


if __name__ == "__main__":
    database = Database(int(sys.argv[2]) // 2)
    serve({"held": database.held, "load": database.load, "query": database.query})
