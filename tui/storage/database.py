"""Opens the store's SQLite file, and puts its failures into words."""

import errno
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from models.errors import CallboardError
from tui.files import make_folder_for
from tui.storage import schema
from tui.storage.locks import LOCK_SECONDS, lock_store
from tui.storage.reserve import Reserve


class StoreError(CallboardError):
    pass


class DiskFullError(StoreError):
    pass


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None
        self._reserve = Reserve(path)
        self._lock = threading.Lock()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._explained(), self._lock:
            try:
                self._connection = self._connection or self._connect(alone=False)
            except sqlite3.OperationalError:
                # Sharing a write-ahead log takes a memory-mapped file. A network folder may not
                # allow one, and a full disk has no room for it. Processes then take turns.
                with self._connected_alone() as db:
                    yield db
            else:
                yield self._connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        try:
            with self.reading() as db, db:
                db.execute("BEGIN IMMEDIATE")
                yield db
                self._reserve.hold(db)
        except DiskFullError:
            with suppress(StoreError):
                self.empty_log()  # which may make room for the next attempt
            raise

    def empty_log(self) -> None:
        """Merge the write-ahead log into the store's file, and free its room."""
        self._reserve.release()
        with self.reading() as db:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def writing_in_place(self) -> Iterator[sqlite3.Connection]:
        """Write with the journal in memory, for a deletion when the disk has no room for one."""
        self.close()
        with self._explained(), self._lock, self._connected_alone() as db, db:
            db.execute("PRAGMA journal_mode = MEMORY")
            db.execute("PRAGMA cache_spill = OFF")  # the file stays whole until the commit
            db.execute("BEGIN IMMEDIATE")
            yield db

    def check(self) -> None:
        """Raise StoreError unless the store can be written. Where there is none, none is left."""
        import tempfile

        with self._explained(), ExitStack() as stack:
            database = self
            if not self.path.exists():
                make_folder_for(self.path)
                folder = stack.enter_context(tempfile.TemporaryDirectory(dir=self.path.parent))
                database = stack.enter_context(closing(Database(Path(folder, self.path.name))))
            with database.writing() as db:
                db.execute(f"PRAGMA user_version = {schema.FORMAT}")

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._reserve.release()  # closing merges the log
                self._connection.close()
                self._connection = None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:
            if _is_disk_full(error):
                raise DiskFullError(f"The disk that holds {self.path} is full.") from error
            raise StoreError(f"Cannot use the session store {self.path}: {error}.") from error
        except (sqlite3.DatabaseError, ValueError) as error:
            raise StoreError(
                f"The session store {self.path} is damaged ({error}). Move it away to start anew."
            ) from error

    @contextmanager
    def _connected_alone(self) -> Iterator[sqlite3.Connection]:
        with lock_store(self.path), closing(self._connect(alone=True)) as db:
            try:
                yield db
            finally:
                self._reserve.release()

    def _connect(self, alone: bool) -> sqlite3.Connection:
        make_folder_for(self.path)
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
            if alone:
                db.execute("PRAGMA locking_mode = EXCLUSIVE")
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
        with suppress(sqlite3.OperationalError):  # the log only adds speed, so it can wait
            db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = NORMAL")  # a commit outlives the process, and is quick
        db.execute("PRAGMA secure_delete = ON")
        db.execute("SELECT 1 FROM sessions LIMIT 1")  # a read maps a new log, which can fail


def storable(text: str) -> str:
    """Replace lone surrogates, which SQLite refuses in text."""
    return text.encode("utf-8", "replace").decode()


def _is_disk_full(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
