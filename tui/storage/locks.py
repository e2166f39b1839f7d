"""Locks on files beside the store. The system frees a lock when its process dies."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from tui.files import make_folder_for

if TYPE_CHECKING:
    from filelock import BaseFileLock

LOCK_SECONDS = 10


def lock_store(store: Path) -> AbstractContextManager[object]:
    """Wait for the lock that all users of a store share. Raises OSError."""
    make_folder_for(store)
    return _file_lock(store.with_suffix(".lock")).acquire(LOCK_SECONDS, 0.005)


def try_lock(path: Path) -> "BaseFileLock | None":
    """Return the acquired lock, or None if another holder has it."""
    lock = _file_lock(path)
    try:
        lock.acquire(blocking=False)
    except TimeoutError:
        return None
    return lock


def _file_lock(path: Path) -> "BaseFileLock":
    from filelock import FileLock  # slow to import, and readers seldom need it

    return FileLock(path, mode=0o600, thread_local=False)
