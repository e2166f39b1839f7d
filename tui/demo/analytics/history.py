"""The conversations that are stored with the data agent: an earlier one, and those of this run."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from models.values import JsonObject, to_json_bytes
from tui.demo.agents import AGENTS
from tui.demo.analytics import prompts
from tui.demo.analytics.chat import chat
from tui.demo.protocol import Paced, RefusalError, now, page_of, parse

_AGENT = AGENTS["analytics"].target
_COLLECTION = f"{_AGENT.partition('/dataAgents/')[0]}/conversations"


class _Stored(NamedTuple):
    conversation: JsonObject
    messages: list[JsonObject]  # oldest first


class DataHistory:
    def __init__(self) -> None:
        self._stored: dict[str, _Stored] = {}
        name = self.create("largest-countries", to_json_bytes({"title": prompts.LARGEST}))["name"]
        asked = [{"userMessage": {"text": prompts.LARGEST}}]
        request = {"messages": asked, "conversationReference": {"conversation": name}}
        list(self.chat(to_json_bytes(request)))

    def create(self, identity: str, body: bytes) -> JsonObject:
        own = {"name": f"{_COLLECTION}/{identity}", "agents": [_AGENT], "createTime": now()}
        return self._stored.setdefault(identity, _Stored(parse(body, dict) | own, [])).conversation

    def get(self, identity: str) -> JsonObject:
        return self._find(identity).conversation

    def page(self, query: dict[str, str]) -> JsonObject:
        newest_first = [stored.conversation for stored in reversed(self._stored.values())]
        return page_of("conversations", newest_first, query)

    def messages(self, identity: str, query: dict[str, str]) -> JsonObject:
        kept = enumerate(self._find(identity).messages)
        wrapped = [{"messageId": str(index), "message": message} for index, message in kept]
        return page_of("messages", wrapped[::-1], query)

    def chat(self, body: bytes) -> Iterator[Paced]:
        """Answer in the light of the stored messages, and store the new ones."""
        request = json.loads(body)
        stored = self._find(request["conversationReference"]["conversation"].rpartition("/")[2])
        asked = [message | {"timestamp": now()} for message in request["messages"]]
        answer = list(chat(to_json_bytes(request | {"messages": stored.messages + asked})))
        stored.messages.extend([*asked, *(paced.message for paced in answer)])
        stored.conversation["lastUsedTime"] = now()
        return iter(answer)

    def _find(self, identity: str) -> _Stored:
        if identity not in self._stored:
            raise RefusalError(f"The demo has no conversation {identity}.", "NOT_FOUND")
        return self._stored[identity]
