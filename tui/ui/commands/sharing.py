"""Commands for the live page. They import it late, since most sessions are never shared."""

import asyncio
from importlib import import_module

from models.errors import CallboardError, InputError
from tui.ui.commands.context import Context
from tui.ui.commands.table import command
from tui.ui.widgets.dialogs import show_toast

_WORDS = ("watch", "try", "stop")


@command(
    "share [watch|try|stop]",
    "Share a live page: let others watch this session, or try the agent",
    options=lambda *_: list(_WORDS),
)
async def share(context: Context, word: str) -> None:
    if (word := word.lower()) and word not in _WORDS:
        raise InputError(f"Usage: /share [{'|'.join(_WORDS)}]")
    await asyncio.to_thread(import_module, "tui.ui.share.links_dialog")
    from tui.ui.share.links_dialog import LinksDialog
    from tui.ui.share.sharing import Sharing

    sharing, session = Sharing.of(context.tabs), context.session
    if word == "stop":
        await sharing.aclose()
        show_toast(context.app, "Nothing is shared.")
        return
    if word == "watch" or not (sharing.watch or sharing.trying):
        await sharing.open_watch(session)
    if word == "try":
        await sharing.open_try(session)
    shows_try = word == "try" or not sharing.watch
    await LinksDialog(sharing, session, "try" if shows_try else "watch").ask(context.app)


@command("feedback", "List what visitors said of this agent's answers")
async def feedback(context: Context, _: str) -> None:
    await asyncio.to_thread(import_module, "tui.ui.share.feedback_dialog")
    from tui.share.feedback import gather
    from tui.ui.share.feedback_dialog import FeedbackDialog

    agent_key, views = context.session.agent_key, context.tabs.views
    live = [view.session for view in views if view.session.agent_key == agent_key]
    if not (found := await asyncio.to_thread(gather, context.workspace.store, agent_key, live)):
        raise CallboardError("No visitor has given feedback on this agent. See /share.")
    if not (rated := await FeedbackDialog(found).ask(context.app)):
        return
    for view in context.tabs.views:
        name = view.session.id or view.session.conversation.start.visitor  # if it is not stored
        if name == (rated.session or rated.visitor):
            await context.tabs.show(view, context.typed)
            return
    await context.open(lambda opener: opener.replay(rated.session, instant=True), "beside")
