"""An app and a data agent for the test server to describe, and conversations that they logged."""

from urllib.parse import parse_qsl, urlsplit

from tests.support.server import APP, Response

NUMBERED = "projects/123/locations/us/apps/help"  # the server names a project by its number
DEPLOYED = f"{APP}/deployments/web"


def schema(*required, **types):
    properties = {name: {"type": kind} for name, kind in types.items()}
    return {"type": "OBJECT", "properties": properties, "required": list(required)}


def client_tool(identity, name, response):
    function = {"name": name, "description": f"About {name}.", "response": response}
    return {"name": f"{NUMBERED}/tools/{identity}", "displayName": name, "clientFunction": function}


def server_tool(identity, name):
    function = {"name": name, "description": f"About {name}."}
    return {"name": f"{NUMBERED}/tools/{identity}", "displayName": name, "pythonFunction": function}


LOOKUP = client_tool("t-1", "lookup", schema("status", status="STRING"))
REFUND = server_tool("t-2", "refund")
SHOP = {
    "displayName": "Shop helper",
    "description": "Answers about orders.",
    "rootAgent": f"{NUMBERED}/agents/a-2",
    "variableDeclarations": [{"name": "tier", "schema": {"type": "STRING"}}],
    "predefinedVariableDeclarations": [{"name": "current_date"}],
}
AGENTS = [
    {"name": f"{NUMBERED}/agents/a-1", "displayName": "Billing", "instruction": "Refund kindly."},
    {
        "name": f"{NUMBERED}/agents/a-2",
        "displayName": "Front desk",
        "childAgents": [f"{NUMBERED}/agents/a-1"],
        "tools": [LOOKUP["name"], REFUND["name"]],
        "toolsets": [{"toolset": f"{NUMBERED}/toolsets/s-1"}],
    },
]


def query_of(request):
    return dict(parse_qsl(urlsplit(request.path).query))


def paged(key, count, item):
    """A list of `count` items, each made only when its page is asked for."""

    def page(request):
        query = query_of(request)
        first = int(query.get("pageToken", 0))
        end = min(first + int(query["pageSize"]), count)
        more = {"nextPageToken": str(end)} if end < count else {}
        return Response({key: [item(index) for index in range(first, end)]} | more)

    return page


def serve_app(server, tools=(LOOKUP, REFUND)):
    """A draft, and a deployment of an older version in which `lookup` returns a code."""
    old = client_tool("t-1", "lookup", schema("code", code="INTEGER"))
    snapshot = {"app": SHOP | {"description": "Older."}, "agents": AGENTS, "tools": [old, REFUND]}
    member = {"name": f"{NUMBERED}/toolsets/s-1/tools/find", "mcpTool": {"name": "find"}}
    server.routes |= {
        APP: Response(SHOP),
        "/agents": Response({"agents": AGENTS}),
        "/tools": paged("tools", len(tools), tools.__getitem__),
        "/tools/t-1": Response(LOOKUP),
        "/tools/t-2": Response(REFUND),
        "/toolsets": Response({"toolsets": [{"name": "x/toolsets/s-1", "displayName": "CRM"}]}),
        "/s-1:retrieveTools": Response({"tools": [member]}),
        ":retrieveToolSchema": Response({"inputSchema": schema("amount", amount="NUMBER")}),
        "/deployments/web": Response({"displayName": "Web", "appVersion": "x/versions/v-7"}),
        "/versions/v-7": Response({"displayName": "Autumn", "snapshot": snapshot}),
    }


def user(*chunks):
    return by("user", *chunks)


def by(role, *chunks):
    return {"role": role, "chunks": [{"text": c} if isinstance(c, str) else c for c in chunks]}


def call(tool, identity="c1", **args):
    named = {"id": identity, "tool": tool["name"], "displayName": tool["displayName"]}
    return {"toolCall": named | {"args": args}}


def response(tool, identity="c1", **result):
    return {"toolResponse": {"id": identity, "tool": tool["name"], "response": result}}


def logged(*entries):
    return {"turns": [{"messages": list(messages)} for messages in entries]}
