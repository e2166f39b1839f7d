"""Rebuilds `historicalContexts` from a log's inputs and outputs."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from models.records import Record, latest_start
from models.values import Json, JsonObject
from models.wire.raw import object_at, objects_at
from tui.services.history import remembered, since_latest_start

_Part: TypeAlias = tuple[str, JsonObject]  # a role and a chunk

_TOOL_KEYS = ("id", "tool", "toolsetTool", "displayName", "args", "response")


def historical_contexts(log: Sequence[Record]) -> list[JsonObject]:
    """Empty unless the session is reconstructed and its server has yet to finish an exchange."""
    if not latest_start(log).reconstructed or any(map(_finishes, since_latest_start(log))):
        return []
    messages: list[JsonObject] = []
    for role, chunk in _without_open_calls(_finished_parts(remembered(log))):
        if not messages or messages[-1]["role"] != role:
            messages.append({"role": role, "chunks": []})
        messages[-1]["chunks"].append(chunk)
    return messages


def _finishes(record: Record) -> bool:
    """A call has no end of a response, only the end of a turn."""
    match record.kind, record.data:
        case ("done", _) | ("received", {"sessionOutput": {"turnCompleted": True}}):
            return True
    return False


def _finished_parts(log: Sequence[Record]) -> list[_Part]:
    finished: list[_Part] = []
    exchange: list[_Part] = []
    deltas = True
    for record in log:
        if record.kind == "start":
            exchange, deltas = [], latest_start([record]).text_deltas
        elif record.kind in ("failure", "stop"):
            exchange = []
        elif record.kind == "sent":
            exchange += (("user", chunk) for chunk in _input_chunks(record.data))
        elif record.kind == "received":
            _receive(record.data, exchange)
        if _finishes(record):
            finished += _joined(exchange, "" if deltas else "\n")
            exchange = []
    return finished


def _receive(frame: Json, exchange: list[_Part]) -> None:
    match frame:
        case {"recognitionResult": {"transcript": str(heard)}} if heard:
            if exchange and "transcript" in exchange[-1][1]:
                exchange.pop()  # each result is the whole utterance so far
            exchange.append(("user", {"transcript": heard}))
        case {"sessionOutput": output}:
            exchange += (("agent", chunk) for chunk in _output_chunks(output))
        case {"outputs": list(outputs)}:
            exchange += (("agent", chunk) for output in outputs for chunk in _output_chunks(output))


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
        case {"text": str(text)} if text:
            yield {"text": text}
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


def _joined(parts: list[_Part], separator: str) -> Iterator[_Part]:
    """Makes one chunk of each run of the agent's text."""
    run: list[str] = []
    for role, chunk in [*parts, ("", {})]:
        if role == "agent" and "text" in chunk:
            run.append(chunk["text"])
            continue
        if run:
            yield "agent", {"text": separator.join(run)}
            run = []
        if chunk:
            yield role, chunk


def _without_open_calls(parts: list[_Part]) -> list[_Part]:
    """A model refuses a history whose calls and responses do not pair up."""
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
