"""Tunes Python and the libraries, so that they skip work that Callboard does not need."""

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


_LIBRARY_SETTINGS = {
    "TEXTUAL_FPS": "240",  # opening a pane takes several passes, each a frame apart
    "PYDANTIC_DISABLE_PLUGINS": "__all__",  # it would search every installed package
}
_SET_BY_CALLBOARD = _LIBRARY_SETTINGS.keys() - os.environ.keys()

BUSY_LOOP_SECONDS = 0.008  # how long a loop that never suspends may keep the keys waiting


def user_environment() -> dict[str, str]:
    """Return the environment for one of the user's programs, without what `tune` added to it."""
    return {name: value for name, value in os.environ.items() if name not in _SET_BY_CALLBOARD}


def tune() -> None:
    gc.set_threshold(500_000, 20, 100)  # a launch makes many objects, and no garbage
    sys.setswitchinterval(0.001)  # a key waits for a busy thread about twenty times
    os.environ.update({name: _LIBRARY_SETTINGS[name] for name in _SET_BY_CALLBOARD})
    sys.modules.update(dict.fromkeys(_NEVER_USED))  # type: ignore[arg-type]


def settle() -> None:
    """Set the garbage collector up for a long run. Call it once the launch is over."""
    gc.freeze()  # modules and styles need never be scanned again
    gc.set_threshold(50_000, 20, 100)  # the default scans a large result again and again


@contextmanager
def exiting_quickly() -> Iterator[None]:
    """Skip the freeing of objects at exit. Threads are still joined, and exit handlers run."""
    statuses: list[int] = []
    atexit.register(_exit_now, statuses)  # the first to register is the last to run
    try:
        yield
    except SystemExit as ending:
        if isinstance(ending.code, int):
            statuses.append(ending.code)
        raise


def _exit_now(statuses: list[int]) -> None:
    for status in statuses:
        with suppress(OSError):  # Python will report it
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status)
