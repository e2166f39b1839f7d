"""Lists and opens the conversations that an agent's server keeps."""

from msgspec.structs import replace

from tui.core.agents import Agent
from tui.core.opening import Open
from tui.core.sources import Source
from tui.services.catalog import fetch_conversation, list_conversations


async def server_conversations(agent: Agent) -> list[tuple[str, str]]:
    """Return the label and the name of each."""
    found = [] if agent.demo else await list_conversations(agent.target, agent.profile)
    return [(f"{one.time[:16].replace('T', ' ')}  {one.title or one.id}", one.id) for one in found]


async def fetch_server_conversation(agent: Agent, name: str) -> Open:
    """Fetch one, and say how to open it: to be continued where the service allows, or else read."""
    start, *rest = await fetch_conversation(agent.target, agent.profile, name)
    known = {"target": agent.profile.target, "profile": agent.profile_name}
    records = [replace(start, data=start.data | known), *rest]
    if agent.capabilities.continues_conversations:
        return lambda opener: opener.continue_log(records, None)
    return lambda opener: opener.play(Source(name, records), instant=True)
