"""Commands that move between the open sessions."""

from models.errors import CallboardError, InputError
from tui.ui.commands.context import Context
from tui.ui.commands.table import command
from tui.ui.session.tab_strip import tab_state, tab_title
from tui.ui.widgets.dialogs import confirm, pick


@command(
    "open [TARGET]",
    "Open a session in a new tab, with this agent or another",
    options=lambda context, _: context.workspace.targets(),
)
async def open_beside(context: Context, target: str) -> None:
    await context.open(
        lambda opener: opener.open(target) if target else opener.reopen(context.session), "beside"
    )


@command("tab NUMBER|next|previous", "Go to another tab", options=lambda *_: ["next", "previous"])
async def go_to_tab(context: Context, which: str) -> None:
    views = context.tabs.views
    here = views.index(context.view)
    places = {str(index + 1): index for index in range(len(views))}
    places |= {"next": (here + 1) % len(views), "previous": here - 1}
    if which not in places:
        raise InputError(f"There is no tab {which}.")
    await context.tabs.show(views[places[which]], context.typed)


@command("tabs", "List the open sessions")
async def list_tabs(context: Context, _: str) -> None:
    views = list(context.tabs.views)
    labels = [
        f"{number:>2}  {tab_state(view)[0]:<9} {tab_title(view)[:56]}"
        for number, view in enumerate(views, 1)
    ]
    if (index := await pick(context.app, "Open sessions", labels)) is not None:
        await context.tabs.show(views[index], context.typed)


@command("leave", "Close this tab")
async def leave_tab(context: Context, _: str) -> None:
    session = context.session
    if len(context.tabs.views) == 1:
        raise CallboardError("This is the only tab. /quit leaves Callboard.")
    question = ""
    if session.working or session.voice_call or context.view.pinned:
        question = "This session is still in use."
    elif session.outbox.holds_input and (not session.id or session.log.store_error):
        question = "This session is not stored, so what you have not sent will be lost."
    if not question or await confirm(context.app, question, "Close its tab"):
        await context.tabs.close(context.view, context.typed)
