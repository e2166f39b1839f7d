"""The store's SQLite file: its format, its privacy and its failures."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from models.errors import CallboardError
from tui.storage import schema

LOCK_SECONDS = 10


class StoreError(CallboardError):
    pass


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.Lock()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                self._connection = self._connection or self._connect()
                yield self._connection
        except (sqlite3.OperationalError, OSError) as error:
            raise StoreError(f"Cannot use the session store {self.path}: {error}.") from error
        except (sqlite3.DatabaseError, ValueError) as error:
            raise StoreError(
                f"The session store {self.path} is damaged ({error}). Move it away to start anew."
            ) from error

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self.reading() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
                self._connection = None

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self.path.exists():
            self.path.touch(0o600)  # SQLite gives its side files the same mode
        db = sqlite3.connect(
            self.path,
            timeout=LOCK_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            cached_statements=0,  # each would keep a copy of the records that it last wrote
        )
        try:
            self._prepare(db)
        except BaseException:
            db.close()
            raise
        return db

    def _prepare(self, db: sqlite3.Connection) -> None:
        if schema.format_of(db) < schema.FORMAT:
            schema.upgrade(db)
        if schema.format_of(db) > schema.FORMAT:
            raise StoreError(f"The session store {self.path} needs a newer Callboard.")
        _use_write_ahead_log(db)
        db.execute("PRAGMA synchronous = NORMAL")  # a commit outlives the process, and is quick
        db.execute("PRAGMA secure_delete = ON")


def storable(text: str) -> str:
    """Replace lone surrogates, which SQLite refuses in text."""
    return text.encode("utf-8", "replace").decode()


def _use_write_ahead_log(db: sqlite3.Connection) -> None:
    """The switch does not wait for a lock. If another Callboard holds one, it will switch."""
    try:
        db.execute("PRAGMA journal_mode = WAL")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
