"""What a user can send, in the same terms for both services."""

from collections.abc import Iterable
from typing import TypeAlias

from models.values import Json, JsonObject, Value


class ToolCall(Value, frozen=True):
    name: str
    args: JsonObject
    id: str = ""  # the server may leave it out, so it does not tell calls apart
    address: JsonObject = {}  # opaque: what the service needs to answer it or look it up

    @property
    def usual_result(self) -> JsonObject:
        """A built-in template only asks to be shown, and is told that it was."""
        return {"status": "success"} if "template_id" in self.args else {}


class Say(Value, frozen=True):
    text: str


class SetVariables(Value, frozen=True):
    values: JsonObject


class Trigger(Value, frozen=True):
    event: str


class Dtmf(Value, frozen=True):
    digits: str


class Attach(Value, frozen=True):
    mime_type: str
    data: bytes
    name: str = ""


class Answer(Value, frozen=True):
    call: ToolCall
    response: JsonObject  # as it is sent

    @classmethod
    def result(cls, call: ToolCall, value: Json) -> "Answer":
        """An object goes as it is; anything else has to go under `output`."""
        return cls(call, value if isinstance(value, dict) else {"output": value})

    @classmethod
    def error(cls, call: ToolCall, value: Json) -> "Answer":
        return cls(call, {"error": value})

    @property
    def failed(self) -> bool:
        return self.response.get("error") is not None


Input: TypeAlias = Say | SetVariables | Trigger | Dtmf | Attach | Answer


def words_in(inputs: Iterable[Input]) -> str:
    return "\n".join(item.text for item in inputs if isinstance(item, Say))


def has_answers(inputs: Iterable[Input]) -> bool:
    return any(isinstance(item, Answer) for item in inputs)


def begins_turn(inputs: Iterable[Input]) -> bool:
    """Tool answers alone continue the turn that asked for them."""
    return not all(isinstance(item, Answer) for item in inputs)
