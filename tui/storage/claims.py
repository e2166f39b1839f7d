"""Lets one holder at a time write to a stored session."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from tui.storage.database import LOCK_SECONDS, StoreError

if TYPE_CHECKING:
    from filelock import BaseFileLock


class Claim:
    """A lock on a file beside the store. The system frees it when its process dies."""

    def __init__(self, store: Path, session_id: str) -> None:
        self._store = store
        self._path = store.with_name(f"{store.stem}.{session_id}.claim")
        self._lock: BaseFileLock | None = None

    @property
    def held(self) -> bool:
        return self._lock is not None

    def take(self) -> bool:
        """Take the claim, or return False if another holder has it."""
        if not self._lock:
            with self._guarded():
                self._remove_free_files()
                self._lock = _try_lock(self._path)
        return self.held

    def release(self) -> None:
        lock, self._lock = self._lock, None
        if lock:
            lock.release()
            with suppress(StoreError), self._guarded():  # the next claim removes what is left
                self._remove_free_files()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """Keep other processes from locking a file while this one removes it."""
        try:
            self._store.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with _file_lock(self._store.with_suffix(".lock")).acquire(LOCK_SECONDS, 0.005):
                yield
        except OSError as error:
            raise StoreError(f"Cannot use the session store {self._store}: {error}.") from error

    def _remove_free_files(self) -> None:
        for path in self._store.parent.glob(f"{self._store.stem}.*.claim"):
            if lock := _try_lock(path):
                lock.release()
                path.unlink(missing_ok=True)


def _try_lock(path: Path) -> "BaseFileLock | None":
    lock = _file_lock(path)
    try:
        lock.acquire(blocking=False)
    except TimeoutError:
        return None
    return lock


def _file_lock(path: Path) -> "BaseFileLock":
    from filelock import FileLock  # slow to import, and only writers need it

    return FileLock(path, mode=0o600, thread_local=False)
