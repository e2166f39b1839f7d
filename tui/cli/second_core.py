"""Has a forked process translate a short log.

A short `ask` is nearly all imports, which threads cannot share out. This way pydantic loads on one
core while the rest loads on another.
"""

import atexit
import os
import pickle
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import NoReturn

from models.events import Event
from models.records import Record, latest_start
from models.values import to_json_bytes
from tui.services.translate import dialect_for, translator
from tui.session.ports import Translate

# Past either, passing records to and fro would cost more than importing pydantic here.
MAX_RECORDS = 500
MAX_BYTES = 1 << 20


@contextmanager
def translating_on_second_core() -> Iterator[Callable[[], Translate]]:
    """Stands in for `translator`. Enter it before any thread starts."""
    with ExitStack() as stack:
        unused = []
        if _is_safe_and_quicker():
            with suppress(OSError):  # no process can be had
                unused.append(_Borrowed(stack.enter_context(_child())))
        yield lambda: unused.pop() if unused else translator()


@contextmanager
def _child() -> Iterator[socket.socket]:
    ours, theirs = socket.socketpair()
    # A signal that met Python's own fork hooks would be swallowed, and leave their locks held.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
    try:
        if not (child := os.fork()):
            ours.close()
            _serve(theirs)
    finally:
        theirs.close()
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    try:
        yield ours
    finally:
        ours.close()
        atexit.register(_bury, child)
        with suppress(ProcessLookupError):
            os.kill(child, signal.SIGKILL)  # it may still be importing


def _bury(child: int) -> None:
    with suppress(ChildProcessError):  # whoever started Callboard may have had SIGCHLD ignored
        os.waitpid(child, 0)


def _is_safe_and_quicker() -> bool:
    """macOS's own libraries do not survive a fork, and no thread's lock does."""
    if sys.platform != "linux":
        return False
    return threading.active_count() == 1 and len(os.sched_getaffinity(0)) > 1


class _Borrowed:
    """The child's translator, until the log grows long or the child has gone."""

    def __init__(self, child: socket.socket) -> None:
        self._child = child
        self._replies = child.makefile("rb")
        self._records: list[Record] = []
        self._bytes = 0
        self._own: Translate | None = None

    def __call__(self, record: Record) -> list[Event]:
        if not self._own:
            if (events := self._ask_child(record)) is not None:
                self._records.append(record)
                return events
            self._own = translator()
            for earlier in self._records:
                self._own(earlier)
        return self._own(record)

    def _ask_child(self, record: Record) -> list[Event] | None:
        self._bytes += len(to_json_bytes(record.data))
        if self._bytes <= MAX_BYTES and len(self._records) < MAX_RECORDS:
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                self._child.sendall(pickle.dumps(record))
                # The start needs no pydantic, so it does not wait for the child.
                return pickle.load(self._replies) if self._records else translator()(record)
        return None


def _serve(parent: socket.socket) -> NoReturn:
    try:
        from models.wire.base import build_readers

        translate, requests = translator(), parent.makefile("rb")
        translate(start := pickle.load(requests))
        dialect_for(latest_start([start]))
        build_readers()
        while True:
            parent.sendall(pickle.dumps(translate(pickle.load(requests))))
    finally:
        os._exit(0)
