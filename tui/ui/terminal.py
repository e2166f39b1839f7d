"""Makes alt with a digit arrive as a key, not as a character."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import SimpleNamespace

from textual._ansi_sequences import ANSI_SEQUENCES_KEYS

_SAVE_AND_SET, _RESTORE = "\x1b[?1036s\x1b[?1036h", "\x1b[?1036r"  # xterm's metaSendsEscape


@contextmanager
def alt_keys() -> Iterator[None]:
    for digit in "123456789":  # or Textual reads alt+1 as the "¡" that a Mac would type
        key = SimpleNamespace(value=f"alt+{digit}")
        ANSI_SEQUENCES_KEYS[f"\x1b{digit}"] = (key,)  # type: ignore[index]
    _tell_xterm(_SAVE_AND_SET)
    try:
        yield
    finally:
        _tell_xterm(_RESTORE)


def _tell_xterm(sequence: str) -> None:
    if "XTERM_VERSION" in os.environ:
        with suppress(OSError):  # the terminal may have been closed
            print(sequence, end="", file=sys.stderr, flush=True)
