"""Pairs the tool calls of a logged conversation with their responses, and tells who ran them."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from models.values import Json, JsonObject
from models.wire.raw import object_at, objects_at, resource_id, text_at


@dataclass(eq=False)
class Part:
    """One chunk of a message."""

    chunk: JsonObject
    message: JsonObject
    entry: int  # which of the log's `turns` it lies in
    is_input: bool  # the user's own words or file
    in_request: bool = False  # it came with such an input, as a variable may
    on_client: bool = False  # a client tool's call or answer
    responses: list["Part"] = field(default_factory=list)  # to a server-side tool's call


def by_user(message: JsonObject) -> bool:
    return message.get("role") == "user"


def _tool_key(use: JsonObject) -> str:
    member = text_at(object_at(use, "toolsetTool"), "toolId")
    return resource_id(use.get("tool")) or member or text_at(use, "displayName")


def paired(
    parts: Iterator[Part], entries: list[JsonObject], on_client: Mapping[str, bool]
) -> list[Part]:
    """Mark the client's calls and answers, and move each response into the turn of its call."""
    turns: list[list[Part]] = [[]]
    waiting = _WaitingCalls()
    turn_of: dict[Part, list[Part]] = {}
    ran_on_server = {name for entry in entries for name in _tool_spans(entry.get("rootSpan"))}
    for part in parts:
        if part.is_input:
            turns.append([])
        place = turns[-1]
        if call := object_at(part.chunk, "toolCall"):
            part.on_client, turn_of[part] = on_client.get(text_at(call, "tool"), False), place
            waiting.add(part)
        elif (response := object_at(part.chunk, "toolResponse")) and (
            asking := waiting.take(response)
        ):
            call = asking.chunk["toolCall"]
            if text_at(call, "tool") not in on_client and "toolsetTool" not in call:
                came_from_outside = by_user(part.message) or part.entry != asking.entry
                names = {_tool_key(call), text_at(call, "displayName")}
                asking.on_client = came_from_outside and names.isdisjoint(ran_on_server)
            part.on_client = asking.on_client
            # A response need not repeat its call's id and name, but is matched to it by them.
            identity = {key: call[key] for key in ("id", "tool", "displayName") if key in call}
            part.chunk = {"toolResponse": {"response": response.get("response", {})} | identity}
            place = turn_of[asking] if part.on_client else asking.responses
        place.append(part)
    return [each for turn in turns for part in turn for each in (part, *part.responses)]


class _WaitingCalls:
    """Gives each call to one response: by its id, or else by its tool and their order."""

    def __init__(self) -> None:
        self._by_key: defaultdict[str, deque[Part]] = defaultdict(deque)
        self._taken: set[Part] = set()

    def add(self, part: Part) -> None:
        for key in _keys(part.chunk["toolCall"]):
            self._by_key[key].append(part)

    def take(self, response: JsonObject) -> Part | None:
        for key in _keys(response):
            while self._by_key[key]:
                if (call := self._by_key[key].popleft()) not in self._taken:
                    self._taken.add(call)
                    return call
        return None


def _keys(use: JsonObject) -> Iterator[str]:
    return filter(None, (text_at(use, "id"), _tool_key(use), text_at(use, "displayName")))


def _tool_spans(root: Json) -> Iterator[str]:
    """Yield the name of each tool that has a span, which shows that the server ran it."""
    spans = [root]
    while spans:
        span = spans.pop()
        if text_at(span, "name") == "Tool":
            yield text_at(object_at(span, "attributes"), "name")
        spans += objects_at(span, "childSpans")
