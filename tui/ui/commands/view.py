"""Commands that change what the screen shows."""

import asyncio

from models.entries import Reply
from models.errors import CallboardError, InputError
from tui.typed_toml import nearest
from tui.ui.commands.table import Run, command
from tui.ui.desk import Desk
from tui.ui.desktop import copy
from tui.ui.dialogs import ask_text, pick
from tui.ui.side import PANES


def _pane_switch(name: str) -> Run:
    async def switch(desk: Desk, how: str) -> None:
        if name == "trace" and desk.presenting:
            raise CallboardError("Traces are hidden while presenting.")
        side = desk.side
        can_enter = any(side in widget.ancestors for widget in desk.main.focus_chain)
        if side.current == name and how != "show" and (side.has_focus_within or not can_enter):
            desk.close_side()
        else:
            await desk.show_pane(name)

    return switch


for _name in PANES:
    command(_name, f"Show the {_name.title()} pane")(_pane_switch(_name))


@command("fill", "Fill the screen with the pane, or stop doing so")
async def fill(desk: Desk, _: str) -> None:
    ces = desk.session.conversation.start.service == "ces"
    desk.toggle_class("filled")
    await desk.show_pane(desk.side.current or ("tools" if ces else "data"))


@command("close", "Close the side pane")
async def close(desk: Desk, _: str) -> None:
    desk.close_side()


@command("find [TEXT]", "Search the chat")
async def find(desk: Desk, text: str) -> None:
    text = text or await ask_text(desk.app, "Find in the chat") or ""
    desk.remove_class("filled")
    if text and not await desk.transcript.find(text):
        raise CallboardError(f"The chat does not show {text!r}.")


@command("latest", "Jump to the latest message")
async def latest(desk: Desk, _: str) -> None:
    desk.transcript.action_latest()


@command("copy", "Copy the latest answer")
async def copy_answer(desk: Desk, _: str) -> None:
    for turn in reversed(desk.session.conversation.turns):
        if replies := [entry.text for entry in turn.entries if isinstance(entry, Reply)]:
            copy(desk.app, "\n\n".join(replies), "answer")
            return
    raise CallboardError("There is no answer to copy yet.")


def _themes(desk: Desk, _: str) -> list[str]:
    own_first = sorted(desk.app.available_themes, key=lambda name: ("callboard" not in name, name))
    return [name.removeprefix("callboard-") for name in own_first]


@command("theme [NAME]", "Choose a theme, such as light or dark", options=_themes)
async def theme(desk: Desk, name: str) -> None:
    names, name = _themes(desk, name), name.removeprefix("callboard-")
    if not name:
        if (index := await pick(desk.app, "Theme", names)) is None:
            return
        name = names[index]
    if name not in names:
        raise InputError(f"There is no theme {name}. {nearest(name, names)}")
    desk.app.theme = name if name in desk.app.available_themes else f"callboard-{name}"


@command("help", "List the keys and commands")
async def show_help(desk: Desk, _: str) -> None:
    from tui.ui.help import HelpScreen
    from tui.ui.key_list import keys_by_place

    places = await asyncio.to_thread(lambda: keys_by_place(desk.main.host.config.keys))
    await desk.app.push_screen(HelpScreen(desk, places))


@command("quit", "Leave Callboard")
async def leave(desk: Desk, _: str) -> None:
    await desk.app.action_quit()
