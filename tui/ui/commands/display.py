"""Commands that change what the screen shows."""

import asyncio

from models.entries import Reply
from models.errors import CallboardError, InputError
from tui.typed_toml import nearest
from tui.ui.commands.table import Run, command
from tui.ui.session.side import PANES
from tui.ui.session.view import SessionView
from tui.ui.widgets.dialogs import ask_text, pick
from tui.ui.widgets.other_programs import copy


def _pane_switch(name: str) -> Run:
    async def switch(view: SessionView, how: str) -> None:
        if name == "trace" and view.presenting:
            raise CallboardError("Traces are hidden while presenting.")
        side = view.side
        can_enter = any(side in widget.ancestors for widget in view.main.focus_chain)
        if side.current == name and how != "show" and (side.has_focus_within or not can_enter):
            view.close_side()
        else:
            await view.show_pane(name)

    return switch


for _name in PANES:
    command(_name, f"Show the {_name.title()} pane")(_pane_switch(_name))


@command("fill", "Fill the screen with the pane, or stop doing so")
async def fill(view: SessionView, _: str) -> None:
    ces = view.session.conversation.start.service == "ces"
    view.toggle_class("filled")
    await view.show_pane(view.side.current or ("tools" if ces else "data"))


@command("close", "Close the side pane")
async def close(view: SessionView, _: str) -> None:
    view.close_side()


@command("find [TEXT]", "Search the chat")
async def find(view: SessionView, text: str) -> None:
    text = text or await ask_text(view.app, "Find in the chat") or ""
    view.remove_class("filled")
    if text and not await view.transcript.find(text):
        raise CallboardError(f"The chat does not show {text!r}.")


@command("latest", "Jump to the latest message")
async def latest(view: SessionView, _: str) -> None:
    view.transcript.action_latest()


@command("copy", "Copy the latest answer")
async def copy_answer(view: SessionView, _: str) -> None:
    for turn in reversed(view.session.conversation.turns):
        if replies := [entry.text for entry in turn.entries if isinstance(entry, Reply)]:
            copy(view.app, "\n\n".join(replies), "answer")
            return
    raise CallboardError("There is no answer to copy yet.")


def _themes(view: SessionView, _: str) -> list[str]:
    own_first = sorted(view.app.available_themes, key=lambda name: ("callboard" not in name, name))
    return [name.removeprefix("callboard-") for name in own_first]


@command("theme [NAME]", "Choose a theme, such as light or dark", options=_themes)
async def theme(view: SessionView, name: str) -> None:
    names, name = _themes(view, name), name.removeprefix("callboard-")
    if not name:
        if (index := await pick(view.app, "Theme", names)) is None:
            return
        name = names[index]
    if name not in names:
        raise InputError(f"There is no theme {name}. {nearest(name, names)}")
    view.app.theme = name if name in view.app.available_themes else f"callboard-{name}"


@command("help", "List the keys and commands")
async def show_help(view: SessionView, _: str) -> None:
    from tui.ui.help.key_list import keys_by_place
    from tui.ui.help.screen import HelpScreen

    places = await asyncio.to_thread(lambda: keys_by_place(view.main.host.config.keys))
    await view.app.push_screen(HelpScreen(view, places))


@command("quit", "Leave Callboard")
async def leave(view: SessionView, _: str) -> None:
    await view.app.action_quit()
