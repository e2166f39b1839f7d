"""What there is on the servers: apps, deployments, data agents and stored conversations."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing

from msgspec.structs import replace

from models.errors import Failure, InputError, ServiceError
from models.records import Record, ServiceName
from models.targets import RESOURCE_NAME, Target
from models.values import JsonObject, Value
from models.wire.raw import list_at, resource_id, text_at
from tui.config import Profile
from tui.services import roles
from tui.services.client import Client, Request
from tui.services.connect import new_start
from tui.services.paging import all_pages

USUAL_LOCATIONS: dict[ServiceName, tuple[str, ...]] = {
    "ces": ("us", "eu"),
    "analytics": ("global", "us", "eu"),
}
_SOURCES = ["LIVE", "SIMULATOR", "EVAL", "AGENT_TOOL"]  # the default is unclear, so name them all


class ListedAgent(Value, frozen=True):
    name: str  # fit to be a target
    title: str
    kind: str


class StoredConversation(Value, frozen=True):
    id: str
    title: str
    time: str  # RFC 3339, or empty
    turns: int | None = None


async def list_agents(
    project: str,
    profile: Profile,
    locations: Sequence[str] = (),
    on_wait: Callable[[float], None] = lambda seconds: None,
) -> tuple[list[ListedAgent], list[Failure]]:
    """Return the agents that can be listed, and the reasons why any others could not be."""
    signed_in = Client("ces", "us", profile)
    signed_in.on_wait = on_wait
    try:
        await signed_in.headers()
    except ServiceError as error:
        return [], [error.failure]
    searches = [
        _attempt(_agents_at(service, project, location, signed_in))
        for service, usual in USUAL_LOCATIONS.items()
        for location in locations or usual
    ]
    outcomes = [item for found in await asyncio.gather(*searches) for item in found]
    failures = {item.cause: item for item in reversed(outcomes) if isinstance(item, Failure)}
    return [item for item in outcomes if isinstance(item, ListedAgent)], [*failures.values()][::-1]


async def list_conversations(target: Target, profile: Profile) -> list[StoredConversation]:
    """An agent's conversations on the server, newest first."""
    async with aclosing(_client_of(target, profile)) as client:
        if target.kind == "app":
            request = Request(
                f"{target.name}/conversations", roles.CES_VIEWER, query={"sources": _SOURCES}
            )
            found = await all_pages(client, request, "conversations")
        else:
            request = Request(_conversations_of(target), roles.CONVERSATION_USER)
            listed = await all_pages(client, request, "conversations")
            found = [item for item in listed if _is_with(target, item)]
    return sorted(map(_conversation, found), key=lambda item: item.time, reverse=True)


async def fetch_conversation(target: Target, profile: Profile, conversation: str) -> list[Record]:
    """One conversation, by its id or full name, as a log. A data agent's can be continued."""
    from tui.services.saved import log_from_conversation, log_from_messages

    identity = resource_id(conversation)
    if not re.fullmatch(r"\w[\w.:-]*", identity):
        raise InputError(f"{conversation} is not a conversation's id.")
    start = new_start(target, profile)
    async with aclosing(_client_of(target, profile)) as client:
        if target.kind == "app":
            request = Request(f"{target.name}/conversations/{identity}", roles.CES_VIEWER)
            logged = await client.fetch(request)
            return log_from_conversation(replace(start, remote_id=identity), logged)
        name = f"{_conversations_of(target)}/{identity}"
        request = Request(f"{name}/messages", roles.CONVERSATION_USER)
        messages = await all_pages(client, request, "messages")
    # They come newest first. Sorting by time would shuffle those of one instant.
    return log_from_messages(replace(start, remote_id=name), messages[::-1])


async def _attempt(
    search: Awaitable[Sequence[ListedAgent | Failure]],
) -> Sequence[ListedAgent | Failure]:
    try:
        return await search
    except ServiceError as error:
        return [error.failure]


async def _agents_at(
    service: ServiceName, project: str, location: str, signed_in: Client
) -> list[ListedAgent | Failure]:
    parent = f"projects/{project}/locations/{location}"
    async with aclosing(signed_in.sibling(service, location)) as client:
        if service == "analytics":
            return await _data_agents(client, parent)
        found: list[ListedAgent | Failure] = []
        request = Request(f"{parent}/apps", roles.CES_VIEWER)
        for app in await _listing(client, request, "apps", "app (draft)"):
            found.append(app)
            if isinstance(app, ListedAgent):
                found += await _attempt(_deployments(client, app))
        return found


async def _deployments(client: Client, app: ListedAgent) -> list[ListedAgent | Failure]:
    request = Request(f"{app.name}/deployments", roles.CES_VIEWER)
    return [
        replace(item, title=f"{app.title}, {item.title}") if isinstance(item, ListedAgent) else item
        for item in await _listing(client, request, "deployments", "deployment")
    ]


async def _data_agents(client: Client, parent: str) -> list[ListedAgent | Failure]:
    request = Request(f"{parent}/dataAgents", roles.DATA_AGENT_VIEWER)
    try:
        return await _listing(client, request, "dataAgents", "data agent")
    except ServiceError as error:
        if error.failure.status != 403:
            raise
    # Without a role on the project, there are still the agents that were shared.
    shared = replace(request, path=f"{request.path}:listAccessible")
    return await _listing(client, shared, "dataAgents", "data agent")


async def _listing(
    client: Client, request: Request, key: str, kind: str
) -> list[ListedAgent | Failure]:
    """Return a collection's agents, and a failure for each location that did not answer."""
    unreachable: list[str] = []
    items = await all_pages(client, request, key, unreachable)
    gaps = (
        Failure("cut", f"The service could not reach {place}.", "Try again in a moment.")
        for place in unreachable
    )
    return [*_agents(request.path.removesuffix(":listAccessible"), items, kind), *gaps]


def _agents(collection: str, items: list[JsonObject], kind: str) -> list[ListedAgent]:
    """The server's names may hold the project's number, so only their ids are taken."""
    named = ((f"{collection}/{resource_id(item.get('name'))}", item) for item in items)
    return [
        ListedAgent(name, text_at(item, "displayName") or resource_id(name), kind)
        for name, item in named
        if RESOURCE_NAME.fullmatch(name)
    ]


def _conversation(item: JsonObject) -> StoredConversation:
    turns = item.get("turnCount")
    return StoredConversation(
        resource_id(item.get("name")),
        text_at(item, "title") or text_at(item, "source").replace("_", " ").capitalize(),
        text_at(item, "lastUsedTime") or text_at(item, "createTime") or text_at(item, "startTime"),
        turns if isinstance(turns, int) else None,
    )


def _client_of(target: Target, profile: Profile) -> Client:
    if not target.name:
        raise InputError("Only an app or a data agent has conversations on the server.")
    return Client(target.service, target.location, profile)


def _conversations_of(target: Target) -> str:
    return f"projects/{target.project}/locations/{target.location}/conversations"


def _is_with(target: Target, conversation: JsonObject) -> bool:
    return resource_id(target.name) in map(resource_id, list_at(conversation, "agents"))
