"""What a service can tell about an agent, apart from any one session."""

from typing import Protocol

from models.description import AgentDescription, AgentTool, DataSource, ToolResult
from models.events import JobCost, JobName
from models.records import Record, Start
from models.server_conversations import ConversationPage
from models.values import JsonObject


class Catalogue(Protocol):
    """Each method raises CallboardError. Descriptions are read once, and then remembered."""

    async def identify(self) -> AgentDescription:
        """Return at least the name, description, version and variables, with few requests."""

    async def describe(self) -> AgentDescription:
        """Return all but the schemas and columns that take a request each."""

    async def with_schemas(self, tool: AgentTool) -> AgentTool: ...

    async def with_columns(self, source: DataSource) -> DataSource: ...

    async def called_tool(self, address: JsonObject) -> AgentTool | None:
        """Look up the tool that a tool call names. Return None if it cannot be read."""

    async def job_cost(self, name: JobName) -> JobCost: ...

    def tool_by_id(self, identity: str) -> AgentTool:
        """Return a tool that can be run without reading it, for a user who may not."""

    def tool_at(self, name: str, address: JsonObject) -> AgentTool | None:
        """Return the tool that a recorded call names, or None if its address is of no use."""

    async def run_tool(
        self, tool: AgentTool, args: JsonObject, variables: JsonObject
    ) -> ToolResult:
        """Run a server-side tool. A request that may have reached it is never repeated."""

    async def conversations(self, search: str = "", page: str = "") -> ConversationPage: ...

    async def agent_of(self, conversation: str) -> str:
        """Return the resource name of the agent that a conversation, by its full name, is with."""

    async def conversation(self, name: str, start: Start) -> list[Record]:
        """Return one conversation, by its id or full name, as a log that begins with `start`."""
