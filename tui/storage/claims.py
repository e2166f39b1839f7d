"""Lets one holder at a time write to a stored session."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tui.storage.database import StoreError
from tui.storage.locks import Lock, lock_store, try_lock


class Claim:
    """A lock on a file that is named after the session, and removed once it is free."""

    def __init__(self, store: Path, session_id: str) -> None:
        self._store = store
        self._path = store.with_name(f"{store.stem}.{session_id}.claim")
        self._lock: Lock | None = None

    @property
    def held(self) -> bool:
        return self._lock is not None

    def take(self) -> bool:
        """Take the claim, or return False if another holder has it."""
        if not self._lock:
            with self._guarded():
                self._remove_free_files()
                self._lock = try_lock(self._path)
        return self.held

    def release(self) -> None:
        lock, self._lock = self._lock, None
        if lock:
            lock.close()
            with suppress(StoreError), self._guarded():  # the next claim removes what is left
                self._remove_free_files()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """Keep other processes from locking a file while this one removes it."""
        try:
            with lock_store(self._store):
                yield
        except (OSError, sqlite3.Error) as error:
            raise StoreError(f"Cannot use the session store {self._store}: {error}.") from error

    def _remove_free_files(self) -> None:
        for path in self._store.parent.glob(f"{self._store.stem}.*.claim"):
            if lock := try_lock(path):
                lock.close()
                path.unlink(missing_ok=True)
