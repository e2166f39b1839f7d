"""Fetches a conversation that an agent's server keeps, as a log."""

from contextlib import suppress

from msgspec.structs import replace

from models.errors import ServiceError
from models.records import Record
from models.targets import conversation_parent
from tui.core.agents import Agent, agent_within
from tui.core.workspace import Workspace


async def fetch_conversation(workspace: Workspace, agent: Agent, name: str) -> list[Record]:
    """Fetch one of this agent's conversations, by its id or its resource name."""
    start = workspace.fresh_start(agent)
    async with workspace.catalogue(agent) as catalogue:
        if not agent.is_titled:
            with suppress(ServiceError):
                start = replace(start, label=(await catalogue.identify()).name or start.label)
        return await catalogue.conversation(name, start)


async def fetch_by_name(workspace: Workspace, name: str) -> list[Record]:
    """Fetch a conversation by its resource name, with the settings of its agent's profile."""
    config, flags = workspace.config, workspace.flags
    neighbour = agent_within(conversation_parent(name), config, flags)
    async with workspace.catalogue(neighbour) as catalogue:
        agent = agent_within(await catalogue.agent_of(name), config, flags)
    return await fetch_conversation(workspace, agent, name)
