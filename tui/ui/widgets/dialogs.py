"""Short questions to the user. Await these from a worker."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static

from models.errors import CallboardError
from tui.files import user_path, write_private
from tui.render.lines import clean, one_line

_Result = TypeVar("_Result")


def literal(text: str) -> Content:
    """Text for any stock widget, which would otherwise parse a string as markup."""
    return Content(clean(text))


def show_toast(app: App[Any], text: str, problem: bool = False) -> None:
    app.notify(clean(text), severity="error" if problem else "information", markup=False)


class Dialog(ModalScreen[_Result | None]):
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


class _TextDialog(Dialog[str]):
    def __init__(self, question: str, value: str) -> None:
        super().__init__()
        self.question, self.value = question, value

    def compose(self) -> ComposeResult:
        with Vertical():
            yield Static(literal(self.question), classes="question")
            yield Input(one_line(self.value), compact=True)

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
            yield OptionList(*(Content(one_line(text)) for text in self.options), compact=True)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        self.dismiss(event.option_index)


async def ask_text(app: App[Any], question: str, value: str = "") -> str | None:
    return await app.push_screen_wait(_TextDialog(question, value))


async def pick(app: App[Any], question: str, options: Sequence[str]) -> int | None:
    return await app.push_screen_wait(_PickDialog(question, options))


async def confirm(app: App[Any], question: str, yes: str) -> bool:
    """Cancel comes first, so that a stray Enter does no harm."""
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
