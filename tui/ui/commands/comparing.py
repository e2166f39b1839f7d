"""The command that compares this session with another agent or session."""

import asyncio
from importlib import import_module
from typing import TYPE_CHECKING

from models.errors import CallboardError
from tui.core.sources import Source
from tui.ui.commands.context import Context
from tui.ui.commands.table import command

if TYPE_CHECKING:
    from tui.compare.comparison import Comparison


@command(
    "compare TARGET|SOURCE",
    "Compare this session, or this agent, with another",
    options=lambda context, _: context.workspace.targets(),
)
async def compare(context: Context, other: str) -> None:
    """Open a comparison whose left side is this session, or its agent if it has no turn yet."""
    session, workspace, opener = context.session, context.workspace, context.tabs.opener
    if session.working:
        raise CallboardError("A comparison can start once this turn is over.")

    def opened() -> "Comparison":
        from tui.compare.opening import find_side, open_comparison
        from tui.compare.sides import Named

        if session.conversation.turn.number or not session.service:
            here = Named("this session", Source("", session.log.read()))
        else:
            agent = opener.agent_of(session)
            here = Named(agent.profile_name or agent.profile.target, agent)
        return open_comparison((here, find_side(other, workspace)), workspace)

    comparison = await asyncio.to_thread(opened)
    screens = await asyncio.to_thread(import_module, "tui.ui.compare.screen")
    app = context.app
    app.push_screen(screens.CompareScreen(comparison, context.tabs.around.charts, app.pop_screen))
