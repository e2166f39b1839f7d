"""Keeps what the user has typed and not sent, so that no ending loses it."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from textual.timer import Timer

from models.errors import CallboardError
from tui.ui.main.host import Opened
from tui.ui.widgets.prompt import Prompt

if TYPE_CHECKING:
    from tui.conversation.log import Log

PAUSE_SECONDS = 0.4


class Drafts:
    def __init__(self, prompt: Prompt) -> None:
        self.log: Log | None = None  # of the session on the screen
        self._prompt = prompt
        self._timer: Timer | None = None

    @property
    def text(self) -> str:
        texts = (*self._prompt.on_their_way, self._prompt.text)
        return "\n".join(text for text in texts if text.strip() and not is_command(text))

    def take_up(self, opened: Opened) -> None:
        self.log = opened.session.log
        if opened.draft not in self._prompt.text:
            self._prompt.restore(opened.draft)

    @contextmanager
    def sending(self, text: str) -> Iterator[None]:
        """A message that has left the prompt may still wait for the session, or at a dialog."""
        try:
            yield
        except CallboardError:  # it is back in the prompt; after a crash it is only here
            self._arrive(text)
            raise
        self._arrive(text)

    def keep(self, text: str) -> None:
        """Add to the draft without an edit, which a prompt refuses once the screen has gone."""
        self._prompt.on_their_way.insert(0, text)

    def save_soon(self) -> None:
        if not self._timer:
            self._timer = self._prompt.set_timer(PAUSE_SECONDS, self._save_in_background)

    async def save(self) -> None:
        if (log := self.log) is not None and log.archive and not log.store_error:
            try:
                await asyncio.to_thread(log.archive.save_draft, self.text)
            except CallboardError as error:
                log.store_error = str(error)
                log.tell()

    def _arrive(self, text: str) -> None:
        self._prompt.on_their_way.remove(text)
        self.save_soon()

    def _save_in_background(self) -> None:
        self._timer = None
        self._prompt.run_worker(self.save())


def is_command(text: str) -> bool:
    return text.startswith("/") and not text.startswith("//")


def as_typed(message: str) -> str:
    """What to put in the prompt so that it sends this message, and runs no command."""
    return f"/{message}" if message.startswith("/") else message
