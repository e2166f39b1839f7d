"""Locks on empty files beside the store. The system frees a lock when its process dies.

A lock is an open SQLite transaction that writes nothing, so it works wherever the store does.
"""

import sqlite3
from contextlib import AbstractContextManager, ExitStack, closing, suppress
from pathlib import Path
from typing import TypeAlias

from tui.files import make_folder_for

LOCK_SECONDS = 10

Lock: TypeAlias = sqlite3.Connection
"""Held until it is closed."""


def lock_store(store: Path) -> AbstractContextManager[object]:
    """Wait for the lock that all users of a store share. Raises OSError or sqlite3.Error."""
    make_folder_for(store)
    return closing(_lock(store.with_suffix(".lock"), LOCK_SECONDS))


def try_lock(path: Path) -> Lock | None:
    """Return the lock, or None if another holder has it. Raises sqlite3.Error."""
    try:
        return _lock(path, 0)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return None


def _lock(path: Path, wait_seconds: float) -> Lock:
    # Only SQLite may open the file, since closing it frees all of this process's locks on it.
    lock = sqlite3.connect(
        path, timeout=wait_seconds, isolation_level=None, check_same_thread=False
    )
    with ExitStack() as on_failure:
        on_failure.callback(lock.close)
        with suppress(OSError):  # some file systems have no modes
            path.chmod(0o600)
        lock.execute("PRAGMA journal_mode = MEMORY")  # a full disk has no room for a journal
        lock.execute("BEGIN IMMEDIATE")
        on_failure.pop_all()
    return lock
