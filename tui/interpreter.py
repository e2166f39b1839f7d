"""Spares a run the work that Python and the libraries would do for nothing."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

# Each library goes on without these if it cannot import them.
_NEVER_USED = (
    "httpx._main",  # httpx's own command line, with Rich and Pygments
    "linkify_it",  # markdown-it's finder of links
)


def tune() -> None:
    gc.set_threshold(500_000, 20, 100)  # a launch makes many objects, and no garbage
    sys.setswitchinterval(0.001)  # a key waits this long for a busy thread, some twenty times
    # Opening a pane takes several passes, each a frame apart. The desk paces its own painting.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # it would search every package
    sys.modules.update(dict.fromkeys(_NEVER_USED))  # type: ignore[arg-type]


def settle() -> None:
    """For a long run, once its launch is over."""
    gc.freeze()  # modules and styles need never be scanned again
    gc.set_threshold(50_000, 20, 100)  # the default scans a large result again and again


@contextmanager
def exiting_quickly() -> Iterator[None]:
    """Threads are joined and exit handlers run, but no object is freed one by one."""
    statuses: list[int] = []
    atexit.register(_leave, statuses)  # the first to register is the last to run
    try:
        yield
    except SystemExit as ending:
        if isinstance(ending.code, int):
            statuses.append(ending.code)
        raise


def _leave(statuses: list[int]) -> None:
    for status in statuses:
        with suppress(OSError):  # Python will report it
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status)
