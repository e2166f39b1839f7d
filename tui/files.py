"""The user's folders, and files as people save them."""

import os
import re
from pathlib import Path

import platformdirs

from models.errors import InputError

VERBOSE_LOG = "verbose.log"  # in the data folder


def config_folder() -> Path:
    return _home() or platformdirs.user_config_path("callboard", appauthor=False)


def data_folder() -> Path:
    return _home() or platformdirs.user_data_path("callboard", appauthor=False)


def _home() -> Path | None:
    home = os.environ.get("CALLBOARD_HOME")
    return user_path(home) if home else None


def user_path(typed: str) -> Path:
    """Return the path that was typed, or was dropped on a terminal in quotes."""
    # Path.expanduser() raises for a name such as ~photo.png.
    return Path(os.path.expanduser(typed.strip().strip("'\"")))  # noqa: PTH111


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > limit:
        raise InputError(f"{path} is larger than the limit of {limit >> 20} MB.")
    return data


def read_text(path: Path, limit: int = 16 << 20) -> str:
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def check_free(path: Path, force: bool) -> None:
    """Refuse now a file that may not be written later."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if path.is_dir() or not (path.exists() or (folder.is_dir() and os.access(folder, os.W_OK))):
        raise InputError(f"Cannot write {path}.")
    if path.is_file() and path.stat().st_size and not force:
        raise InputError(f"{path} exists. Add --force to replace it.")


def make_folder_for(file: Path) -> None:
    """Create a file's folder if it is missing, for the user alone. Raises OSError."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)


def write_private(path: Path, data: bytes) -> None:
    """Replace a file whole or not at all, readable by the user alone."""
    import tempfile

    try:
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
            path.write_bytes(data)
            return
        path = path.resolve()
        make_folder_for(path)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, "draft")
            draft.touch(0o600)
            draft.write_bytes(data)
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def file_name(remote_text: str, suffix: str) -> str:
    """Return a file name to suggest, in which no remote text can act as a path."""
    return (re.sub(r"\W+", "_", remote_text).strip("_")[:60] or "callboard") + suffix
