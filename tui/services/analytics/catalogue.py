"""Reads what a data agent is made of, and the conversations that are stored with it."""

import asyncio

from msgspec.structs import replace

from models.description import AgentDescription, AgentTool, DataSource, SourceColumn, ToolResult
from models.errors import InputError, ServiceError
from models.events import JobCost, JobName
from models.records import Record, Start
from models.server_conversations import ConversationPage, ServerConversation, newest_first
from models.targets import Target, conversation_id
from models.values import JsonObject
from models.wire.raw import list_at, object_at, objects_at, resource_id, text_at
from tui.config import Profile
from tui.services.analytics.bigquery import BigQuery
from tui.services.analytics.description import bigquery_table, columns_in, describe_data_agent
from tui.services.analytics.requests import inline_context
from tui.services.transport import roles
from tui.services.transport.client import Client, Request
from tui.services.transport.paging import all_pages, page_request
from tui.services.transport.shared_reads import SharedReads

PAGES_AT_ONCE = 10  # the list holds other agents' conversations too, so a page may have none
_NO_TOOLS = "A data agent has no tools to run."


class DataCatalogue:
    def __init__(self, client: Client, target: Target, profile: Profile, version: str) -> None:
        self._client = client
        self._target = target
        self._profile = profile
        self._version = version
        self._bigquery = BigQuery(client, profile)
        self._reads = SharedReads()

    async def identify(self) -> AgentDescription:
        if self._target.kind != "agent":
            return describe_data_agent({}, inline_context(self._target, self._profile), "")
        request = Request(self._target.name, roles.DATA_AGENT_VIEWER)
        agent = await self._reads.once("agent", lambda: self._client.fetch(request))
        context = object_at(object_at(agent, "dataAnalyticsAgent"), f"{self._version}Context")
        return describe_data_agent(agent, context, self._version)

    async def describe(self) -> AgentDescription:
        described = await self.identify()
        unread: list[str] = []

        async def tables_of(source: DataSource) -> list[DataSource]:
            if not source.address or "tableId" in source.address:
                return [source]
            try:
                async with self._reads.slots:
                    tables, more = await self._reads.once(
                        source.name, lambda: self._bigquery.tables(source.address)
                    )
            except ServiceError as error:
                cause = error.failure.cause
                unread.append(f"The tables of {source.name} could not be listed. {cause}")
                return [replace(source, address={})]
            if more:
                unread.append(f"Only the first {len(tables):,} tables of {source.name} are listed.")
            return [*map(bigquery_table, tables)] or [replace(source, address={})]

        found = await asyncio.gather(*map(tables_of, described.sources))
        sources = tuple(source for listed in found for source in listed)
        return replace(described, sources=sources, unread=tuple(sorted(unread)))

    async def with_columns(self, source: DataSource) -> DataSource:
        """Return the source with BigQuery's columns. The agent's own descriptions are kept."""
        if not source.address:
            return source
        async with self._reads.slots:
            table = await self._reads.once(
                source.name, lambda: self._bigquery.table(source.address)
            )
        columns = {column.name: column for column in columns_in(object_at(table, "schema"))}
        for own in source.columns:
            known = columns.get(own.name, own)
            about = own.description or known.description
            columns[own.name] = SourceColumn(own.name, known.type or own.type, about)
        about = source.description or text_at(table, "description")
        return replace(source, description=about, columns=tuple(columns.values()), address={})

    async def with_schemas(self, tool: AgentTool) -> AgentTool:
        return tool

    async def called_tool(self, address: JsonObject) -> AgentTool | None:
        return None

    async def job_cost(self, name: JobName) -> JobCost:
        async with self._reads.slots:
            return await self._bigquery.job_cost(name)

    def tool_by_id(self, identity: str) -> AgentTool:
        raise InputError(_NO_TOOLS)

    def tool_at(self, name: str, address: JsonObject) -> AgentTool | None:
        return None

    async def run_tool(
        self, tool: AgentTool, args: JsonObject, variables: JsonObject
    ) -> ToolResult:
        raise InputError(_NO_TOOLS)

    async def conversations(self, search: str = "", page: str = "") -> ConversationPage:
        """Return a page of conversations. The service cannot search, so they are matched here."""
        request = Request(self._collection, roles.CONVERSATION_USER)
        wanted = (resource_id(search) if "/conversations/" in search else search).casefold().split()
        found: list[ServerConversation] = []
        for _ in range(PAGES_AT_ONCE):
            listed = await self._client.fetch(page_request(request, page))
            own = map(_summary, filter(self._is_own, objects_at(listed, "conversations")))
            found = [c for c in own if all(w in f"{c.id} {c.title}".casefold() for w in wanted)]
            if not (page := text_at(listed, "nextPageToken")) or found:
                break
        return ConversationPage(newest_first(found), page)

    async def agent_of(self, conversation: str) -> str:
        name = f"{self._collection}/{conversation_id(conversation)}"
        found = await self._client.fetch(Request(name, roles.CONVERSATION_USER))
        if not (agent := resource_id(next(iter(list_at(found, "agents")), ""))):
            raise InputError(f"{conversation} does not say which data agent it is with.")
        return f"{self._target.name.rpartition('/')[0]}/{agent}"

    async def conversation(self, name: str, start: Start) -> list[Record]:
        from tui.services.analytics.logged import log_from_messages

        name = f"{self._collection}/{conversation_id(name)}"
        request = Request(f"{name}/messages", roles.CONVERSATION_USER)
        messages = await all_pages(self._client, request, "messages")
        # They come newest first. Sorting by time would shuffle those of one instant.
        return log_from_messages(replace(start, remote_id=name), messages[::-1])

    async def aclose(self) -> None:
        await self._reads.aclose()
        await self._bigquery.aclose()

    @property
    def _collection(self) -> str:
        if self._target.kind != "agent":
            raise InputError("Only an app or a data agent has conversations on the server.")
        return f"projects/{self._target.project}/locations/{self._target.location}/conversations"

    def _is_own(self, conversation: JsonObject) -> bool:
        return resource_id(self._target.name) in map(resource_id, list_at(conversation, "agents"))


def _summary(item: JsonObject) -> ServerConversation:
    from models.wire.base import epoch_seconds

    time = epoch_seconds(item.get("lastUsedTime") or item.get("createTime"))
    return ServerConversation(resource_id(item.get("name")), time, title=text_at(item, "title"))
