"""A conversation that an app has logged, as the frames of a session."""

from collections.abc import Iterator

from models.values import Json, JsonObject
from tui.services.timeline import Timeline


def add_turns(timeline: Timeline, conversation: JsonObject) -> None:
    turns = _objects(conversation, "turns") or _split(_objects(conversation, "messages"))
    for turn in turns:
        messages = _objects(turn, "messages")
        if question := question_in(turn):
            timeline.add("sent", *question)
        # Calls are left in the trace, where they are read as a record and never offered.
        trace = {key: turn[key] for key in ("messages", "rootSpan") if key in turn}
        outputs: list[Json] = [{"diagnosticInfo": trace}]
        for message in messages:
            if not _by_user(message):
                outputs += _contents(message, "payload")
        timeline.add("received", {"outputs": outputs}, end_time(turn))
        timeline.complete()


def question_in(trace: JsonObject) -> tuple[JsonObject, Json] | None:
    """The frame that the user sent in a traced turn, and its timestamp."""
    asked = [message for message in _objects(trace, "messages") if _by_user(message)]
    if not (inputs := [item for message in asked for item in _contents(message, "blob")]):
        return None
    return {"inputs": inputs}, asked[0].get("eventTime") or _root(trace).get("startTime")


def end_time(trace: JsonObject) -> Json:
    last = _objects(trace, "messages")[-1:] or [{}]
    return _root(trace).get("endTime") or last[0].get("eventTime")


def _root(trace: JsonObject) -> JsonObject:
    return span if isinstance(span := trace.get("rootSpan"), dict) else {}


def _objects(holder: JsonObject, key: str) -> list[JsonObject]:
    value = holder.get(key)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _by_user(message: JsonObject) -> bool:
    return message.get("role") == "user"


def _split(messages: list[JsonObject]) -> list[JsonObject]:
    """Older conversations have messages but no turns."""
    turns: list[JsonObject] = []
    for message in messages:
        if not turns or (_by_user(message) and any(_contents(message, "blob"))):
            turns.append({"messages": []})
        turns[-1]["messages"].append(message)
    return turns


def _contents(message: JsonObject, other_kind: str) -> Iterator[JsonObject]:
    """A message's words, pictures and one other kind of chunk, as inputs or outputs."""
    chunks = _objects(message, "chunks")
    spoken = not any(chunk.get("text") for chunk in chunks)  # else a transcript would double it
    for chunk in chunks:
        if text := chunk.get("transcript" if spoken else "text"):
            yield {"text": text.strip() if isinstance(text, str) else text}
        for kind in ("image", other_kind):
            if kind in chunk:
                yield {kind: chunk[kind]}
