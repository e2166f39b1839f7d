"""Lists a project's apps, deployments and data agents, and tests the access to one."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing

from msgspec.structs import replace

from models.errors import Failure, ServiceError
from models.records import ServiceName
from models.targets import RESOURCE_NAME, Target
from models.values import JsonObject, Value
from models.wire.raw import resource_id, text_at
from tui.config import Profile
from tui.services.transport import roles
from tui.services.transport.client import Client, Request, sign_in_client
from tui.services.transport.paging import all_pages

USUAL_LOCATIONS: dict[ServiceName, tuple[str, ...]] = {
    "ces": ("us", "eu"),
    "analytics": ("global", "us", "eu"),
}


class ListedAgent(Value, frozen=True):
    name: str  # fit to be a target
    title: str
    kind: str


async def list_agents(
    project: str,
    profile: Profile,
    locations: Sequence[str] = (),
    on_wait: Callable[[float], None] = lambda seconds: None,
) -> tuple[list[ListedAgent], list[Failure]]:
    """Return the agents that can be listed, and the reasons why any others could not be."""
    signed_in = sign_in_client(profile)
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


async def failure_of_reading(client: Client, target: Target, location: str) -> Failure | None:
    """Read an agent, which starts no turn. Return why that failed, or None."""
    role = roles.CES_VIEWER if target.service == "ces" else roles.DATA_AGENT_VIEWER
    try:
        if target.deployment:
            request = Request(f"{target.name}/deployments/{target.deployment}", role)
        elif target.name:
            request = Request(target.name, role)
        else:
            parent = f"projects/{await client.credentials.project()}/locations/{location}"
            request = Request(f"{parent}/dataAgents", role, query={"pageSize": "1"})
        await client.fetch(request)
    except ServiceError as error:
        return error.failure
    return None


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
    """Return the agents. Only ids are taken from names, which may hold the project's number."""
    named = ((f"{collection}/{resource_id(item.get('name'))}", item) for item in items)
    return [
        ListedAgent(name, text_at(item, "displayName") or resource_id(name), kind)
        for name, item in named
        if RESOURCE_NAME.fullmatch(name)
    ]
