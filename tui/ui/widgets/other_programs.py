"""The user's other programs: clipboard, browser and editor."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from textual.app import App, SuspendNotSupported

from tui.interpreter import user_environment
from tui.render.lines import web_url
from tui.ui.widgets.dialogs import show_toast

LARGEST_THROUGH_TERMINAL = 1 << 20
_KEY_SIGNALS = [signal.SIGINT] if sys.platform == "win32" else [signal.SIGINT, signal.SIGQUIT]
_QUIET: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def copy(app: App[Any], text: str, what: str = "text") -> None:
    """Copy text by OSC 52, which crosses SSH, and by a program, for terminals that ignore that."""
    text = text.encode("utf-8", "replace").decode()
    through_terminal = len(text) <= LARGEST_THROUGH_TERMINAL
    if through_terminal:
        App.copy_to_clipboard(app, text)

    def copy_natively() -> None:
        copied = [_feed(command, text) for command in _clipboard_commands()]
        if any(copied):
            show_toast(app, f"Copied the {what}.")
        elif not through_terminal:
            show_toast(
                app, f"The {what} is too large for the terminal's clipboard. Save it instead.", True
            )
        else:  # the terminal never says whether it took the text
            show_toast(app, f"Sent the {what} to the terminal's clipboard.")

    app.run_worker(copy_natively, thread=True)


def _clipboard_commands() -> list[list[str]]:
    candidates = [
        (os.environ.get("TMUX"), ["tmux", "load-buffer", "-w", "-"]),
        (sys.platform == "darwin", ["pbcopy"]),
        (sys.platform == "win32", ["clip"]),
        (os.environ.get("WAYLAND_DISPLAY"), ["wl-copy"]),
        (os.environ.get("DISPLAY"), ["xclip", "-selection", "clipboard"]),
        (os.environ.get("DISPLAY"), ["xsel", "--clipboard", "--input"]),
    ]
    return [command for applies, command in candidates if applies and shutil.which(command[0])]


def _feed(command: list[str], text: str) -> bool:
    data = text.encode("utf-16" if command == ["clip"] else "utf-8")
    with suppress(OSError, subprocess.TimeoutExpired):
        return subprocess.run(command, input=data, timeout=5, **_QUIET).returncode == 0
    return False


def open_link(app: App[Any], url: str) -> None:
    if web_url(url):
        launch(app, url)


def launch(app: App[Any], location: str) -> None:
    """Open a checked URL, or a file that Callboard wrote, in its usual program."""
    import click

    def run() -> None:
        if click.launch(location) != 0:
            show_toast(app, f"Nothing here can open {location}", problem=True)

    app.run_worker(run, thread=True)


def edit(app: App[Any], text: str, suffix: str) -> str | None:
    """Open the text in the user's editor. Return what it saved, or None if nothing changed."""
    written = text.encode("utf-8", "replace")
    with TemporaryDirectory(prefix="callboard-") as folder:
        path = Path(folder, f"draft{suffix}")
        path.write_bytes(written)
        try:
            with app.suspend():
                problem = _run_editor(path)
        except SuspendNotSupported as error:
            problem = str(error)
        saved = path.read_bytes() if path.is_file() else written
    if saved != written:
        return saved.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    if problem:
        show_toast(app, f"The editor failed: {problem}. Check $EDITOR.", problem=True)
    return None


def editor_command(setting: str, windows: bool) -> list[str]:
    """Split the value of EDITOR into a program and its arguments."""
    if shutil.which(setting):  # a bare path, which may hold spaces
        return [setting]
    words = shlex.shlex(setting, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if windows:
        words.escape = ""  # a backslash separates folders there
    return list(words)


def _run_editor(path: Path) -> str:
    """Run the editor, and return why it failed or "". If it raised, Textual would not resume."""
    windows = sys.platform == "win32"
    editor = (
        os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if windows else "vi")
    )
    usual = _handle_keys(dict.fromkeys(_KEY_SIGNALS, signal.SIG_IGN))  # ctrl+c is for the editor
    heed_keys = partial(_handle_keys, dict.fromkeys(_KEY_SIGNALS, signal.SIG_DFL))
    try:
        command = [*editor_command(editor, windows), str(path)]
        code = subprocess.call(
            command, env=user_environment(), preexec_fn=None if windows else heed_keys
        )
    except (OSError, ValueError) as error:
        return str(error)
    finally:
        _handle_keys(usual)
    cancelled = -code in _KEY_SIGNALS or code - 128 in _KEY_SIGNALS
    return f"it ended with code {code}" if code and not cancelled else ""


def _handle_keys(handlers: dict[int, Any]) -> dict[int, Any]:
    """Set these signal handlers, and return the ones that they replace."""
    return {number: signal.signal(number, handler) for number, handler in handlers.items()}
