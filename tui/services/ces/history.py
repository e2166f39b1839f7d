"""Rebuilds `historicalContexts` from a log.

The words come from the conversation, so they are joined and split into turns as in the chat.
The other chunks are copied from the frames.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TypeAlias

from msgspec import to_builtins

from models import events as ev
from models.entries import Reply, Utterance
from models.records import Record, latest_start
from models.values import Json, JsonObject
from models.wire.raw import object_at, objects_at, outputs_of
from tui.conversation.ports import Translate
from tui.conversation.state import Conversation
from tui.services.common.history import remembered, since_latest_start

_Part: TypeAlias = tuple[str, JsonObject]  # a role and a chunk

_TOOL_KEYS = ("id", "tool", "toolsetTool", "displayName", "args", "response")


def needs_history(log: Sequence[Record]) -> bool:
    """Return whether the session is reconstructed and has yet to finish an exchange."""
    return latest_start(log).reconstructed and not any(map(_finishes, since_latest_start(log)))


def historical_contexts(log: Sequence[Record], translate: Translate) -> list[JsonObject]:
    """Return the history, if the server needs it. `translate` must not have read a record yet."""
    if not needs_history(log):
        return []
    messages: list[JsonObject] = []
    for role, chunk in _without_open_calls(_finished_parts(remembered(log), translate)):
        if not messages or messages[-1]["role"] != role:
            messages.append({"role": role, "chunks": []})
        messages[-1]["chunks"].append(chunk)
    return messages


def _finishes(record: Record) -> bool:
    """Return whether the record ends an exchange. In a voice call only a turn's end does."""
    match record.kind, record.data:
        case ("done", _) | ("received", {"sessionOutput": {"turnCompleted": True}}):
            return True
    return False


def _finished_parts(log: Sequence[Record], translate: Translate) -> list[_Part]:
    """Return the parts of the exchanges that ended, or that the user's next turn interrupted."""
    conversation = Conversation(latest_start(log))
    parts: list[_Part | Reply | Utterance] = []  # the entries still grow
    finished, turns, reply = 0, 1, None
    for record in _one_output_each(log):
        copied = _copied_parts(record)
        for event in translate(record):
            conversation.apply(event, record.at, 0)
            if len(conversation.turns) > turns:
                finished, turns = len(parts), len(conversation.turns)
                if isinstance(event, ev.Heard) and conversation.turn.utterance:
                    parts.append(conversation.turn.utterance)
            elif isinstance(event, ev.Text):
                if (latest := conversation.latest(Reply)) and latest is not reply:
                    parts.append(reply := latest)
            elif isinstance(event, ev.Cards | ev.Choices) and not copied:  # it came as text
                parts.append(("agent", {"payload": to_builtins(event)}))
        parts += copied
        if record.kind in ("start", "failure", "stop"):
            del parts[finished:]
        elif _finishes(record):
            finished = len(parts)
    return list(_as_chunks(parts[:finished]))


def _one_output_each(log: Sequence[Record]) -> Iterator[Record]:
    """Split frames of several outputs, so that words and copied chunks keep their order."""
    for record in log:
        if record.kind == "received" and len(outputs := objects_at(record.data, "outputs")) > 1:
            yield from (Record(record.at, "received", {"outputs": [one]}) for one in outputs)
        else:
            yield record


def _copied_parts(record: Record) -> list[_Part]:
    if record.kind == "sent":
        return [("user", chunk) for chunk in _input_chunks(record.data)]
    if record.kind != "received":
        return []
    outputs = outputs_of(record.data)
    return [("agent", chunk) for output in outputs for chunk in _output_chunks(output)]


def _input_chunks(frame: Json) -> Iterator[JsonObject]:
    for item in objects_at(frame, "inputs"):
        match item:
            case {"text": text} | {"dtmf": text}:
                yield {"text": str(text)}
            case {"event": {"event": event}}:
                yield {"text": f"<event>{event}</event>"}  # as agents are shown an event
            case {"variables": dict(values)}:
                yield {"updatedVariables": values}
            case {"toolResponses": responses}:
                yield from _tool_chunks("toolResponse", responses)
            case {"image": _} | {"blob": _}:
                yield {key: item[key] for key in ("image", "blob") if key in item}


def _output_chunks(output: Json) -> Iterator[JsonObject]:
    match output:
        case {"payload": dict(payload)}:
            yield {"payload": payload}
        case {"toolCalls": calls}:
            yield from _tool_chunks("toolCall", calls)
    # Only a trace tells of these. The rest of it repeats the inputs and outputs.
    for message in objects_at(object_at(output, "diagnosticInfo"), "messages"):
        for chunk in objects_at(message, "chunks"):
            match chunk:
                case {"updatedVariables": dict(values)}:
                    yield {"updatedVariables": values}
                case {"agentTransfer": {"targetAgent": str(agent)}}:
                    yield {"agentTransfer": {"targetAgent": agent}}


def _tool_chunks(kind: str, holder: Json) -> Iterator[JsonObject]:
    for item in objects_at(holder, f"{kind}s"):
        yield {kind: {key: item[key] for key in _TOOL_KEYS if key in item}}


def _as_chunks(parts: list[_Part | Reply | Utterance]) -> Iterator[_Part]:
    """Make one chunk of each run of replies, which a model might join with nothing between."""
    for are_replies, run in groupby(parts, lambda part: isinstance(part, Reply)):
        if are_replies:
            yield "agent", {"text": "\n".join(part.text for part in run if isinstance(part, Reply))}
            continue
        for part in run:
            if isinstance(part, Utterance):
                yield "user", {"transcript": part.heard}
            elif isinstance(part, tuple):
                yield part


def _without_open_calls(parts: list[_Part]) -> list[_Part]:
    """Drop tool calls and responses that do not pair up, since a model refuses them."""
    waiting: dict[str, list[int]] = {}
    unpaired: set[int] = set()
    for position, (_, chunk) in enumerate(parts):
        if "toolCall" in chunk:
            waiting.setdefault(_call_key(chunk["toolCall"]), []).append(position)
            unpaired.add(position)
        elif "toolResponse" in chunk:
            if calls := waiting.get(_call_key(chunk["toolResponse"])):
                unpaired.remove(calls.pop())
            else:
                unpaired.add(position)
    return [part for position, part in enumerate(parts) if position not in unpaired]


def _call_key(call: JsonObject) -> str:
    return str(call.get("id") or call.get("tool") or call.get("displayName"))
