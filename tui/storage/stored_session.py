"""Writes one session to the store, and reads it back."""

import os
import sqlite3
import threading
import time
from collections.abc import Sequence
from itertools import chain

from msgspec.structs import replace

from models import events as ev
from models.inputs import words_in
from models.outbox import Outbox
from models.records import Record, Start, latest_start
from models.values import Value
from tui.conversation.state import Conversation
from tui.storage import outboxes, rows, search_index
from tui.storage.backlog import Backlog
from tui.storage.claims import Claim
from tui.storage.database import Database, StoreError, storable
from tui.storage.search_words import words_of

TITLE_LENGTH = 80
_SLOW_FAILURE_SECONDS = 0.1
_NO_START = Start("ces")  # stands in until a start is read; counting turns needs no service


class _Stored(Value, frozen=True):
    """What the store holds of the session. It is replaced only after a commit."""

    number: int = 0  # of its row, or 0 while it is not stored
    length: int = 0  # in records
    title: str = ""  # as made from the first turn; the user may have given another
    names: tuple[str, str] = ("", "")  # the agent's and its version's
    tail: search_index.Tail = search_index.Tail()
    outbox_rows: outboxes.Rows = outboxes.Rows()


class StoredSession:
    """The `Archive` of one log."""

    def __init__(self, database: Database, id: str) -> None:
        self.id = id
        self._database = database
        self._claim = Claim(database.path, id)
        self._keeps_claim = False  # otherwise it is held only during a write
        self._parent: int | None = None  # its claim covers this session too
        self._visitor = ""  # whose words these are, if they are not the user's
        self._stored, self._backlog = _Stored(), Backlog()
        self._earlier_turns, self._earlier_title = 0, ""
        self._conversation = Conversation(_NO_START)  # counts new turns as the chat does
        self._failure: tuple[StoreError, float] | None = None  # and when to try again
        self._lock = threading.Lock()

    @classmethod
    def begin(
        cls,
        database: Database,
        records: Sequence[Record],
        events: Sequence[ev.Event],
        parent: "StoredSession | None",
    ) -> "StoredSession":
        session = cls(database, os.urandom(5).hex())
        session._keeps_claim = True
        session._visitor = latest_start(records).visitor
        session._parent = (parent._stored.number or None) if parent else None
        session._backlog = Backlog(records, "".join(map(words_of, events)))
        session._follow(events)
        return session

    @classmethod
    def open(cls, database: Database, id: str) -> "StoredSession":
        session = cls(database, id)
        session._load()
        return session

    def claim(self) -> bool:
        """Become the session's only writer, or return False if it has one. Read it afterwards."""
        with self._lock:
            if not self._claim.held and self._claim.take() and self._stored.number:
                self._load()  # its last writer may have gone on
            self._keeps_claim = self._claim.held
            return self._claim.held

    def release(self) -> None:
        with self._lock:
            self._keeps_claim = False
            self._claim.release()

    def append(
        self, records: Sequence[Record], events: Sequence[ev.Event], outbox: Outbox | None = None
    ) -> None:
        """Commit the records and, if one is given, the outbox, in one transaction.

        After a StoreError they are kept, and the next call that succeeds commits them.
        """
        with self._lock:
            backlog = self._backlog
            backlog.add(records, events)
            backlog.outbox = outbox or backlog.outbox
            self._follow(events)
            if self._parent and records and all(r.kind in ("sent", "received") for r in records):
                return  # a run has many such sessions, so each commits only when an exchange ends
            has_input = backlog.outbox and backlog.outbox.holds_input
            if self._stored.number or backlog.used or has_input:
                self._try_commit()

    def read(self, first: int = 0, last: int | None = None) -> list[Record]:
        with self._lock:
            stored, unwritten = self._stored, self._backlog.records
            end = stored.length + len(unwritten) if last is None else last + 1
            records = unwritten[max(first - stored.length, 0) : max(end - stored.length, 0)]
            if first >= stored.length:
                return records
            with self._database.reading() as db:
                last = min(end, stored.length) - 1
                return rows.read_records(db, stored.number, first, last) + records

    def outbox(self) -> Outbox:
        with self._lock:
            if self._backlog.outbox or not self._stored.number:
                return self._backlog.outbox or Outbox()
            with self._database.reading() as db:
                outbox, numbers = outboxes.read(db, self._stored.number)
            self._stored = replace(self._stored, outbox_rows=numbers)
            return outbox

    def _load(self) -> None:
        with self._database.reading() as db:
            number, length, turns, self._earlier_title = rows.find_session(db, self.id)
        self._stored = _Stored(number, length, tail=search_index.Tail(length))
        self._backlog = Backlog()
        self._earlier_turns, self._conversation = turns, Conversation(_NO_START)

    def _follow(self, events: Sequence[ev.Event]) -> None:
        conversation = self._conversation
        for event in events:
            # Once an answer has begun, its further words change neither the count nor the title.
            if not (
                isinstance(event, ev.Text) and conversation.turns and conversation.turn.entries
            ):
                conversation.apply(event, 0, 0)

    def _title(self) -> str:
        """Return the first words that the user typed or said."""
        utterances = (turn.utterance for turn in self._conversation.turns if turn.utterance)
        texts = (words_in(utterance.inputs) or utterance.heard for utterance in utterances)
        first = self._earlier_title or next(filter(None, map(str.strip, texts)), "")
        first = f"{self._visitor}: {first}" if first and self._visitor else first
        return storable(" ".join(first.split(maxsplit=TITLE_LENGTH))[:TITLE_LENGTH])

    def _try_commit(self) -> None:
        began = time.monotonic()
        if self._failure and began < self._failure[1]:
            raise self._failure[0].with_traceback(None)
        if not (self._parent or self._claim.held):  # another writer may have replaced these rows
            self._stored = replace(self._stored, outbox_rows=outboxes.Rows())
        try:
            if not (self._parent or self._claim.take()):
                raise StoreError(f"Session {self.id} is open in another Callboard.")
            with self._database.writing() as db:
                stored, backlog = self._write(db)
            self._stored, self._backlog, self._failure = stored, backlog, None
        except StoreError as error:
            # The chat waits for each attempt, so slow ones may take only a tenth of its time.
            if (spent := time.monotonic() - began) > _SLOW_FAILURE_SECONDS:
                self._failure = error, began + 10 * spent
            raise
        finally:
            if not self._keeps_claim:
                self._claim.release()

    def _write(self, db: sqlite3.Connection) -> tuple[_Stored, Backlog]:
        stored, backlog = self._stored, self._backlog
        if not stored.number:
            stored = _Stored(rows.add_session(db, self.id, latest_start(backlog.records)))
        sql = "SELECT length, provisional FROM sessions WHERE number = ?"
        if not (found := db.execute(sql, (stored.number,)).fetchone()):
            raise StoreError("This session has been deleted from the store.")
        length, provisional = found
        if length != stored.length:
            raise StoreError(f"Session {self.id} has been continued in another Callboard.")
        outbox = backlog.outbox
        if provisional and not backlog.used and outbox and not outbox.holds_input:
            return _Stored(), self._unstore(db)
        if backlog.records:
            stored = self._write_records(db, stored)
        if outbox:
            shown = storable(outbox.draft or words_in(chain(*outbox.queue)))  # in place of a title
            db.execute("UPDATE sessions SET draft = ? WHERE number = ?", (shown, stored.number))
            numbers = outboxes.write(db, stored.number, outbox, stored.outbox_rows)
            stored = replace(stored, outbox_rows=numbers)
        return stored, Backlog()

    def _write_records(self, db: sqlite3.Connection, stored: _Stored) -> _Stored:
        backlog, number, title = self._backlog, stored.number, self._title()
        length = stored.length + len(backlog.records)
        turns = self._earlier_turns + max(len(self._conversation.turns) - 1, 0)
        rows.add_records(db, number, stored.length, backlog.records)
        if not (self._parent or self._visitor):
            rows.add_prompts(db, number, backlog.prompts)
        db.execute(
            # A session that was opened again has no parent, so going on with it makes it its own.
            "UPDATE sessions SET length = ?, turns = ?, updated = ?, parent = ?,"
            " provisional = provisional AND NOT ?,"
            " title = CASE WHEN title IN ('', ?) THEN ? ELSE title END WHERE number = ?",
            (length, turns, time.time(), self._parent, backlog.used, stored.title, title, number),
        )
        start = self._conversation.start
        names = storable(start.label), storable(start.shown_version)
        if start.label and names != stored.names:  # a resumed session may have had no new start
            sql = "UPDATE sessions SET agent = ?, version = ? WHERE number = ?"
            db.execute(sql, (*names, number))
        words = "".join(backlog.words)
        tail = search_index.extend(db, number, stored.tail, words, length, backlog.ends_reply)
        return replace(stored, length=length, title=title, names=names, tail=tail)

    def _unstore(self, db: sqlite3.Connection) -> Backlog:
        """Take the session out of the store, and return what is needed to store it again."""
        number = self._stored.number
        records = rows.read_records(db, number, 0, self._stored.length - 1) + self._backlog.records
        backlog = Backlog(records, search_index.words_in_session(db, number))
        backlog.outbox = self._backlog.outbox
        rows.remove_session(db, number)
        return backlog
