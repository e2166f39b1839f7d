"""Lists and searches the conversations that an app has logged, one page at a time."""

import asyncio
import re
from contextlib import suppress

from models.errors import ServiceError
from models.server_conversations import ConversationPage, ServerConversation, newest_first
from models.targets import CONVERSATION_ID
from models.values import JsonObject
from models.wire.base import epoch_seconds
from models.wire.raw import objects_at, resource_id, text_at
from tui.services.ces.logged import first_words
from tui.services.transport.client import Client, Request
from tui.services.transport.paging import page_request
from tui.services.transport.roles import CES_VIEWER

PAGE_SIZE = 50  # a listed conversation may come with all its turns and traces
_SOURCES = ["LIVE", "SIMULATOR", "EVAL", "AGENT_TOOL"]  # the default is unclear, so name them all


async def find_conversations(client: Client, app: str, search: str, page: str) -> ConversationPage:
    """Search the transcripts. What looks like an id is also looked up as one, and comes first."""
    condition = f"ces_transcript.search({_quoted(search)})" if search else ""
    by_id, listed = await asyncio.gather(
        _with_id(client, app, "" if page else search),
        _page(client, app, condition, page),
        return_exceptions=True,
    )
    if isinstance(by_id, BaseException):
        raise by_id
    if isinstance(listed, BaseException):
        if not by_id:
            raise listed
        listed = {}
    found = [*map(_summary, by_id), *newest_first([*map(_summary, _items(listed))])]
    distinct = {item.id: item for item in found}
    return ConversationPage(tuple(distinct.values()), text_at(listed, "nextPageToken"))


async def _with_id(client: Client, app: str, search: str) -> list[JsonObject]:
    """Return the conversations with this id: the service's own, or else the customer's."""
    identity = resource_id(search)
    if not (CONVERSATION_ID.fullmatch(identity) and re.search(r"[\d_/-]", search)):
        return []
    with suppress(ServiceError):
        found = await client.fetch(Request(f"{app}/conversations/{identity}", CES_VIEWER))
        return [{"name": identity} | found]
    with suppress(ServiceError):
        return _items(await _page(client, app, f"customer_conversation_id={_quoted(search)}", ""))
    return []


async def _page(client: Client, app: str, condition: str, token: str) -> JsonObject:
    query: dict[str, str | list[str]] = {"sources": _SOURCES}
    if condition:
        query["filter"] = condition
    request = Request(f"{app}/conversations", CES_VIEWER, query=query)
    return await client.fetch(page_request(request, token, PAGE_SIZE))


def _items(page: JsonObject) -> list[JsonObject]:
    return objects_at(page, "conversations")


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", " ".join(text.split())) + '"'


def _summary(item: JsonObject) -> ServerConversation:
    turns = item.get("turnCount")
    return ServerConversation(
        resource_id(item.get("name")),
        epoch_seconds(item.get("startTime")),
        turns if isinstance(turns, int) else None,
        first_words(item),
        text_at(item, "source").replace("_", " ").lower(),
    )
