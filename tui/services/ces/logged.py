"""Turns a conversation that an app has logged into the frames of a session.

A log holds only messages. A client tool's call and answer become the frames that carried them,
and all else that is not words stays in the trace, as in a live session.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from models.values import Json, JsonObject, to_json
from models.wire.raw import object_at, objects_at, resource_id, text_at
from tui.services.timeline import Timeline

_EVENT = re.compile(r"<event>([^<>]+)</event>")  # how an agent is shown an event


@dataclass(eq=False)
class _Part:
    """One chunk of a message."""

    chunk: JsonObject
    message: JsonObject
    entry: int  # which of the log's `turns` it lies in
    is_input: bool  # the user's own words or file
    on_client: bool = False  # a client tool's call or answer
    responses: list["_Part"] = field(default_factory=list)  # to a server-side tool's call


@dataclass
class _Exchange:
    """One request and its response."""

    inputs: list[JsonObject] = field(default_factory=list)
    answers: list[JsonObject] = field(default_factory=list)
    outputs: list[JsonObject] = field(default_factory=list)
    parts: list[_Part] = field(default_factory=list)
    spans: list[JsonObject] = field(default_factory=list)
    agent_acted: bool = False


def add_turns(
    timeline: Timeline, conversation: JsonObject, on_client: Mapping[str, bool] | None = None
) -> None:
    """`on_client` says which tools are the client's, by resource name, where that is known."""
    entries = _entries(conversation)
    exchanges = _exchanges(_paired(_parts(entries), entries, on_client or {}))
    last_of_entry = {part.entry: exchange for exchange in exchanges for part in exchange.parts}
    for index, exchange in last_of_entry.items():
        if span := object_at(entries[index], "rootSpan"):
            exchange.spans.append(span)
    if first := next((exchange for exchange in exchanges if exchange.inputs), None):
        given = (object_at(p.chunk, "defaultVariables") for p in exchanges[0].parts + first.parts)
        if starting := {name: value for values in given for name, value in values.items()}:
            later = first.inputs.pop(0)["variables"] if "variables" in first.inputs[0] else {}
            first.inputs.insert(0, {"variables": starting | later})
    for exchange in exchanges:
        _add_exchange(timeline, exchange)


def called_tools(conversation: JsonObject) -> list[str]:
    """Return the resource name of each tool that was called, other than a toolset's."""
    calls = (object_at(part.chunk, "toolCall") for part in _parts(_entries(conversation)))
    return list(dict.fromkeys(filter(None, (text_at(call, "tool") for call in calls))))


def first_words(conversation: JsonObject) -> str:
    messages = (m for entry in _entries(conversation) for m in objects_at(entry, "messages"))
    inputs = (item for message in messages for item in _inputs(message))
    return next((text for item in inputs if (text := text_at(item, "text"))), "")


def question_in(trace: JsonObject) -> tuple[JsonObject, Json] | None:
    """Return the frame that the user sent in a traced turn and its timestamp, or None."""
    asked = [message for message in objects_at(trace, "messages") if _by_user(message)]
    if not (inputs := [item for message in asked for item in _inputs(message)]):
        return None
    began = asked[0].get("eventTime") or object_at(trace, "rootSpan").get("startTime")
    return {"inputs": inputs}, began


def end_time(trace: JsonObject) -> Json:
    last = objects_at(trace, "messages")[-1:] or [{}]
    return object_at(trace, "rootSpan").get("endTime") or last[0].get("eventTime")


def _entries(conversation: JsonObject) -> list[JsonObject]:
    """Older conversations have messages but no turns."""
    return objects_at(conversation, "turns") or [{"messages": objects_at(conversation, "messages")}]


def _by_user(message: JsonObject) -> bool:
    return message.get("role") == "user"


def _chunks(message: JsonObject) -> list[JsonObject]:
    """A transcript that stands beside text only repeats it."""
    chunks = objects_at(message, "chunks")
    written = any(chunk.get("text") for chunk in chunks)
    return [chunk for chunk in chunks if not (written and chunk.keys() == {"transcript"})]


def _content(chunk: JsonObject, other_kind: str) -> JsonObject:
    """Return a chunk's words, picture or one other kind of content, as an input or output."""
    if text := chunk.get("text") or chunk.get("transcript"):
        return {"text": text.strip() if isinstance(text, str) else text}
    return {kind: chunk[kind] for kind in ("image", other_kind) if kind in chunk}


def _input(chunk: JsonObject) -> JsonObject:
    content = _content(chunk, "blob")
    event = _EVENT.fullmatch(text_at(content, "text"))
    return {"event": {"event": event[1]}} if event else content


def _inputs(message: JsonObject) -> Iterator[JsonObject]:
    return filter(None, map(_input, _chunks(message) if _by_user(message) else ()))


