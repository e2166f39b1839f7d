"""Writes one session to the store, and reads it back."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Sequence
from itertools import chain, islice

from msgspec.structs import replace

from models import events as ev
from models.errors import InputError
from models.inputs import begins_turn, words_in
from models.outbox import Outbox
from models.records import Record, latest_start
from models.values import Value, let_threads_run, parse_fraction, to_json_bytes
from tui.storage import outboxes, search_index
from tui.storage.claims import Claim
from tui.storage.database import Database, StoreError, storable

TITLE_LENGTH = 80
PROMPTS_KEPT = 200  # for each agent
_UNINDEXED_CHARACTERS = 4000
_DECODER = json.JSONDecoder(parse_float=parse_fraction, object_hook=let_threads_run)
_ROWS_AT_ONCE = 1000


class _State(Value, frozen=True):
    """What is known of the session. It is replaced after a commit, so a failure changes nothing."""

    number: int = 0  # of its row, or 0 while it is not stored
    length: int = 0  # how many records are stored
    turns: int = 0
    title: str = ""
    unwritten: Sequence[Record] = ()
    words: str = ""  # not indexed yet
    heard: str = ""
    outbox_rows: outboxes.Rows = outboxes.Rows()


class StoredSession:
    """The `Archive` of one log."""

    def __init__(self, database: Database, id: str, state: _State) -> None:
        self.id = id
        self._database, self._state = database, state
        self._claim = Claim(database.path, id)
        self._outbox = Outbox()  # kept here while the session is not stored
        self._lock = threading.RLock()

    @classmethod
    def begin(
        cls, database: Database, records: Sequence[Record], events: Sequence[ev.Event]
    ) -> "StoredSession":
        return cls(database, os.urandom(5).hex(), _after(_State(), records, events))

    @classmethod
    def open(cls, database: Database, id: str) -> "StoredSession":
        return cls(database, id, _load(database, id))

    def claim(self) -> bool:
        """Become the session's only writer, or return False if it has one. Read it afterwards."""
        with self._lock:
            if self._claim.held:
                return True
            if self._claim.take() and self._state.number:
                self._state = _load(self._database, self.id)  # its last writer may have gone on
            return self._claim.held

    def release(self) -> None:
        with self._lock:
            self._claim.release()

    def append(
        self, records: Sequence[Record], events: Sequence[ev.Event], outbox: Outbox | None = None
    ) -> None:
        """Commit the records and, if one is given, the outbox, in one transaction."""
        with self._lock:
            state = _after(self._state, records, events)
            used = any(record.kind != "start" for record in records)
            if not state.number:
                outbox = outbox or self._outbox
                if not (used or outbox.holds_input):
                    self._state, self._outbox = state, outbox
                    return
            for_this_write = bool(state.number) and not self._claim.held
            if not self._claim.take():
                raise StoreError(f"Session {self.id} is open in another Callboard.")
            try:
                with self._database.writing() as db:
                    state = _write(db, self.id, state, used, outbox)
                    _add_prompts(db, state.number, events)
            finally:
                if for_this_write:
                    self._claim.release()
            self._state, self._outbox = state, outbox or self._outbox

    def read(self, first: int = 0, last: int | None = None) -> list[Record]:
        with self._lock:
            state = self._state
            if not state.number:
                return list(state.unwritten[first : None if last is None else last + 1])
            with self._database.reading() as db:
                return _read(db, state.number, first, state.length - 1 if last is None else last)

    def outbox(self) -> Outbox:
        with self._lock:
            if self._state.number:
                with self._database.reading() as db:
                    self._outbox, rows = outboxes.read(db, self._state.number)
                self._state = replace(self._state, outbox_rows=rows)
            return self._outbox

    def save_draft(self, draft: str) -> None:
        self.append([], [], replace(self.outbox(), draft=draft))


def remove(db: sqlite3.Connection, number: int) -> None:
    """Delete a session's rows from every table."""
    db.execute("DELETE FROM sessions WHERE number = ?", (number,))
    for table in ("records", "prompts", *outboxes.TABLES):
        db.execute(f"DELETE FROM {table} WHERE session = ?", (number,))
    search_index.remove(db, number)


def _load(database: Database, id: str) -> _State:
    with database.reading() as db:
        sql = "SELECT number, length, turns, title FROM sessions WHERE id = ?"
        row = db.execute(sql, (id,)).fetchone()
    if not row:
        raise InputError(f"Session {id} has been deleted.")
    return _State(*row)


