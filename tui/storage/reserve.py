"""Holds the room that the store's write-ahead log needs to be merged into its file.

SQLite commits to the log and merges it later. If the disk filled in between, the log could be
neither merged nor added to, and then not even a deletion could be written.
"""

import math
import os
import sqlite3
from contextlib import suppress
from pathlib import Path

_STEP = 128 << 10  # so that most commits leave the file as it is


class Reserve:
    def __init__(self, store: Path) -> None:
        self._store, self._path = store, store.with_suffix(".reserve")
        self._page_size = 0

    def hold(self, db: sqlite3.Connection) -> None:
        """Hold room for all that is unmerged, the open transaction included. Raises OSError."""
        self._page_size = self._page_size or db.execute("PRAGMA page_size").fetchone()[0]
        size = self._page_size * db.execute("PRAGMA page_count").fetchone()[0]
        needed = math.ceil(max(size - self._store.stat().st_size, 0) / _STEP) * _STEP
        if (held := self._size()) > needed:
            os.truncate(self._path, needed)
        elif held < needed:
            self._path.touch(0o600)
            with self._path.open("ab") as file:
                file.write(bytes(needed - held))

    def release(self) -> None:
        """Give the room back, just before a merge."""
        with suppress(OSError):
            self._path.unlink()

    def _size(self) -> int:
        try:
            return self._path.stat().st_size
        except FileNotFoundError:
            return 0
