"""Turns a conversation that an app has logged into the frames of a session.

A log holds only messages. A client tool's call and answer become the frames that carried them,
and all else that is not words stays in the trace, as in a live session.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby

from msgspec.structs import replace

from models.records import Record, Start
from models.values import Json, JsonObject, to_json
from models.wire.raw import object_at, objects_at, text_at
from tui.services.ces.logged_calls import Part, by_user, paired
from tui.services.common.timeline import Timeline

_EVENT = re.compile(r"<event>([^<>]+)</event>")  # how an agent is shown an event


@dataclass
class _Exchange:
    """One request and its response."""

    inputs: list[JsonObject] = field(default_factory=list)
    answers: list[JsonObject] = field(default_factory=list)
    outputs: list[JsonObject] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    spans: list[JsonObject] = field(default_factory=list)
    agent_acted: bool = False


def log_from_conversation(
    start: Start, conversation: JsonObject, on_client: Mapping[str, bool] | None = None
) -> list[Record]:
    """Make a log of a conversation. See `add_turns` for `on_client`."""
    timeline = Timeline(replace(start, text_deltas=False, logged=True), 0)
    add_turns(timeline, conversation, on_client)
    return timeline.finish()


def add_turns(
    timeline: Timeline, conversation: JsonObject, on_client: Mapping[str, bool] | None = None
) -> None:
    """Add the turns. `on_client` says, by resource name, which tools are the client's, if known."""
    entries = _entries(conversation)
    exchanges = _exchanges(paired(_parts(entries), entries, on_client or {}))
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
    asked = [message for message in objects_at(trace, "messages") if by_user(message)]
    if not (inputs := [item for message in asked for item in _inputs(message)]):
        return None
    began = asked[0].get("eventTime") or object_at(trace, "rootSpan").get("startTime")
    return {"inputs": inputs}, began


def end_time(trace: JsonObject) -> Json:
    last = objects_at(trace, "messages")[-1:] or [{}]
    return object_at(trace, "rootSpan").get("endTime") or last[0].get("eventTime")


def _entries(conversation: JsonObject) -> list[JsonObject]:
    """Return the conversation's turns. An older one has only messages, which count as one turn."""
    return objects_at(conversation, "turns") or [{"messages": objects_at(conversation, "messages")}]


def _chunks(message: JsonObject) -> list[JsonObject]:
    """Return a message's chunks, without a transcript that only repeats its text."""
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
    return filter(None, map(_input, _chunks(message) if by_user(message) else ()))


def _parts(entries: list[JsonObject]) -> Iterator[Part]:
    """Yield each chunk. A call or response that a later entry repeats is left out."""
    seen: set[str] = set()
    for index, entry in enumerate(entries):
        for message in objects_at(entry, "messages"):
            for chunk in _chunks(message):
                is_input = by_user(message) and bool(_input(chunk))
                if is_input:
                    seen.clear()
                elif (object_at(chunk, "toolCall") or object_at(chunk, "toolResponse")).get("id"):
                    if (written := to_json(chunk)) in seen:
                        continue
                    seen.add(written)
                yield Part(chunk, message, index, is_input)


def _mark_requests(parts: list[Part]) -> None:
    """Mark the parts that the user sent together with an input.

    The role does not tell: it also holds what tools return, and the variables that they set.
    """
    with_responses = {id(part.message) for part in parts if "toolResponse" in part.chunk}

    def is_sent(part: Part) -> bool:
        return part.is_input or (by_user(part.message) and id(part.message) not in with_responses)

    for _, group in groupby(parts, is_sent):
        together = list(group)
        if any(part.is_input for part in together):
            for part in together:
                part.in_request = True


def _exchanges(parts: list[Part]) -> list[_Exchange]:
    _mark_requests(parts)
    exchanges = [_Exchange()]
    for part in parts:
        is_answer = part.on_client and "toolResponse" in part.chunk
        current = exchanges[-1]
        follows_answers = part.in_request and current.answers
        if follows_answers or ((part.in_request or is_answer) and current.agent_acted):
            exchanges.append(current := _Exchange())
        current.parts.append(part)
        if is_answer:
            current.answers.append(part.chunk["toolResponse"])
        elif part.is_input:
            current.inputs.append(_input(part.chunk))
        elif part.on_client:
            current.outputs.append({"toolCalls": {"toolCalls": [part.chunk["toolCall"]]}})
        elif not by_user(part.message) and (output := _content(part.chunk, "payload")):
            current.outputs.append(output)
        current.agent_acted |= bool(current.outputs) or "toolCall" in part.chunk
    for exchange in exchanges:
        own = (p.chunk for p in exchange.parts if p.in_request)
        given = {k: v for chunk in own for k, v in object_at(chunk, "updatedVariables").items()}
        if given and exchange.inputs:
            exchange.inputs.insert(0, {"variables": given})
    return [exchange for exchange in exchanges if exchange.parts]


def _add_exchange(timeline: Timeline, exchange: _Exchange) -> None:
    messages = [part.message | {"chunks": [part.chunk]} for part in exchange.parts]
    spans, inputs = exchange.spans, exchange.inputs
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
