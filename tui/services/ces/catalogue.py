"""Reads what a CES app is made of and the conversations that it logged, and runs its tools."""

import asyncio
import re
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from msgspec import to_builtins
from msgspec.structs import replace

from models.description import AgentDescription, AgentTool, DataSource, ToolResult
from models.errors import InputError, ServiceError
from models.events import JobCost, JobName
from models.records import Record, Start
from models.server_conversations import ConversationPage
from models.targets import Target, conversation_id
from models.values import JsonObject, to_json
from models.wire.raw import object_at, objects_at, resource_id, text_at
from tui.services.ces.description import describe_app, experiment_warning
from tui.services.ces.tools import display_name, read_tool, schema_at
from tui.services.transport.background import in_background
from tui.services.transport.client import Client, Request, only_object
from tui.services.transport.framing import malformed
from tui.services.transport.paging import all_pages
from tui.services.transport.roles import CES_CLIENT, CES_VIEWER
from tui.services.transport.shared_reads import SharedReads

_ID = re.compile(r"\w[\w.-]*", re.ASCII)


class _Version(NamedTuple):
    """The version of the app that answers."""

    label: str
    snapshot: JsonObject  # the draft's holds only the app, since its parts are listed apart
    is_draft: bool
    warnings: list[str]


class AppCatalogue:
    def __init__(self, client: Client, target: Target) -> None:
        self._client = client
        self._app = target.name
        self._deployment = target.deployment
        self._reads = SharedReads()

    async def identify(self) -> AgentDescription:
        version = await self._version()
        return describe_app({"app": version.snapshot.get("app")}, version.label)

    async def describe(self) -> AgentDescription:
        return await self._reads.once("description", self._describe)

    async def with_schemas(self, tool: AgentTool) -> AgentTool:
        if not tool.lacks_details:
            return tool
        request = Request(f"{self._app}:retrieveToolSchema", CES_VIEWER, tool.address)
        found = await self._reads.once(to_json(tool.address), lambda: self._fetch(request))
        return replace(
            tool,
            input_schema=object_at(found, "inputSchema"),
            output_schema=schema_at(found, "outputSchema"),
            from_draft=await self._draft_may_differ(),
        )

    async def with_columns(self, source: DataSource) -> DataSource:
        return source

    async def called_tool(self, address: JsonObject) -> AgentTool | None:
        """Return the tool that a tool call names, as the answering version has it, or None."""
        with suppress(ServiceError):
            if member := object_at(address, "toolsetTool"):
                return await self.with_schemas(AgentTool("", address={"toolsetTool": member}))
            identity = resource_id(address.get("tool"))
            if self._deployment:
                with suppress(ServiceError):
                    for raw in objects_at((await self._version()).snapshot, "tools"):
                        if resource_id(raw.get("name")) == identity:
                            return read_tool(raw, self._app)
            tool = read_tool(await self._get("tools", identity), self._app)
            return replace(tool, from_draft=await self._draft_may_differ())
        return None

    async def job_cost(self, name: JobName) -> JobCost:
        raise InputError("A CES app runs no BigQuery jobs.")

    def tool_by_id(self, identity: str) -> AgentTool:
        toolset, _, tool = identity.rpartition("/")
        if not all(map(_ID.fullmatch, identity.split("/", 1))):
            raise InputError(f"{identity} is not a tool's id, or TOOLSET_ID/TOOL_ID.")
        return read_tool({"name": tool}, self._app, {"name": toolset} if toolset else None)

    def tool_at(self, name: str, address: JsonObject) -> AgentTool | None:
        identity = resource_id(address.get("tool"))
        if member := object_at(address, "toolsetTool"):
            identity = f"{resource_id(member.get('toolset'))}/{text_at(member, 'toolId')}"
        with suppress(InputError):
            return replace(self.tool_by_id(identity), name=name)
        return None

    async def run_tool(
        self, tool: AgentTool, args: JsonObject, variables: JsonObject
    ) -> ToolResult:
        body = tool.address | {"args": args}
        if variables:
            body["variables"] = to_builtins(variables, builtin_types=(Decimal,))  # TOML has dates
        # `fetch` would try again after a failure, and the tool might then run twice.
        request = Request(f"{self._app}:executeTool", CES_CLIENT, body)
        result = await only_object(self._client.stream(request))
        return ToolResult(
            *(object_at(result, key) for key in ("response", "variables", "citations"))
        )

    async def conversations(self, search: str = "", page: str = "") -> ConversationPage:
        from tui.services.ces.conversations import find_conversations

        return await find_conversations(self._client, self._app, search.strip(), page)

    async def agent_of(self, conversation: str) -> str:
        return self._app

    async def conversation(self, name: str, start: Start) -> list[Record]:
        from tui.services.ces.logged import called_tools, log_from_conversation

        identity = conversation_id(name)
        request = Request(f"{self._app}/conversations/{identity}", CES_VIEWER)
        logged = await self._client.fetch(request)
        called = called_tools(logged)
        tools = await asyncio.gather(*(self.called_tool({"tool": tool}) for tool in called))
        on_client = {name: tool.client for name, tool in zip(called, tools, strict=True) if tool}
        deployment = resource_id(logged.get("deployment"))
        start = replace(start, remote_id=identity, variant=deployment or "draft")
        return await in_background(lambda: log_from_conversation(start, logged, on_client))

    async def aclose(self) -> None:
        await self._reads.aclose()

    async def _fetch(self, request: Request) -> JsonObject:
        async with self._reads.slots:
            return await self._client.fetch(request)

    def _path(self, collection: str, identity: str) -> str:
        """Return the path of one of the app's own resources, from an id that the server gave."""
        if not _ID.fullmatch(identity):
            raise ServiceError(malformed(f"names none of the app's {collection}"))
        return f"{self._app}/{collection}/{identity}"

    async def _get(self, collection: str, identity: str) -> JsonObject:
        request = Request(self._path(collection, identity), CES_VIEWER)
        return await self._reads.once(request.path, lambda: self._fetch(request))

    async def _version(self) -> _Version:
        label, warnings = "draft", []
        if self._deployment:
            deployment = await self._get("deployments", self._deployment)
            name = text_at(deployment, "displayName") or self._deployment
            label, warnings = f"{name} (draft)", experiment_warning(deployment)
            if (identity := resource_id(deployment.get("appVersion"))) not in ("", "-"):
                version = await self._get("versions", identity)
                label = f"{name} ({text_at(version, 'displayName') or identity})"
                return _Version(label, object_at(version, "snapshot"), False, warnings)
        app = await self._reads.once("app", lambda: self._fetch(Request(self._app, CES_VIEWER)))
        return _Version(label, {"app": app}, True, warnings)

    async def _draft_may_differ(self) -> bool:
        with suppress(ServiceError):
            return bool(self._deployment) and not (await self._version()).is_draft
        return True

    async def _describe(self) -> AgentDescription:
        version = await self._version()
        snapshot, unread = version.snapshot, list[str]()

        async def listed(collection: str) -> list[JsonObject]:
            request = Request(f"{self._app}/{collection}", CES_VIEWER)
            try:
                return await all_pages(self._client, request, collection)
            except ServiceError as error:
                unread.append(f"The {collection} could not be listed. {error.failure.cause}")
                return []

        async def members(toolset: JsonObject) -> list[AgentTool]:
            try:
                found = await self._toolset_tools(resource_id(toolset.get("name")))
            except ServiceError as error:
                name = display_name(toolset)
                unread.append(f"The tools of {name} could not be listed. {error.failure.cause}")
                return []
            tools = (read_tool(raw, self._app, toolset) for raw in found)
            return [replace(tool, from_draft=not version.is_draft) for tool in tools]

        if version.is_draft:
            parts = ("agents", "tools", "toolsets")
            lists = await asyncio.gather(*map(listed, parts))
            snapshot = snapshot | dict(zip(parts, lists, strict=True))
        tools = [read_tool(raw, self._app) for raw in objects_at(snapshot, "tools")]
        for found in await asyncio.gather(*map(members, objects_at(snapshot, "toolsets"))):
            tools += found
        described = describe_app(snapshot, version.label, tools, sorted(unread))
        return replace(described, problems=(*version.warnings, *described.problems))

    async def _toolset_tools(self, identity: str) -> list[JsonObject]:
        request = Request(f"{self._path('toolsets', identity)}:retrieveTools", CES_VIEWER, {})
        return objects_at(await self._fetch(request), "tools")
