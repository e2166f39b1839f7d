"""Finds an entry's tables: a query's result, or the lists of records in its JSON."""

from collections import deque
from itertools import chain

from models.entries import Entry, ToolExchange
from models.events import Payload, Result, ServerTool
from models.tables import Column, Table
from models.values import Json

# Past these limits a value is still shown as JSON, but is searched no further for tables.
MAX_TABLES = 50
MAX_COLUMNS = 1_000
MAX_CONTAINERS = 10_000


def tables_of(entry: Entry) -> list[Table]:
    match entry:
        case Result():
            return [entry.table]
        case Payload():
            return tables_in(entry.value, entry.label)
        case ServerTool():
            return tables_in(entry.response, entry.name)
        case ToolExchange() if entry.answer:
            return tables_in(entry.answer.response, entry.call.name)
    return []


def tables_in(value: Json, name: str) -> list[Table]:
    """Return a table for each outermost list of objects, named by its path. No row is copied."""
    tables: list[Table] = []
    waiting = deque([(name, value)])
    for _ in range(MAX_CONTAINERS):
        if not waiting or len(tables) == MAX_TABLES:
            break
        path, node = waiting.popleft()
        if isinstance(node, dict):
            waiting += ((f"{path}.{key}", item) for key, item in node.items() if _nests(item))
        elif isinstance(node, list):
            if columns := _columns(node):
                tables.append(Table(columns, node, path.removeprefix(".")))
            else:
                waiting += ((f"{path}[{i}]", item) for i, item in enumerate(node) if _nests(item))
    return tables


def _nests(value: Json) -> bool:
    return isinstance(value, dict | list)


def _columns(items: list[Json]) -> tuple[Column, ...]:
    if set(map(type, items)) != {dict}:
        return ()
    names = dict.fromkeys(chain.from_iterable(items))
    return tuple(map(Column, names)) if len(names) <= MAX_COLUMNS else ()
