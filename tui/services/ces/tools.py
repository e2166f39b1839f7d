"""Looks up a client tool's description and response schema."""

import re
from contextlib import suppress

from models.errors import ServiceError
from models.tool_info import ToolInfo
from models.values import JsonObject
from models.wire.raw import duration_seconds, object_at, text_at
from tui.services.client import Client, Request
from tui.services.roles import CES_VIEWER


async def look_up_tool(client: Client, app: str, address: JsonObject) -> ToolInfo | None:
    with suppress(ServiceError):
        match address:
            # The server's name is not used as a path: only its id is, within our own app.
            case {"tool": str(name)} if tool := re.fullmatch(r"(?:.*/)?([\w-]+)", name):
                found = await client.fetch(Request(f"{app}/tools/{tool[1]}", CES_VIEWER))
                return _tool_info(found)
            case {"toolsetTool": dict(member)}:
                request = Request(f"{app}:retrieveToolSchema", CES_VIEWER, {"toolsetTool": member})
                found = await client.fetch(request)
                return ToolInfo(response_schema=object_at(found, "outputSchema") or None)
    return None


def _tool_info(tool: JsonObject) -> ToolInfo:
    function = object_at(tool, "clientFunction")
    timeout = duration_seconds(text_at(tool, "timeout"))
    if timeout is None:
        timeout = 60.0 if tool.get("executionType") == "ASYNCHRONOUS" else 30.0
    schema = object_at(function, "response") or None
    return ToolInfo(text_at(function, "description"), schema, timeout)
