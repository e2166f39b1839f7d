"""Commands that change what the screen shows."""

import asyncio

from models.entries import Reply
from models.errors import CallboardError, InputError
from tui.typed_toml import nearest
from tui.ui.commands.context import Context
from tui.ui.commands.table import Action, command, listed
from tui.ui.session.side import PANES
from tui.ui.widgets.dialogs import ask_text, pick
from tui.ui.widgets.other_programs import copy


def _pane_switch(name: str) -> Action:
    async def switch(context: Context, how: str) -> None:
        side = context.view.side
        if name not in side.offered:
            raise CallboardError(side.why_not(name))
        can_enter = any(side in widget.ancestors for widget in context.view.screen.focus_chain)
        if side.current == name and how != "show" and (side.has_focus_within or not can_enter):
            context.view.close_side()
        else:
            await context.view.show_pane(name)

    return switch


for _name in PANES:
    _needs = "client_tools" if _name == "tools" else ""
    command(_name, f"Show the {_name.title()} pane", _needs)(_pane_switch(_name))


@command("fill", "Fill the screen with the pane, or stop doing so")
async def fill(context: Context, _: str) -> None:
    usual = "data" if context.session.capabilities.data_results else "tools"
    context.view.toggle_class("filled")
    await context.view.show_pane(context.view.side.current or usual)


@command("close", "Close the side pane")
async def close(context: Context, _: str) -> None:
    context.view.close_side()


@command("find [TEXT]", "Search the chat")
async def find(context: Context, text: str) -> None:
    text = text or await ask_text(context.app, "Find in the chat") or ""
    context.view.remove_class("filled")
    if text and not await context.view.transcript.find(text):
        raise CallboardError(f"The chat does not show {text!r}.")


@command("latest", "Jump to the latest message")
async def latest(context: Context, _: str) -> None:
    context.view.transcript.action_latest()


@command("copy", "Copy the latest answer")
async def copy_answer(context: Context, _: str) -> None:
    for turn in reversed(context.view.shown.turns()):
        if replies := [entry.text for entry in turn.entries if isinstance(entry, Reply)]:
            copy(context.app, "\n\n".join(replies), "answer")
            return
    raise CallboardError("There is no answer to copy yet.")


def _themes(context: Context, _: str) -> list[str]:
    own_first = sorted(
        context.app.available_themes, key=lambda name: ("callboard" not in name, name)
    )
    return [name.removeprefix("callboard-") for name in own_first]


@command("theme [NAME]", "Choose a theme, such as light or dark", options=_themes)
async def theme(context: Context, name: str) -> None:
    names, name = _themes(context, name), name.removeprefix("callboard-")
    if not name:
        if (index := await pick(context.app, "Theme", names)) is None:
            return
        name = names[index]
    if name not in names:
        raise InputError(f"There is no theme {name}. {nearest(name, names)}")
    context.app.theme = name if name in context.app.available_themes else f"callboard-{name}"


@command("help", "List the keys and commands")
async def show_help(context: Context, _: str) -> None:
    from tui.ui.help.key_list import keys_by_place
    from tui.ui.help.keys_now import keys_now
    from tui.ui.help.screen import HelpScreen

    commands = [(f"/{c.name} {c.argument}", c.help) for c in listed(context.session.capabilities)]
    now = keys_now(context.view, len(context.tabs.views))
    places = await asyncio.to_thread(lambda: keys_by_place(context.workspace.config.keys))
    await context.app.push_screen(HelpScreen(commands, places, now))


@command("commands", "Search the commands, and run one")
async def search_commands(context: Context, _: str) -> None:
    from tui.ui.commands.palette import Palette

    chosen = await Palette(listed(context.session.capabilities)).ask(context.app)
    if chosen and chosen.needs_argument:
        await context.app.run_action(f"begin_command('/{chosen.name} ')")
    elif chosen:
        await chosen.run(context, "")


@command("quit", "Leave Callboard")
async def quit_app(context: Context, _: str) -> None:
    await context.app.action_quit()
