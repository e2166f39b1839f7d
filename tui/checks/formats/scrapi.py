"""Reads the golden YAML of Google's cxas-scrapi, and names its other kinds of test."""

import json
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from models.values import Json, JsonObject
from models.wire.raw import list_at, objects_at
from tui.checks.cases import Case, Skipped
from tui.checks.formats.building import reading, text_of, texts_of, typed
from tui.checks.formats.evaluation import SIMULATED_USER
from tui.checks.formats.golden import Golden, Strictness, golden_case

TURN_TEST = "It is one of scrapi's turn tests, not a golden."


class _ToolCall(Struct):
    action: str
    args: JsonObject | None = None
    output: Json = None
    agent: str | None = None


class _Turn(Struct):
    user: Json = None
    event: Json = None
    user_event: Json = None
    agent: Json = None
    variables: Json = None
    tool_calls: list[_ToolCall] | None = None


def is_scrapi(document: Json) -> bool:
    return any(objects_at(document, key) for key in ("conversations", "turns", "tests", "evals"))


def read_scrapi(path: Path, document: JsonObject) -> Iterator[Case | Skipped]:
    listed = [
        (k, item) for k in ("conversations", "tests", "evals") for item in list_at(document, k)
    ]
    for number, (key, item) in enumerate(listed or [("conversations", document)], 1):
        with reading(path, f"conversation {number}"):
            item = typed(item, JsonObject)
            names = (text_of(item.get(name)) for name in ("conversation", "displayName", "name"))
            title = next(filter(None, names), f"{path.stem} {number}")
            tags, turns = texts_of(item.get("tags")), list_at(item, "turns")
            if key == "evals":
                yield Skipped(path, title, SIMULATED_USER, tags)
            elif key == "tests" or any(map(_has_typed_expectations, (item, *turns))):
                yield Skipped(path, title, TURN_TEST, tags)
            elif any(isinstance(part, dict) and part.get("mocks") for part in (item, *turns)):
                yield Skipped(path, title, "It has `mocks`, and the real tools would run.", tags)
            else:
                yield golden_case(path, _golden(Golden(title, tags), item, document), Strictness())


def _has_typed_expectations(part: Json) -> bool:
    return any("type" in expectation for expectation in objects_at(part, "expectations"))


def _golden(golden: Golden, item: JsonObject, file: JsonObject) -> Golden:
    golden.criteria = texts_of(file.get("common_expectations")) + texts_of(item.get("expectations"))
    golden.turns = [list(_steps(turn)) for turn in typed(item.get("turns", []), list[_Turn])]
    variables = _variables(file.get("common_session_parameters"))
    variables |= _variables(item.get("session_parameters"))
    if golden.turns:
        golden.turns[0].insert(0, {"userInput": {"variables": variables}})
    return golden


def _steps(turn: _Turn) -> Iterator[JsonObject]:
    said, event = text_of(turn.user), turn.event or turn.user_event
    given: JsonObject = {"variables": _variables(turn.variables)} if turn.variables else {}
    if event or not said:
        given["event"] = event or "welcome"
    yield {"userInput": given | ({"text": said} if said else {})}
    for reply in texts_of(turn.agent):
        if "# silent" not in reply:
            yield {"expectation": {"agentResponse": {"chunks": [{"text": reply}]}}}
    for call in turn.tool_calls or []:
        if call.action == "transfer_to_agent":
            agent = call.agent or (call.args or {}).get("agent")
            yield {"expectation": {"agentTransfer": {"displayName": agent}}}
            continue
        yield {"expectation": {"toolCall": {"tool": call.action, "args": call.args}}}
        if call.output is not None:
            output = call.output if isinstance(call.output, dict) else {"output": call.output}
            yield {"expectation": {"toolResponse": {"tool": call.action, "response": output}}}


def _variables(written: Json) -> JsonObject:
    """Read a map, a list of names and values, or either as JSON text."""
    value = json.loads(written) if written and isinstance(written, str) else written
    if isinstance(value, list):
        pairs = typed(value, list[JsonObject])
        return {text_of(pair.get("name")): pair.get("value") for pair in pairs}
    return typed(value or {}, JsonObject)