def _after(state: _State, records: Sequence[Record], events: Sequence[ev.Event]) -> _State:
    """Return the state with these records still to be written."""
    turns, title, pending = state.turns, state.title, state.heard
    for event in (event for event in events if not isinstance(event, ev.Text)):
        inputs = event.inputs if isinstance(event, ev.Sent) else ()
        heard = ""
        if isinstance(event, ev.Heard):
            pending = event.text
        elif isinstance(event, ev.Completed | ev.Failed | ev.Stopped):
            heard, pending = pending, ""
        if heard or begins_turn(inputs):
            turns += 1
            title = title or " ".join((words_in(inputs) or heard).split())[:TITLE_LENGTH]
    words = state.words + "".join(map(search_index.words_of, events))
    unwritten = [*state.unwritten, *records]
    return replace(state, turns=turns, title=title, heard=pending, words=words, unwritten=unwritten)


def _write(
    db: sqlite3.Connection, id: str, state: _State, used: bool, outbox: Outbox | None
) -> _State:
    if not state.number:
        state = replace(state, number=_insert_session(db, id, state.unwritten))
    sql = "SELECT length, provisional FROM sessions WHERE number = ?"
    if not (found := db.execute(sql, (state.number,)).fetchone()):
        raise StoreError("This session has been deleted from the store.")
    length, provisional = found
    if length != state.length:
        raise StoreError(f"Session {id} has been continued in another Callboard.")
    if provisional and not used and outbox and not outbox.holds_input:
        return _withdraw(db, state)
    if state.unwritten:
        state = _write_records(db, state, used)
    if outbox:
        shown = outbox.draft or words_in(chain(*outbox.queue))  # for lists, where it has no title
        db.execute(
            "UPDATE sessions SET draft = ? WHERE number = ?", (storable(shown), state.number)
        )
        rows = outboxes.write(db, state.number, outbox, state.outbox_rows)
        state = replace(state, outbox_rows=rows)
    return state


def _insert_session(db: sqlite3.Connection, id: str, records: Sequence[Record]) -> int:
    start = latest_start(records)
    added = db.execute(
        "INSERT INTO sessions(id, agent, target, agent_key, created, updated, title, provisional)"
        " VALUES (?, ?, ?, ?, ?, 0, '', 1)",
        (id, *map(storable, (start.label, start.target, start.agent_key)), time.time()),
    )
    return added.lastrowid or 0


def _withdraw(db: sqlite3.Connection, state: _State) -> _State:
    """Take a session out of the store, and keep in memory what is needed to store it again."""
    records = [*_read(db, state.number, 0, state.length - 1), *state.unwritten]
    words = search_index.words_in_session(db, state.number)
    remove(db, state.number)
    return _State(turns=state.turns, title=state.title, unwritten=records, words=words)


def _write_records(db: sqlite3.Connection, state: _State, used: bool) -> _State:
    rows = (
        (state.number, position, record.at, record.kind, to_json_bytes(record.data))
        for position, record in enumerate(state.unwritten, state.length)
    )
    # `executemany` would give up the GIL after every row, and then wait to get it back.
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        places = ", ".join(["(?, ?, ?, ?, ?)"] * len(some))
        db.execute(f"INSERT INTO records VALUES {places}", list(chain(*some)))
    length, words = state.length + len(state.unwritten), state.words
    db.execute(
        "UPDATE sessions SET length = ?, turns = ?, updated = ?, provisional = provisional AND ?,"
        " title = coalesce(nullif(title, ''), ?) WHERE number = ?",
        (length, state.turns, time.time(), not used, storable(state.title), state.number),
    )
    streaming = state.unwritten[-1].kind == "received"
    if words and (not streaming or len(words) > _UNINDEXED_CHARACTERS):
        search_index.add(db, state.number, length - 1, words)
        words = words[-40:].rpartition(" ")[2] if streaming else ""
    return replace(state, length=length, unwritten=(), words=words)


def _read(db: sqlite3.Connection, number: int, first: int, last: int) -> list[Record]:
    rows = db.execute(
        "SELECT at, kind, CAST(data AS BLOB) FROM records"
        " WHERE session = ? AND position BETWEEN ? AND ? ORDER BY position",
        (number, first, last),
    )
    return [Record(at, kind, _DECODER.decode(data.decode())) for at, kind, data in rows]


def _add_prompts(db: sqlite3.Connection, number: int, events: Sequence[ev.Event]) -> None:
    for event in events:
        if isinstance(event, ev.Sent) and (text := words_in(event.inputs)):
            db.execute("INSERT INTO prompts VALUES (?, ?)", (number, storable(text)))
            db.execute(
                "DELETE FROM prompts WHERE rowid IN ("
                " SELECT prompts.rowid FROM prompts JOIN sessions ON number = session"
                " WHERE agent_key = (SELECT agent_key FROM sessions WHERE number = ?)"
                " ORDER BY prompts.rowid DESC LIMIT -1 OFFSET ?)",
                (number, PROMPTS_KEPT),
            )
