"""What the service says about a client tool."""

from models.values import JsonObject, Value


class ToolInfo(Value, frozen=True):
    description: str = ""
    response_schema: JsonObject | None = None  # in the service's dialect, not JSON Schema
    timeout: float | None = None
    from_draft: bool = False  # a deployment answers, but its own version could not be read
