"""Makes alt with a digit or a letter arrive as a key, and at once."""

import os
import string
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import SimpleNamespace

from textual._ansi_sequences import ANSI_SEQUENCES_KEYS

_SAVE_AND_SET, _RESTORE = "\x1b[?1036s\x1b[?1036h", "\x1b[?1036r"  # xterm's metaSendsEscape


@contextmanager
def alt_keys() -> Iterator[None]:
    # Textual would read alt+1 as the "¡" that a Mac types. After alt with a letter that it does
    # not know, it would wait 100 ms for the rest of a sequence.
    letters = [one for one in string.ascii_lowercase if f"\x1b{one}" not in ANSI_SEQUENCES_KEYS]
    for character in (*"123456789", *letters):
        key = SimpleNamespace(value=f"alt+{character}")
        ANSI_SEQUENCES_KEYS[f"\x1b{character}"] = (key,)  # type: ignore[index]
    _tell_xterm(_SAVE_AND_SET)
    try:
        yield
    finally:
        _tell_xterm(_RESTORE)


def _tell_xterm(sequence: str) -> None:
    if "XTERM_VERSION" in os.environ:
        with suppress(OSError):  # the terminal may have been closed
            print(sequence, end="", file=sys.stderr, flush=True)
