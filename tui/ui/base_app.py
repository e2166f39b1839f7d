"""What every Callboard application has: its theme, its keys, and how it ends."""

import asyncio
import signal
import sys
from contextlib import suppress

from textual import events
from textual.actions import SkipAction
from textual.app import App
from textual.binding import Binding
from textual.errors import NoWidget
from textual.worker import get_current_worker

from models.errors import CallboardError
from tui.config import Config
from tui.files import data_folder, read_text, write_private
from tui.ui.themes import DARK, LIGHT
from tui.ui.transcript.screen import ChatScreen
from tui.ui.widgets.keys import textual_keys


class BaseApp(App[None]):
    TITLE = "Callboard"
    CSS = """
    Widget {
        scrollbar-size-vertical: 1; scrollbar-color: $foreground 25%;
        scrollbar-background: $background; scrollbar-background-hover: $background;
    }
    ToastRack { margin: 0; max-height: 40%; overflow-y: hidden; }
    ChatScreen > ToastRack { dock: none; layer: default; }  /* it takes rows, and covers none */
    Toast { width: 1fr; max-width: 100%; margin: 0; padding: 0 1; background: $surface; }
    Toast.-error { background: $error-muted; }
    """

    BINDINGS = [Binding("ctrl+c", "quit_from_dialog", show=False, priority=True, system=True)]

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.keymap = {id: textual_keys(keys) for id, keys in config.keys.items()}
        self.crash: BaseException | None = None
        self._leaving = False
        self.animation_level = "none"
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self._theme_file = data_folder() / "theme"
        chosen = ""
        with suppress(CallboardError):  # there may be no such file, or no theme's name in it
            chosen = read_text(self._theme_file).strip()
        wanted = (chosen, config.theme, f"callboard-{config.theme}", DARK.name)
        self.theme = self._remembered = next(
            name for name in wanted if name in self.available_themes
        )

    async def close_sessions(self) -> None:
        """Close every session, and keep what was typed. It may be called more than once."""
        raise NotImplementedError

    def on_load(self) -> None:
        # From Python 3.12 Textual starts tasks eagerly. One order of events is enough to get right.
        asyncio.get_running_loop().set_task_factory(None)

    async def on_mount(self) -> None:
        if self.keymap:
            self.set_keymap(self.keymap)
        self.theme_changed_signal.subscribe(self, self._remember_theme)
        if sys.platform != "win32" and not self.is_headless:
            for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(number, self._signalled, number)

    def _signalled(self, number: int) -> None:
        self.run_worker(self._leave(128 + number))

    async def action_quit(self) -> None:
        self.run_worker(self._leave(0))

    async def action_quit_from_dialog(self) -> None:
        selected = getattr(self.focused, "selected_text", "")
        if selected or isinstance(self.screen, ChatScreen):
            raise SkipAction  # there ctrl+c may copy
        await self.action_quit()

    async def _leave(self, return_code: int) -> None:
        if not self._leaving:  # or a second signal would not wait for the draft to be saved
            self._leaving = True
            for worker in set(self.workers) - {get_current_worker()}:
                worker.cancel()  # it would go on to use a session or a widget that has gone
            await self.close_sessions()
            self.exit(return_code=return_code)

    async def on_event(self, event: events.Event) -> None:
        if not (isinstance(event, events.InputEvent) and self._comes_too_late(event)):
            await super().on_event(event)

    def _comes_too_late(self, event: events.InputEvent) -> bool:
        """Whether the app is ending, or the mouse is on a widget that is drawn but removed."""
        if isinstance(event, events.MouseEvent) and not (self._leaving or event.is_forwarded):
            with suppress(NoWidget):
                return not self.get_widget_at(event.x, event.y)[0].is_attached
        return self._leaving

    async def on_unmount(self) -> None:
        await self.close_sessions()

    def _remember_theme(self, _: object) -> None:
        if self.theme != self._remembered:
            self._remembered = self.theme
            with suppress(CallboardError):
                write_private(self._theme_file, self.theme.encode())

    def copy_to_clipboard(self, text: str) -> None:
        from tui.ui.widgets.other_programs import copy

        copy(self, text)

    def _handle_exception(self, error: Exception) -> None:
        """Keep the error for our own report. Textual's prints variables, which may be secrets."""
        self.crash = self.crash or getattr(error, "error", error)
        super()._handle_exception(error)

    def _print_error_renderables(self) -> None:
        self._exit_renderables.clear()

    def _fatal_error(self) -> None:
        self._close_messages_no_wait()
