"""The command that opens a conversation from the agent's server."""

from models.errors import CallboardError
from tui.core.sources import Source
from tui.ui.commands.context import Context
from tui.ui.commands.table import command


@command("conversations [QUERY]", "Find and open a conversation that is stored on the server")
async def conversations(context: Context, query: str) -> None:
    from tui.core.server_conversations import fetch_conversation
    from tui.ui.commands.conversation_picker import ConversationPicker

    if not context.view.shown.shows_details:
        raise CallboardError("Other conversations are hidden while presenting.")
    agent = context.tabs.opener.agent_of(context.session)
    if not agent.target.name:
        raise CallboardError("Only an app or a data agent has conversations on the server.")
    async with context.workspace.catalogue(agent) as catalogue:
        chosen = await ConversationPicker(catalogue, query).ask(context.app)
    if not chosen:
        return
    records = await fetch_conversation(context.workspace, agent, chosen)
    if agent.capabilities.continues_conversations:
        await context.open(lambda opener: opener.continue_log(records, None))
    else:
        await context.open(lambda opener: opener.play(Source(chosen, records), instant=True))
