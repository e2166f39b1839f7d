"""Toasts, and short questions to the user. Await the questions from a worker."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from threading import Timer
from typing import Any, TypeVar

from textual.app import App, ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.events import Click
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static

from models.errors import CallboardError
from tui.files import user_path, write_private
from tui.render.lines import clean, one_line
from tui.ui.widgets.text_box import TextLine

_PATIENCE = 1  # seconds

_Result = TypeVar("_Result")


def literal(text: str) -> Content:
    """Wrap text for a stock widget, which would parse a plain string as markup."""
    return Content(clean(text))


def show_toast(app: App[Any], text: str, problem: bool = False) -> None:
    app.notify(clean(text), severity="error" if problem else "information", markup=False)


@contextmanager
def saying_if_slow(app: App[Any], text: str) -> Iterator[None]:
    """Show a toast if the block takes long. It may run in a thread."""
    reminder = Timer(_PATIENCE, show_toast, (app, text))
    reminder.start()
    try:
        yield
    finally:
        reminder.cancel()


class Modal(ModalScreen[_Result | None]):
    """A screen over the main one that closes once, however many keys or clicks ask it to."""

    _answered = False

    @cached_property
    def _result(self) -> "asyncio.Future[_Result | None]":
        return asyncio.get_running_loop().create_future()

    async def ask(self, app: App[Any]) -> _Result | None:
        """Show it, and return its result. It closes if the caller is cancelled."""
        app.push_screen(self)
        try:
            return await asyncio.shield(self._result)
        finally:
            self._close(None)

    def dismiss(self, result: _Result | None = None) -> AwaitComplete:
        """Close it, unless another has opened over it since the key was pressed."""
        if self.is_active:
            self._close(result)
        return AwaitComplete()

    def on_screen_resume(self) -> None:
        if self._answered and self.is_active:  # it was closed while another covered it
            self.app.pop_screen()

    def _close(self, result: _Result | None) -> None:
        if not self._answered:
            self._answered = True
            self._result.set_result(result)
            if self.is_active and self.app.is_running:
                self.app.pop_screen()


class Dialog(Modal[_Result]):
    DEFAULT_CSS = """
    Dialog { align: center middle; background: $background 60%; }
    Dialog > Vertical {
        width: 76; max-width: 96%; height: auto; max-height: 92%;
        padding: 1 2; background: $surface;
    }
    Dialog .question { margin-bottom: 1; }
    Dialog OptionList { background: $surface; max-height: 14; }
    Dialog Input { background: $panel; }
    """
    BINDINGS = [Binding("escape", "dismiss(None)", "Cancel")]


class Options(OptionList):
    """Textual's list, without two of its crashes."""

    def on_click(self, event: Click) -> None:
        if event.style.meta.get("option", -1) >= self.option_count:  # a search has removed it
            event.prevent_default()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Refuse to turn a page before the list is laid out."""
        return not action.startswith("page") or bool(self.scrollable_content_region)


class _TextDialog(Dialog[str]):
    def __init__(self, question: str, value: str) -> None:
        super().__init__()
        self.question, self.value = question, value

    def compose(self) -> ComposeResult:
        with Vertical():
            yield Static(literal(self.question), classes="question")
            yield TextLine(one_line(self.value), compact=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.dismiss(event.value)


class _PickDialog(Dialog[int]):
    def __init__(self, question: str, options: Sequence[str]) -> None:
        super().__init__()
        self.question, self.options = question, options

    def compose(self) -> ComposeResult:
        with Vertical():
            yield Static(literal(self.question), classes="question")
            yield Options(*(Content(one_line(text)) for text in self.options), compact=True)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        self.dismiss(event.option_index)


async def ask_text(app: App[Any], question: str, value: str = "") -> str | None:
    return await _TextDialog(question, value).ask(app)


async def pick(app: App[Any], question: str, options: Sequence[str]) -> int | None:
    return await _PickDialog(question, options).ask(app)


async def confirm(app: App[Any], question: str, yes: str) -> bool:
    """Ask for a yes. Cancel comes first, so that a stray Enter does no harm."""
    return await pick(app, question, ["Cancel", yes]) == 1


async def save_file(
    app: App[Any], question: str, suggested: str, content: Callable[[Path], bytes]
) -> Path | None:
    """Ask for a path, and never write over a file unasked. `content` runs in a thread."""
    name = await ask_text(app, question, suggested)
    if not name or not name.strip():
        return None
    path = user_path(name)
    if not path.suffix and not path.is_dir():
        path = path.with_suffix(Path(suggested).suffix)
    if path.exists() and not await confirm(app, f"{path} exists.", "Replace it"):
        return None
    try:
        await asyncio.to_thread(lambda: write_private(path, content(path)))
    except CallboardError as error:
        show_toast(app, str(error), problem=True)
        return None
    show_toast(app, f"Saved {path}")
    return path
