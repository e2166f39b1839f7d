"""Reads an app's tools from the JSON that describes them."""

from models.description import AgentTool
from models.values import JsonObject
from models.wire.raw import duration_seconds, object_at, resource_id, text_at

_KINDS = {
    "clientFunction": "client function",
    "pythonFunction": "Python function",
    "openApiTool": "OpenAPI",
    "mcpTool": "MCP",
    "connectorTool": "connector",
    "dataStoreTool": "data store",
    "fileSearchTool": "file search",
    "googleSearchTool": "Google Search",
    "agentTool": "agent",
    "remoteAgentTool": "remote agent",
    "systemTool": "system",
    "widgetTool": "widget",
}


def read_tool(raw: JsonObject, app: str, toolset: JsonObject | None = None) -> AgentTool:
    """Return a tool. Only ids are taken from its names, which may hold the project's number."""
    key = next((key for key in _KINDS if key in raw), "")
    details, identity = object_at(raw, key), resource_id(raw.get("name"))
    timeout = duration_seconds(text_at(raw, "timeout"))
    if timeout is None:
        timeout = 60.0 if raw.get("executionType") == "ASYNCHRONOUS" else 30.0
    address: JsonObject = {"tool": f"{app}/tools/{identity}"}
    if toolset:
        parent = f"{app}/toolsets/{resource_id(toolset.get('name'))}"
        address = {"toolsetTool": {"toolset": parent, "toolId": identity}}
    return AgentTool(
        text_at(raw, "displayName") or text_at(details, "name") or identity,
        identity,
        _KINDS.get(key, ""),
        text_at(details, "description") or text_at(raw, "generatedSummary"),
        client=key == "clientFunction",
        toolset=display_name(toolset) if toolset else "",
        input_schema=schema_at(details, "parameters") or schema_at(details, "inputSchema"),
        output_schema=schema_at(details, "response") or schema_at(details, "outputSchema"),
        timeout=timeout,
        address=address,
    )


def schema_at(holder: JsonObject, key: str) -> JsonObject | None:
    return object_at(holder, key) or None


def display_name(resource: JsonObject) -> str:
    return text_at(resource, "displayName") or resource_id(resource.get("name"))
