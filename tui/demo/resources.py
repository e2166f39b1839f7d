"""Answers every request of the demo that is not a turn. Each agent is imported when it is asked."""

from functools import cached_property
from typing import TYPE_CHECKING

from models.values import JsonObject
from tui.demo.protocol import RefusalError

if TYPE_CHECKING:
    from tui.demo.analytics.history import DataHistory
    from tui.demo.support.history import AppHistory


class Resources:
    @cached_property
    def app_history(self) -> "AppHistory":
        from tui.demo.support.history import AppHistory

        return AppHistory()

    @cached_property
    def data_history(self) -> "DataHistory":
        from tui.demo.analytics.history import DataHistory

        return DataHistory()

    def get(self, name: str, query: dict[str, str]) -> JsonObject:
        match name.split("/"):
            case ["", "bigquery", "v2", *path]:
                from tui.demo.analytics.agent import read_bigquery

                return read_bigquery(path)
            case [_, _, _, _, "apps", _, "conversations"]:
                return self.app_history.page(query)
            case [_, _, _, _, "apps", _, "conversations", identity]:
                return self.app_history.get(identity)
            case [_, _, _, _, "apps", _, *path]:
                from tui.demo.support.app import read

                return read(path)
            case [_, _, _, _, "dataAgents", _]:
                from tui.demo.analytics.agent import data_agent

                return data_agent()
            case [_, _, _, _, "conversations"]:
                return self.data_history.page(query)
            case [_, _, _, _, "conversations", identity]:
                return self.data_history.get(identity)
            case [_, _, _, _, "conversations", identity, "messages"]:
                return self.data_history.messages(identity, query)
        raise RefusalError(f"The demo does not serve {name}.", "NOT_FOUND")

    def post(self, name: str, verb: str, query: dict[str, str], body: bytes) -> JsonObject:
        if verb in ("retrieveToolSchema", "executeTool"):
            from tui.demo.support import app

            return app.execute_tool(body) if verb == "executeTool" else app.retrieve_schema(body)
        if not verb and name.endswith("/conversations") and "conversationId" in query:
            return self.data_history.create(query["conversationId"], body)
        raise RefusalError(f"The demo does not serve {name}.", "NOT_FOUND")
