"""The second half of the launch. Importing it loads all that a session's view needs."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

from textual.widget import Widget

from models.errors import CallboardError
from tui import interpreter
from tui.core.opening import SessionOpener
from tui.core.session import Session
from tui.core.workspace import Workspace
from tui.render.charts import ChartRenderer
from tui.render.code import load_usual_languages
from tui.render.markdown import markdown_lines
from tui.ui.commands import submitting  # noqa: F401
from tui.ui.main import completion, status  # noqa: F401
from tui.ui.session.sound import Volume
from tui.ui.session.surroundings import Surroundings
from tui.ui.session.tabs import Tabs
from tui.ui.widgets.dialogs import show_toast
from tui.ui.widgets.prompt import Prompt


def new_tabs(
    workspace: Workspace,
    body: Widget,
    entry: Widget,
    prompt: Prompt,
    redraw_bars: Callable[[], None],
    focus_home: Callable[[], None],
) -> Tabs:
    config, volume = workspace.config, Volume(workspace.config.sound.volume)
    around = Surroundings(
        config, workspace.flags.present, ChartRenderer(), volume, prompt, redraw_bars, focus_home
    )
    return Tabs(SessionOpener(workspace), around, body, entry)


async def finish(tabs: Tabs, first: Session) -> None:
    """Do the work that the first session need not wait for."""
    around = tabs.around
    pane = "tui.ui.data" if first.capabilities.data_results else "tui.ui.tools"
    if first.conversation.turn.number:  # the pane has something to show already
        await asyncio.to_thread(import_module, pane)
    with suppress(CallboardError):  # a damaged store is reported when it is written to
        await tabs.load_earlier_prompts()
    if around.config.keys:
        from tui.ui.help.key_list import keymap_problems

        for problem in await asyncio.to_thread(keymap_problems, around.config.keys):
            show_toast(around.prompt.app, problem, problem=True)
    await asyncio.sleep(0.2)  # a message that was typed during the launch comes first
    await asyncio.to_thread(import_module, pane)
    await asyncio.to_thread(markdown_lines, "`a`", 80)  # it loads the parser of links and code
    await asyncio.to_thread(load_usual_languages)
    interpreter.settle()
    if first.capabilities.data_results:  # its first answer would start the renderer in any case
        around.charts.warm()
