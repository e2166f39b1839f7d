"""Where `--verbose` writes."""

import logging
from pathlib import Path

from tui.files import data_folder, write_private


def log_to_stderr() -> None:
    _attach(logging.StreamHandler())


def log_to_file() -> Path:
    """For the screen, which draws on stderr."""
    path = data_folder() / "verbose.log"
    write_private(path, b"")
    _attach(logging.FileHandler(path, encoding="utf-8", errors="backslashreplace"))
    return path


def _attach(handler: logging.Handler) -> None:
    # Only Callboard's own logger: those of its libraries print headers and tokens.
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    logger = logging.getLogger("callboard")
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG)
