"""Finds one of an agent's tools, and reads the details of its parts."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from msgspec.structs import replace

from models.description import AgentDescription, AgentTool, DataSource, some_names
from models.errors import InputError, ServiceError
from tui.conversation.catalogue import Catalogue
from tui.typed_toml import nearest

_Part = TypeVar("_Part", AgentTool, DataSource)


async def find_tool(catalogue: Catalogue, name: str) -> AgentTool:
    """Return the server-side tool with this name or id. Raises CallboardError."""
    try:
        agent = await catalogue.describe()
    except ServiceError as error:
        if error.failure.status != 403:
            raise
        return catalogue.tool_by_id(name)  # a user who may chat can run tools, but not list them
    match agent.tools_called(name):
        case [tool] if tool.client:
            raise InputError(f"{name} is a client tool, so the server cannot run it.")
        case [tool]:
            return tool
        case [] if agent.unread:
            return catalogue.tool_by_id(name)
        case []:
            known = [tool.name for tool in agent.tools if not tool.client][:1000]
            raise InputError(f"The agent has no tool {name}. {nearest(name, known)}")
        case several:
            names = ", ".join(tool.full_name if tool.toolset else tool.id for tool in several)
            raise InputError(f"Several tools are called {name}. Give one of: {names}.")


async def whole_description(catalogue: Catalogue) -> AgentDescription:
    """Return the description with every schema and column that can be read."""
    agent = await catalogue.describe()
    failed: dict[str, list[str]] = {}  # the parts' names, by the cause

    async def detailed(read: Callable[[_Part], Awaitable[_Part]], part: _Part) -> _Part:
        try:
            return await read(part)
        except ServiceError as error:
            failed.setdefault(error.failure.cause, []).append(part.name)
            return part

    tools = await asyncio.gather(*(detailed(catalogue.with_schemas, tool) for tool in agent.tools))
    sources = await asyncio.gather(
        *(detailed(catalogue.with_columns, source) for source in agent.sources)
    )
    unread = (
        f"The details of {some_names(sorted(names))} could not be read. {cause}"
        for cause, names in failed.items()
    )
    return replace(agent, tools=(*tools,), sources=(*sources,), unread=(*agent.unread, *unread))
