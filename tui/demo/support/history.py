"""The conversations that the support app has logged: two customers', and those of this run."""

import json
import re
from collections.abc import Iterable
from functools import cached_property

from models.values import JsonObject, to_json_bytes
from tui.demo.protocol import Paced, RefusalError, page_of
from tui.demo.support.sessions import DemoSessions
from tui.demo.support.tools import APP
from tui.demo.support.turn import run_session

# Each step is a customer's words, or the answer to the tool call before it.
_CUSTOMERS: dict[str, tuple[JsonObject, list[str | JsonObject]]] = {
    "ticket-4711": (
        {"customer_name": "Ada"},
        ["Hello", "Where is order 1042?", {"status": "lost"}, {"new_order_id": "2001"}, "Thanks"],
    ),
    "ticket-4712": ({}, ["Why are my tomato leaves yellow?", "Show me some plants"]),
}
_CONDITION = re.compile(r'ces_transcript\.search\((".*")\)|customer_conversation_id=".*"')


class AppHistory:
    def __init__(self) -> None:
        self._own: dict[str, JsonObject] = {}
        self._unlogged: set[str] = set()

    def record(self, session: str, body: bytes, outputs: Iterable[Paced]) -> None:
        inputs = json.loads(body)["inputs"]
        if any(item.get("recordingControl") == "RECORDING_DISABLED" for item in inputs):
            self._unlogged.add(session)
        if session not in self._unlogged:
            _log(self._own, session.rpartition("/")[2], outputs)

    def get(self, identity: str) -> JsonObject:
        if found := self._own.get(identity) or self._customers.get(identity):
            return found
        raise RefusalError(f"The demo has no conversation {identity}.", "NOT_FOUND")

    def page(self, query: dict[str, str]) -> JsonObject:
        found = [*self._customers.values(), *self._own.values()][::-1]
        if condition := query.get("filter"):
            if not (match := _CONDITION.fullmatch(condition)):
                raise RefusalError("The demo does not understand this filter.")
            wanted = re.sub(r"\\(.)", r"\1", (match[1] or "")[1:-1]).casefold()
            found = [item for item in found if wanted and wanted in _transcript(item).casefold()]
        return page_of("conversations", found, query)

    @cached_property
    def _customers(self) -> dict[str, JsonObject]:
        logged: dict[str, JsonObject] = {}
        for identity, (variables, steps) in _CUSTOMERS.items():
            sessions = DemoSessions()
            inputs: list[JsonObject] = [{"variables": variables}] if variables else []
            outputs: list[Paced] = []
            for step in steps:
                inputs.append({"text": step} if isinstance(step, str) else _answer(outputs, step))
                outputs = run_session(sessions, identity, to_json_bytes({"inputs": inputs}), False)
                _log(logged, identity, outputs)
                inputs = []
        return logged


def _answer(outputs: list[Paced], response: JsonObject) -> JsonObject:
    call = outputs[-1].message["toolCalls"]["toolCalls"][0]
    answer = {key: call[key] for key in ("id", "tool", "displayName")} | {"response": response}
    return {"toolResponses": {"toolResponses": [answer]}}


def _log(logged: dict[str, JsonObject], identity: str, outputs: Iterable[Paced]) -> None:
    for trace in filter(None, (output.message.get("diagnosticInfo") for output in outputs)):
        name, began = f"{APP}/conversations/{identity}", trace["rootSpan"]["startTime"]
        empty = {"name": name, "source": "LIVE", "startTime": began, "turns": []}
        conversation = logged.setdefault(identity, empty)
        conversation["turns"].append(trace)
        conversation["turnCount"] = len(conversation["turns"])


def _transcript(conversation: JsonObject) -> str:
    messages = (message for turn in conversation["turns"] for message in turn["messages"])
    return "\n".join(chunk.get("text", "") for message in messages for chunk in message["chunks"])
