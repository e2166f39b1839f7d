"""Tells the user that slow work on tables goes on."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer
from typing import Any

from textual.app import App

from tui.ui.widgets.dialogs import show_toast

_PATIENCE = 1  # seconds


@contextmanager
def saying_if_slow(app: App[Any], text: str) -> Iterator[None]:
    """Show a toast if the block takes long. It may run in a thread."""
    reminder = Timer(_PATIENCE, show_toast, (app, text))
    reminder.start()
    try:
        yield
    finally:
        reminder.cancel()
