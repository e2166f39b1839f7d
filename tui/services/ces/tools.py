"""Looks up a client tool's description and response schema."""

import re
from contextlib import suppress

from models.errors import ServiceError
from models.tool_info import ToolInfo
from models.values import Json, JsonObject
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
                return ToolInfo(response_schema=_object(found.get("outputSchema")) or None)
    return None


def _tool_info(tool: JsonObject) -> ToolInfo:
    function = _object(tool.get("clientFunction"))
    description = function.get("description")
    stated = re.fullmatch(r"(\d+(?:\.\d+)?)s", str(tool.get("timeout")))
    default = 60.0 if tool.get("executionType") == "ASYNCHRONOUS" else 30.0
    return ToolInfo(
        description if isinstance(description, str) else "",
        _object(function.get("response")) or None,
        float(stated[1]) if stated else default,
    )


def _object(value: Json) -> JsonObject:
    return value if isinstance(value, dict) else {}
