"""What the support app is made of: its sub-agents, variables, deployments and server tools."""

from models.values import JsonObject
from tui.demo.agents import AGENTS
from tui.demo.protocol import RefusalError, Request, parse
from tui.demo.support import advice, orders, shop
from tui.demo.support.tools import APP, CLIENT_TOOLS, object_schema, text_schema

_TEXT = {"type": "STRING"}
_ORDER = CLIENT_TOOLS["lookup_order"]["parameters"]
_VARIABLES = {
    "customer_name": ("Whom the agent greets.", _TEXT),
    "last_order": ("The order that was last looked up.", _TEXT),
    "basket": ("The plants that the customer has chosen.", {"type": "ARRAY", "items": _TEXT}),
    "patient": ("The plant that the doctor is seeing.", _TEXT),
    "diagnosis": ("What the doctor found.", _TEXT),
}
_SERVER_TOOLS = {
    "search_stock": (
        "Lists the plants that the shop sells.",
        object_schema(
            care=text_schema("How much care a plant may need.", enum=["easy", "any"]),
            max_price={"type": "NUMBER", "description": "In dollars.", "minimum": 0},
        ),
        object_schema("plants", plants={"type": "ARRAY", "items": {"type": "OBJECT"}}),
    ),
    "search_care_guides": (
        "Finds the shop's guides to a sick plant.",
        object_schema(
            "plant", plant=text_schema("Such as tomato."), symptom=text_schema("What is wrong.")
        ),
        object_schema("guides", guides={"type": "ARRAY", "items": {"type": "OBJECT"}}),
    ),
    "verify_customer": (
        "Checks that an order is the customer's own.",
        _ORDER,
        object_schema("verified", verified={"type": "BOOLEAN"}),
    ),
    "refund_order": ("Refunds an order.", _ORDER, object_schema("status", status=_TEXT)),
}
_SHOP_TOOLS = "search_stock", *orders.RESULTS
_SUB_AGENTS = {
    "garden-support": {
        "displayName": "Garden support",
        "description": "Greets customers, and handles orders and sales.",
        "instruction": (
            "Help with orders, deliveries and choosing plants.\n"
            "Look an order up before you speak of it, and replace one that is lost.\n"
            "Verify the customer before any refund.\n"
            "Hand any sick plant to the plant doctor."
        ),
        "childAgents": [f"{APP}/agents/plant-doctor"],
        "tools": [f"{APP}/tools/{name}" for name in (*CLIENT_TOOLS, *_SHOP_TOOLS)],
    },
    "plant-doctor": {
        "displayName": "Plant doctor",
        "description": "Diagnoses sick plants.",
        "instruction": "Search the care guides first, and cite each guide that you use.",
        "tools": [f"{APP}/tools/search_care_guides"],
    },
}


class _ToolRequest(Request):
    tool: str
    args: JsonObject = {}
    variables: JsonObject = {}


def read(path: list[str]) -> JsonObject:
    """Answer a GET of what lies at this path beneath the app."""
    parts = {"agents": _agents(), "tools": _tools(), "toolsets": []}
    match path:
        case []:
            return _app()
        case [kind] if kind in parts:
            return {kind: parts[kind]}
        case ["tools", name]:
            return _tool(name)
        case ["deployments", name]:
            version = f"{APP}/versions/{name}"
            return {"name": f"{APP}/deployments/{name}", "displayName": name, "appVersion": version}
        case ["versions", name]:
            snapshot = parts | {"app": _app()}
            return {"name": f"{APP}/versions/{name}", "displayName": "v1", "snapshot": snapshot}
    raise RefusalError(f"The demo has no {'/'.join(path)}.", "NOT_FOUND")


def retrieve_schema(body: bytes) -> JsonObject:
    resource = parse(body, _ToolRequest).tool
    name = resource.rpartition("/")[2]
    if function := _tool(name).get("clientFunction"):
        taken, given = function["parameters"], function["response"]
    else:
        _, taken, given = _SERVER_TOOLS[name]
    return {"tool": resource, "inputSchema": taken, "outputSchema": given}


def execute_tool(body: bytes) -> JsonObject:
    request = parse(body, _ToolRequest)
    name, args = request.tool.rpartition("/")[2], request.args
    if "clientFunction" in _tool(name):
        raise RefusalError(f"{name} is a client function, which the server cannot run.")
    response: JsonObject
    if name in orders.RESULTS:
        response = orders.RESULTS[name]
    elif name == "search_stock":
        limit = args.get("max_price", float("inf"))
        if type(limit) in (int, float):
            response = {"plants": shop.stock(limit)}
        else:
            response = {"error": "max_price must be a number."}
    elif isinstance(plant := args.get("plant"), str):
        response = {"guides": advice.guides() if "tomato" in plant.lower() else []}
    else:
        response = {"error": "Name a plant."}
    return {"tool": request.tool, "response": response, "variables": request.variables}


def _app() -> JsonObject:
    return {
        "name": APP,
        "displayName": AGENTS["support"].title,
        "description": "The scripted help desk of a made-up garden shop.",
        "globalInstruction": "Be brief and friendly. Never offer a discount.",
        "rootAgent": f"{APP}/agents/garden-support",
        "variableDeclarations": [
            {"name": name, "description": about, "schema": schema}
            for name, (about, schema) in _VARIABLES.items()
        ],
    }


def _agents() -> list[JsonObject]:
    return [{"name": f"{APP}/agents/{name}", **agent} for name, agent in _SUB_AGENTS.items()]


def _tools() -> list[JsonObject]:
    return [_tool(name) for name in (*CLIENT_TOOLS, *_SERVER_TOOLS)]


def _tool(name: str) -> JsonObject:
    tool: JsonObject = {"name": f"{APP}/tools/{name}", "displayName": name}
    if name in CLIENT_TOOLS:
        return tool | {"clientFunction": {"name": name, **CLIENT_TOOLS[name]}, "timeout": "600s"}
    if name in _SERVER_TOOLS:
        return tool | {"pythonFunction": {"name": name, "description": _SERVER_TOOLS[name][0]}}
    raise RefusalError(f"The demo has no tool named {name}.", "NOT_FOUND")
