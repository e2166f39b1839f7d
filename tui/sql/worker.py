"""The jobs of the SQL engine's child process: DuckDB with no file, extension or network."""

import json
import pickle
import re
import sys
from collections.abc import Callable
from functools import reduce

import duckdb

from models.column_types import ColumnType
from models.errors import CallboardError
from models.values import Json, JsonObject, parse_fraction
from tui.job_process import serve
from tui.sql.columns import encodable, typed_texts

MAX_ROWS = 100_000
MAX_CELLS = 1_000_000
MAX_CHARACTERS = 30_000_000
_SELECT, _MULTI = duckdb.StatementType.SELECT, duckdb.StatementType.MULTI
# Whatever holds a PIVOT counts as several statements, be it a query or a CREATE.
_PIVOTING = re.compile(r"(?:[\s(]|--.*+|/\*[\s\S]*?\*/)*+(pivot|select|from|with)", re.IGNORECASE)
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

    def load(self, key: int, columns: list[tuple[str, ColumnType, bytes]]) -> None:
        selected, lists = [], []
        for name, type, values in columns:
            casts, texts = typed_texts(type, pickle.loads(values))
            cast = reduce("{}::{}".format, casts, "unnest(?::VARCHAR[])")
            selected.append(f"{cast} AS {_quoted(name or 'column')}")
            lists.append(texts)
        self._connection.execute(f"CREATE TABLE held._{key} AS SELECT {', '.join(selected)}", lists)
        self._held.add(key)

    def query(self, sql: str, keys: dict[str, int]) -> JsonObject:
        """Run a query in a transaction that is rolled back, so that it changes nothing."""
        connection = self._connection
        connection.begin()
        try:
            statements = connection.extract_statements(encodable(sql))
            kinds = [statement.type for statement in statements]
            if kinds != [_SELECT] and not (kinds == [_MULTI] and _PIVOTING.match(sql)):
                raise CallboardError("give one query, such as SELECT or PIVOT.")
            for name, key in keys.items():
                connection.execute(f"CREATE VIEW {_quoted(name)} AS FROM held._{key}")
            return _result(connection.sql(encodable(sql)))
        except duckdb.OutOfMemoryException:
            raise CallboardError("it needs more memory than the limit allows.") from None
        except duckdb.PermissionException:
            raise CallboardError("it can read the session's tables, and no file.") from None
        except duckdb.Error as error:
            raise CallboardError(str(error).partition("\n\nLINE ")[0]) from None
        finally:
            connection.rollback()


def _quoted(name: str) -> str:
    return '"' + encodable(name).replace('"', '""').replace("\0", " ") + '"'


def _result(relation: duckdb.DuckDBPyRelation) -> JsonObject:
    """Return the columns and rows as JSON. Values leave DuckDB as text, which loses no digit."""
    names: dict[str, None] = {}
    for name in relation.columns:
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
    return {"columns": columns, "rows": rows}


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
    return _NOT_FINITE.get(text) or parse_fraction(text)


if __name__ == "__main__":
    database = Database(int(sys.argv[2]) // 2)
    serve({"held": database.held, "load": database.load, "query": database.query})
