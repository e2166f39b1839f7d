"""The client tools, which the user answers."""

from uuid import uuid4

from models.values import JsonObject
from tui.demo.agents import AGENTS
from tui.demo.support.requests import ToolResponse
from tui.demo.support.steps import OutputStep

APP = AGENTS["support"].target


def object_schema(*required: str, **properties: JsonObject) -> JsonObject:
    return {"type": "OBJECT", "properties": properties, "required": list(required)}


def text_schema(description: str, **rules: object) -> JsonObject:
    return {"type": "STRING", "description": description, **rules}


_ORDER = object_schema("order_id", order_id=text_schema("The number on the receipt."))
_ETA = text_schema("When it should arrive, such as Friday.")
_ADDRESS = object_schema(
    "street",
    street=text_schema("House and street."),
    town=text_schema("Town.", default="Little Sprouting"),
)
_ITEM = object_schema(
    "name",
    name=text_schema("What is on the van."),
    quantity={"type": "INTEGER", "minimum": 1, "maximum": 99, "default": 1},
)
CLIENT_TOOLS: dict[str, JsonObject] = {
    "lookup_order": {
        "description": "Finds an order by its number. Answer as you like: try lost, or an error.",
        "parameters": _ORDER,
        "response": object_schema(
            "status",
            status=text_schema(
                "Where the order is.", enum=["shipped", "processing", "delivered", "lost"]
            ),
            eta=_ETA,
        ),
    },
    "send_replacement": {
        "description": "Sends a lost order again, free of charge.",
        "parameters": _ORDER,
        "response": object_schema(
            "new_order_id", new_order_id=text_schema("The new number."), eta=_ETA
        ),
    },
    "book_delivery": {
        "description": "Books the van for an order.",
        "parameters": _ORDER,
        "response": object_schema(
            "slot",
            slot=object_schema(
                "day",
                day=text_schema("The day of delivery.", enum=["Friday", "Saturday", "Sunday"]),
                time=text_schema(
                    "The time of day.", enum=["morning", "afternoon"], default="morning"
                ),
            ),
            address={"ref": "#/defs/Address"},
            items={"type": "ARRAY", "items": {"ref": "#/defs/Item"}, "maxItems": "5"},
            fee={"type": "NUMBER", "description": "In dollars.", "minimum": 0, "default": 4.5},
            leave_by_the_shed={"type": "BOOLEAN", "default": True},
        )
        | {"defs": {"Address": _ADDRESS, "Item": _ITEM}},
    },
}


def identify(name: str, subject: str = "call") -> JsonObject:
    """Return the fields that name a tool call.

    The id holds its subject, so that a restarted server can still take the answer.
    """
    call_id = f"demo-{uuid4().hex[:12]}-{subject}"
    return {"id": call_id, "tool": f"{APP}/tools/{name}", "displayName": name}


def call(name: str, *orders: str) -> OutputStep:
    calls = [identify(name, order) | {"args": {"order_id": order}} for order in orders]
    return OutputStep({"toolCalls": {"toolCalls": calls}})


def name_of(answer: ToolResponse) -> str:
    return answer.display_name or answer.tool.rpartition("/")[2]


def order_of(answer: ToolResponse) -> str:
    number = answer.id.rpartition("-")[2]
    return number if number.isdecimal() else ""
