"""Writes a file's worth of bytes to stdout."""

import sys

from tui.render.lines import clean


def write_out(data: bytes) -> None:
    """Write the bytes as they are, but without control characters if stdout is a terminal."""
    if sys.stdout.isatty():
        data = clean(data.decode("utf-8", "replace")).encode()
    sys.stdout.flush()
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()
