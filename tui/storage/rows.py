"""The SQL that writes, reads and removes one session's rows."""

import json
import sqlite3
import time
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from models.errors import InputError
from models.records import Record, Start
from models.values import let_threads_run, parse_fraction, to_json_bytes
from tui.storage import outboxes, search_index
from tui.storage.database import storable

PROMPTS_KEPT = 200  # for each agent
_DECODER = json.JSONDecoder(parse_float=parse_fraction, object_hook=let_threads_run)
_ROWS_AT_ONCE = 1000
_LARGE_RECORD = 1 << 18  # bytes


def find_session(db: sqlite3.Connection, id: str) -> tuple[int, int, int, str]:
    """Return a session's number, its counts of records and of turns, and its title."""
    sql = "SELECT number, length, turns, title FROM sessions WHERE id = ?"
    for number, length, turns, title in db.execute(sql, (id,)):
        return number, length, turns, title
    raise InputError(f"Session {id} has been deleted.")


def add_session(db: sqlite3.Connection, id: str, start: Start) -> int:
    """Return the number of a new, provisional session."""
    names = start.label, start.target, start.agent_key, start.visitor
    added = db.execute(
        "INSERT INTO sessions(id, agent, target, agent_key, visitor, created, updated, title,"
        " provisional) VALUES (?, ?, ?, ?, ?, ?, 0, '', 1)",
        (id, *map(storable, names), time.time()),
    )
    return added.lastrowid or 0


def remove_session(db: sqlite3.Connection, number: int) -> None:
    """Remove a session, and those whose parent it is."""
    children = db.execute("SELECT number FROM sessions WHERE parent = ?", (number,)).fetchall()
    for (child,) in children:
        remove_session(db, child)
    db.execute("DELETE FROM sessions WHERE number = ?", (number,))
    for table in ("records", "prompts", *outboxes.TABLES):
        db.execute(f"DELETE FROM {table} WHERE session = ?", (number,))
    search_index.remove(db, number)


def add_records(db: sqlite3.Connection, number: int, first: int, records: Sequence[Record]) -> None:
    def small_rows() -> Iterator[tuple[object, ...]]:
        for position, record in enumerate(records, first):
            place, data = (number, position, record.at, record.kind), to_json_bytes(record.data)
            if len(data) < _LARGE_RECORD:
                yield *place, data
            else:
                _add_large_record(db, place, data)

    rows = small_rows()
    at_once = min(_ROWS_AT_ONCE, db.getlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER) // 5)
    # `executemany` would give up the GIL after every row, and then wait to get it back.
    while some := list(islice(rows, at_once)):
        places = ", ".join(["(?, ?, ?, ?, ?)"] * len(some))
        db.execute(f"INSERT INTO records VALUES {places}", list(chain(*some)))


def _add_large_record(db: sqlite3.Connection, place: tuple[object, ...], data: bytes) -> None:
    """Write straight into the row. As a parameter, the data would be copied twice in memory."""
    added = db.execute("INSERT INTO records VALUES (?, ?, ?, ?, zeroblob(?))", (*place, len(data)))
    with db.blobopen("records", "data", added.lastrowid or 0) as blob:
        blob.write(data)


def read_records(db: sqlite3.Connection, number: int, first: int, last: int) -> list[Record]:
    rows = db.execute(
        "SELECT at, kind, CAST(data AS BLOB) FROM records"
        " WHERE session = ? AND position BETWEEN ? AND ? ORDER BY position",
        (number, first, last),
    )
    return [Record(at, kind, _DECODER.decode(data.decode())) for at, kind, data in rows]


def add_prompts(db: sqlite3.Connection, number: int, prompts: Sequence[str]) -> None:
    for text in prompts[-PROMPTS_KEPT:]:
        db.execute("INSERT INTO prompts VALUES (?, ?)", (number, storable(text)))
    if prompts:
        db.execute(
            "DELETE FROM prompts WHERE rowid IN ("
            " SELECT prompts.rowid FROM prompts JOIN sessions ON number = session"
            " WHERE agent_key = (SELECT agent_key FROM sessions WHERE number = ?)"
            " ORDER BY prompts.rowid DESC LIMIT -1 OFFSET ?)",
            (number, PROMPTS_KEPT),
        )
