"""The work that the first session need not wait for."""

import asyncio
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

from models.errors import CallboardError
from models.records import ServiceName
from tui import interpreter
from tui.render.code import load_usual_languages
from tui.ui.main.drafts import as_typed
from tui.ui.widgets.dialogs import show_toast

if TYPE_CHECKING:
    from tui.ui.main.screen import MainScreen


async def finish_launch(main: "MainScreen", service: ServiceName) -> None:
    host = main.host
    await asyncio.to_thread(import_module, "tui.ui.tools" if service == "ces" else "tui.ui.data")
    with suppress(CallboardError):  # a damaged store is reported when it is written to
        main.prompt.earlier[:0] = map(as_typed, await asyncio.to_thread(host.store.prompts))
    if host.config.keys:
        from tui.ui.help.key_list import keymap_problems

        for problem in await asyncio.to_thread(keymap_problems, host.config.keys):
            show_toast(main.app, problem, problem=True)
    await asyncio.sleep(0.2)  # a message that was typed during the launch comes first
    await asyncio.to_thread(load_usual_languages)
    interpreter.settle()
