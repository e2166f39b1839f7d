"""The steps that a scripted reply is made of."""

from typing import TypeAlias

from models.values import JsonObject, Value
from tui.demo.support.spoken import Spoken


class SayStep(Value, frozen=True):
    spoken: Spoken
    rest: str = ""  # Markdown that follows it, and is only written
    written: str = ""  # in place of the spoken sentence

    @property
    def text(self) -> str:
        return f"{self.written or self.spoken}{self.rest}"


class OutputStep(Value, frozen=True):
    """A SessionOutput that is neither text nor sound."""

    fields: JsonObject


class ServerToolStep(Value, frozen=True):
    name: str
    progress: str
    args: JsonObject
    response: JsonObject


class TransferStep(Value, frozen=True):
    agent: str


class RememberStep(Value, frozen=True):
    variables: JsonObject


class BlockedStep(Value, frozen=True):
    """The guardrail stops the user's request."""

    reason: str


Step: TypeAlias = SayStep | OutputStep | ServerToolStep | TransferStep | RememberStep | BlockedStep
ScriptedReply: TypeAlias = list[Step]


def payload(**fields: object) -> OutputStep:
    return OutputStep({"payload": fields})


def offer(*actions: tuple[str, str]) -> OutputStep:
    """Return a step of quick actions, each a label and the words that it sends."""
    buttons = [{"content": label, "utterance": utterance} for label, utterance in actions]
    return payload(type="quick_actions", actions=buttons)


def end_session(**metadata: object) -> OutputStep:
    return OutputStep({"endSession": {"metadata": metadata}})