def _parts(entries: list[JsonObject]) -> Iterator[_Part]:
    """Yield each chunk. A call or response that a later entry repeats is left out."""
    seen: set[str] = set()
    for index, entry in enumerate(entries):
        for message in objects_at(entry, "messages"):
            for chunk in _chunks(message):
                is_input = _by_user(message) and bool(_input(chunk))
                if is_input:
                    seen.clear()
                elif (object_at(chunk, "toolCall") or object_at(chunk, "toolResponse")).get("id"):
                    if (written := to_json(chunk)) in seen:
                        continue
                    seen.add(written)
                yield _Part(chunk, message, index, is_input)


def _tool_key(use: JsonObject) -> str:
    member = text_at(object_at(use, "toolsetTool"), "toolId")
    return resource_id(use.get("tool")) or member or text_at(use, "displayName")


def _paired(
    parts: Iterator[_Part], entries: list[JsonObject], on_client: Mapping[str, bool]
) -> list[_Part]:
    """Mark the client's calls and answers, and move each response into the turn of its call."""
    turns: list[list[_Part]] = [[]]
    waiting: defaultdict[str, deque[tuple[_Part, list[_Part]]]] = defaultdict(deque)
    ran_on_server = {name for entry in entries for name in _tool_spans(entry.get("rootSpan"))}
    for part in parts:
        if part.is_input:
            turns.append([])
        turn = turns[-1]
        if call := object_at(part.chunk, "toolCall"):
            part.on_client = on_client.get(text_at(call, "tool"), False)
            waiting[text_at(call, "id") or _tool_key(call)].append((part, turn))
        elif (response := object_at(part.chunk, "toolResponse")) and (
            calls := waiting[text_at(response, "id")] or waiting[_tool_key(response)]
        ):
            asking, turn = calls.popleft()
            call = asking.chunk["toolCall"]
            if text_at(call, "tool") not in on_client and "toolsetTool" not in call:
                came_from_outside = _by_user(part.message) or part.entry != asking.entry
                names = {_tool_key(call), text_at(call, "displayName")}
                asking.on_client = came_from_outside and names.isdisjoint(ran_on_server)
            part.on_client = asking.on_client
            # A response need not repeat the call's name, and is matched to it by that.
            identity = {key: call[key] for key in ("id", "tool", "displayName") if key in call}
            answer = {"response": response.get("response", {})}
            part.chunk = {"toolResponse": identity | (answer if part.on_client else response)}
            if not part.on_client:
                turn = asking.responses
        turn.append(part)
    return [each for turn in turns for part in turn for each in (part, *part.responses)]


def _tool_spans(root: Json) -> Iterator[str]:
    """Yield the name of each tool that has a span, which shows that the server ran it."""
    spans = [root]
    while spans:
        span = spans.pop()
        if text_at(span, "name") == "Tool":
            yield text_at(object_at(span, "attributes"), "name")
        spans += objects_at(span, "childSpans")


def _exchanges(parts: list[_Part]) -> list[_Exchange]:
    exchanges = [_Exchange()]
    for part in parts:
        is_answer = part.on_client and "toolResponse" in part.chunk
        with_input = part.is_input or (_by_user(part.message) and any(_inputs(part.message)))
        current = exchanges[-1]
        if ((with_input or is_answer) and current.agent_acted) or (
            part.is_input and current.answers
        ):
            exchanges.append(current := _Exchange())
        current.parts.append(part)
        if is_answer:
            current.answers.append(part.chunk["toolResponse"])
        elif part.is_input:
            current.inputs.append(_input(part.chunk))
        elif part.on_client:
            current.outputs.append({"toolCalls": {"toolCalls": [part.chunk["toolCall"]]}})
        elif not _by_user(part.message) and (output := _content(part.chunk, "payload")):
            current.outputs.append(output)
        current.agent_acted |= bool(current.outputs) or "toolCall" in part.chunk
    for exchange in exchanges:
        own = (p.chunk for p in exchange.parts if _by_user(p.message))
        given = {k: v for chunk in own for k, v in object_at(chunk, "updatedVariables").items()}
        if given and exchange.inputs:
            exchange.inputs.insert(0, {"variables": given})
    return [exchange for exchange in exchanges if exchange.parts]


def _add_exchange(timeline: Timeline, exchange: _Exchange) -> None:
    messages = [part.message | {"chunks": [part.chunk]} for part in exchange.parts]
    spans = exchange.spans
    inputs = exchange.inputs
    if exchange.answers:
        inputs = [{"toolResponses": {"toolResponses": exchange.answers}}]
    if inputs:
        began = messages[0].get("eventTime") or (spans[0].get("startTime") if spans else None)
        timeline.add("sent", {"inputs": inputs}, began)
    traces: list[JsonObject] = [{"messages": messages}, *({"rootSpan": s} for s in spans[1:])]
    if spans:
        traces[0]["rootSpan"] = spans[0]
    outputs = [*exchange.outputs, *({"diagnosticInfo": trace} for trace in traces)]
    timeline.add("received", {"outputs": outputs}, end_time(traces[-1]))
    timeline.complete()
