"""A conversation that an app has logged, as the frames of a session."""

from collections.abc import Iterator

from models.values import Json, JsonObject
from models.wire.raw import object_at, objects_at
from tui.services.timeline import Timeline


def add_turns(timeline: Timeline, conversation: JsonObject) -> None:
    turns = objects_at(conversation, "turns") or _split(objects_at(conversation, "messages"))
    for turn in turns:
        messages = objects_at(turn, "messages")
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
    asked = [message for message in objects_at(trace, "messages") if _by_user(message)]
    if not (inputs := [item for message in asked for item in _contents(message, "blob")]):
        return None
    return {"inputs": inputs}, asked[0].get("eventTime") or object_at(trace, "rootSpan").get(
        "startTime"
    )


def end_time(trace: JsonObject) -> Json:
    last = objects_at(trace, "messages")[-1:] or [{}]
    return object_at(trace, "rootSpan").get("endTime") or last[0].get("eventTime")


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
    chunks = objects_at(message, "chunks")
    spoken = not any(chunk.get("text") for chunk in chunks)  # else a transcript would double it
    for chunk in chunks:
        if text := chunk.get("transcript" if spoken else "text"):
            yield {"text": text.strip() if isinstance(text, str) else text}
        for kind in ("image", other_kind):
            if kind in chunk:
                yield {kind: chunk[kind]}
