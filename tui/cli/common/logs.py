"""Where `--verbose` writes."""

import logging
from pathlib import Path

from tui.files import VERBOSE_LOG, data_folder, write_private


def log_to_stderr() -> None:
    _attach(logging.StreamHandler(), logging.DEBUG)


def log_to_file() -> Path:
    """Log to a file, as the screen draws on stderr, and return its path.

    Bodies are logged at DEBUG. They are left out, because the file outlasts the session.
    """
    path = data_folder() / VERBOSE_LOG
    write_private(path, b"")
    _attach(logging.FileHandler(path, encoding="utf-8", errors="backslashreplace"), logging.INFO)
    return path


def _attach(handler: logging.Handler, level: int) -> None:
    # Only Callboard's own logger: those of its libraries print headers and tokens.
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    logger = logging.getLogger("callboard")
    logger.addHandler(handler)
    logger.setLevel(level)
