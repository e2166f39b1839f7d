"""Stored sessions: writing one, and finding, renaming and deleting them."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path

from models import events as ev
from models.errors import InputError
from models.inputs import begins_turn, words_in
from models.records import Record, latest_start
from models.values import Value, let_threads_run, to_json_bytes
from tui.storage import search_index
from tui.storage.database import Database, StoreError

TITLE_LENGTH = 80
PROMPTS_KEPT = 200
_UNINDEXED_CHARACTERS = 4000
_DECODER = json.JSONDecoder(object_hook=let_threads_run)
_ROWS_AT_ONCE = 1000
_SUMMARY = "SELECT id, title, agent, target, created, updated, turns, draft FROM sessions"


class Summary(Value, frozen=True):
    id: str
    title: str
    agent: str
    target: str
    created: float
    updated: float
    turns: int
    draft: str


class Store:
    def __init__(self, path: Path) -> None:
        self.database = Database(path)

    def begin(self, records: Sequence[Record], events: Sequence[ev.Event]) -> "StoredSession":
        """A new session. It reaches the disk only once something is added to it."""
        return StoredSession(self.database, _new_id(), unwritten=(records, events))

    def find(self, name: str) -> Summary:
        """The session with this id, or the start of one, or the `last` one."""
        if name.lower() == "last":
            found = self.search(limit=1)
        else:
            bounds = _storable(name.lower()), _storable(name.lower()) + "\uffff"
            found = self._summaries("WHERE id BETWEEN ? AND ? LIMIT 2", *bounds)
        if len(found) > 1:
            raise InputError(f"Several sessions begin with {name}. Give more of the id.")
        if not found:
            what = "yet" if name.lower() == "last" else f"named {name}. Try `callboard sessions`"
            raise InputError(f"There is no stored session {what}.")
        return found[0]

    def open(self, id: str) -> "StoredSession":
        with self.database.reading() as db:
            sql = "SELECT number, length, turns FROM sessions WHERE id = ?"
            row = db.execute(sql, (id,)).fetchone()
        if not row:
            raise InputError(f"Session {id} has been deleted.")
        return StoredSession(self.database, id, *row)

    def search(self, query: str = "", limit: int | None = 50) -> list[Summary]:
        if not query.strip() or not self.database.path.exists():
            return self._summaries("ORDER BY updated DESC LIMIT ?", limit or -1)
        with self.database.reading() as db:
            numbers = list(islice(search_index.matches(db, query), limit))
        among = "WHERE number IN (SELECT value FROM json_each(?)) ORDER BY updated DESC"
        return self._summaries(among, json.dumps(numbers))

    def prompts(self) -> list[str]:
        """What the user typed lately, oldest first."""
        if not self.database.path.exists():
            return []
        with self.database.reading() as db:
            rows = db.execute("SELECT text FROM prompts ORDER BY rowid").fetchall()
        return [text for (text,) in rows]

    def rename(self, id: str, title: str) -> None:
        number = self.open(id).number
        with self.database.writing() as db:
            db.execute("UPDATE sessions SET title = ? WHERE id = ?", (_storable(title), id))
            search_index.add(db, number, search_index.TITLE, title)

    def delete(self, id: str) -> None:
        number = self.open(id).number
        with self.database.writing() as db:
            db.execute("DELETE FROM sessions WHERE number = ?", (number,))
            db.execute("DELETE FROM records WHERE session = ?", (number,))
            db.execute("DELETE FROM prompts WHERE session = ?", (number,))
            search_index.remove(db, number)
        with self.database.reading() as db:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _summaries(self, clause: str, *values: object) -> list[Summary]:
        if not self.database.path.exists():
            return []
        with self.database.reading() as db:
            return [Summary(*row) for row in db.execute(f"{_SUMMARY} {clause}", values)]


class StoredSession:
    """The `Archive` of one log."""

    def __init__(
        self,
        database: Database,
        id: str,
        number: int = 0,
        length: int = 0,
        turns: int = 0,
        unwritten: tuple[Sequence[Record], Sequence[ev.Event]] = ((), ()),
    ) -> None:
        self._database = database
        self.id, self.number, self._length, self._turns = id, number, length, turns
        self._unwritten = unwritten
        self._words = ""  # a streamed word may be split between batches
        self._heard = ""
        self._lock = threading.Lock()

    def append(self, records: Sequence[Record], events: Sequence[ev.Event]) -> None:
        with self._lock, self._database.writing() as db:
            records, events = [*self._unwritten[0], *records], [*self._unwritten[1], *events]
            if not records:
                return
            self._claim(db, records)
            self._insert_records(db, records)
            self._length += len(records)
            self._unwritten = (), ()
            self._note_turns(db, events)
            db.execute(
                "UPDATE sessions SET length = ?, turns = ?, updated = ? WHERE number = ?",
                (self._length, self._turns, time.time(), self.number),
            )
            self._index(db, events)

    def read(self, first: int = 0, last: int | None = None) -> list[Record]:
        if not self.number:
            return list(self._unwritten[0][first : None if last is None else last + 1])
        with self._database.reading() as db:
            rows = db.execute(
                "SELECT at, kind, CAST(data AS BLOB) FROM records"
                " WHERE session = ? AND position BETWEEN ? AND ? ORDER BY position",
                (self.number, first, self._length - 1 if last is None else last),
            )
            return [Record(at, kind, _DECODER.decode(data.decode())) for at, kind, data in rows]

    def save_draft(self, draft: str) -> None:
        if draft:
            self.append([], [])
        if self.number:
            with self._database.writing() as db:
                sql = "UPDATE sessions SET draft = ? WHERE number = ?"
                db.execute(sql, (_storable(draft), self.number))

    def _insert_records(self, db: sqlite3.Connection, records: Sequence[Record]) -> None:
        """`executemany` would wait its turn with the other threads again after every row."""
        rows = (
            (self.number, position, record.at, record.kind, to_json_bytes(record.data))
            for position, record in enumerate(records, self._length)
        )
        while some := list(islice(rows, _ROWS_AT_ONCE)):
            places = ", ".join(["(?, ?, ?, ?, ?)"] * len(some))
            db.execute(f"INSERT INTO records VALUES {places}", list(chain(*some)))

    def _claim(self, db: sqlite3.Connection, records: Sequence[Record]) -> None:
        """Make sure that the row is this log's alone."""
        if not self.number:
            start = latest_start(records)
            row = self.id, _storable(start.label), _storable(start.target), time.time()
            self.number = _insert(db, "VALUES (?1, '', ?2, ?3, ?4, ?4)", row)
            return
        found = db.execute(
            "SELECT length FROM sessions WHERE number = ?", (self.number,)
        ).fetchone()
        if not found:
            raise StoreError("This session has been deleted from the store.")
        if found[0] != self._length:
            self._fork(db)

    def _fork(self, db: sqlite3.Connection) -> None:
        """Another Callboard went on with this session, so this one goes on in a copy."""
        original, self.id = self.number, _new_id()
        like = "SELECT ?, title, agent, target, created, updated FROM sessions WHERE number = ?"
        self.number = _insert(db, like, (self.id, original))
        db.execute(
            "INSERT INTO records SELECT ?, position, at, kind, data FROM records"
            " WHERE session = ? AND position < ?",
            (self.number, original, self._length),
        )
        search_index.copy(db, original, self.number, self._length)

    def _note_turns(self, db: sqlite3.Connection, events: Sequence[ev.Event]) -> None:
        for event in (event for event in events if not isinstance(event, ev.Text)):
            inputs = event.inputs if isinstance(event, ev.Sent) else ()
            text = _storable(words_in(inputs))
            heard = ""  # a spoken turn counts once its words are final
            if isinstance(event, ev.Heard):
                self._heard = _storable(event.text)
            elif isinstance(event, ev.Completed | ev.Failed | ev.Stopped):
                heard, self._heard = self._heard, ""
            if heard or begins_turn(inputs):
                self._turns += 1
                db.execute(
                    "UPDATE sessions SET title = ? WHERE number = ? AND title = ''",
                    (" ".join((text or heard).split())[:TITLE_LENGTH], self.number),
                )
            if text:
                added = db.execute("INSERT INTO prompts VALUES (?, ?)", (self.number, text))
                sql = "DELETE FROM prompts WHERE rowid <= ? - ?"
                db.execute(sql, (added.lastrowid, PROMPTS_KEPT))

    def _index(self, db: sqlite3.Connection, events: Sequence[ev.Event]) -> None:
        self._words += "".join(map(search_index.words_of, events))
        streaming = all(isinstance(event, ev.Text | ev.Audio | ev.Heard) for event in events)
        if self._words and (not streaming or len(self._words) > _UNINDEXED_CHARACTERS):
            search_index.add(db, self.number, self._length - 1, self._words)
            ends_reply = isinstance(events[-1], ev.Completed)
            self._words = "" if ends_reply else self._words[-40:].rpartition(" ")[2]


def _insert(db: sqlite3.Connection, source: str, values: Sequence[object]) -> int:
    sql = f"INSERT INTO sessions(id, title, agent, target, created, updated) {source}"
    return db.execute(sql, values).lastrowid or 0


def _new_id() -> str:
    return os.urandom(5).hex()


def _storable(text: str) -> str:
    return text.encode("utf-8", "replace").decode()
