"""Reads a list that comes in pages."""

from msgspec.structs import replace

from models.errors import ServiceError
from models.values import JsonObject
from models.wire.raw import list_at, objects_at, text_at
from tui.services.transport.client import Client, Request
from tui.services.transport.framing import malformed

MAX_PAGES = 1000
PAGE_SIZE = 100  # the most that either service allows


def page_request(request: Request, token: str, size: int = PAGE_SIZE) -> Request:
    paging = {"pageSize": str(size)} | ({"pageToken": token} if token else {})
    return replace(request, query=request.query | paging)


async def all_pages(
    client: Client, request: Request, key: str, unreachable: list[str] | None = None
) -> list[JsonObject]:
    """Return the items of every page, and add to `unreachable` what the pages say is missing."""
    items: list[JsonObject] = []
    token, tokens = "", set[str]()
    while token not in tokens and len(tokens) < MAX_PAGES:
        tokens.add(token)
        page = await client.fetch(page_request(request, token))
        items += objects_at(page, key)
        if unreachable is not None:
            unreachable += map(str, list_at(page, "unreachable"))
        if not (token := text_at(page, "nextPageToken")):
            return items
    raise ServiceError(malformed(f"is a list that repeats, or has more than {MAX_PAGES} pages"))
