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
        """The result to offer first. A built-in template only needs to hear that it was shown."""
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
        """Return an answer with this value. Anything but an object has to go under `output`."""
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
    """Return whether the inputs begin a turn. Tool answers alone continue the current one."""
    return not all(isinstance(item, Answer) for item in inputs)
