"""What a session learns about its agent in the background, and the tools that it runs by hand."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from models.description import AgentDescription, AgentTool, DataSource, ToolResult
from models.errors import CallboardError, InputError, ServiceError
from models.events import ServerTool
from models.inputs import Answer, SetVariables
from models.outbox import Outbox
from models.tool_schema import Schema
from models.values import JsonObject
from tui.conversation.log import Log
from tui.conversation.ports import Service
from tui.core.changes import AgentDescribed, Notify, Remark
from tui.core.tasks import Tasks
from tui.typed_toml import nearest

if TYPE_CHECKING:
    from tui.storage.store import Store, Summary

RECENT_SESSIONS = 3
NAME_SECONDS, CHECK_SECONDS = 0.25, 2
_MOST_PROBLEMS = 3


class AgentInfo:
    """Reads nothing until `identify` is called. A failure is kept in `error`, and not raised."""

    def __init__(
        self, log: Log, service: Service | None, outbox: Callable[[], Outbox], notify: Notify
    ) -> None:
        self.description: AgentDescription | None = None
        self.is_whole = False  # whether the description has the sub-agents and tools
        self.error: CallboardError | None = None
        self.recent: list[Summary] = []
        self.last_arguments: dict[str, JsonObject] = {}  # by the tool's full name
        self._log = log
        self._service = service
        self._outbox = outbox
        self._notify = notify
        self._tasks = Tasks()
        self._is_asked = self._may_warn = False

    @property
    def is_denied(self) -> bool:
        return isinstance(self.error, ServiceError) and self.error.failure.status == 403

    def identify(self, keeps_name: bool) -> None:
        """Read the agent's name and version, and record them in the log."""
        if self._service and not self._is_asked:
            self._is_asked = True
            self._tasks.start(self._identify(keeps_name))

    def describe(self) -> None:
        """Read the whole description, or try again after a failure."""
        if self._service and not self.is_whole:
            self._tasks.start(self._describe())

    def list_recent(self, store: "Store") -> None:
        self._tasks.start(self._list_recent(store))

    def check_variables(self, names: Iterable[str]) -> None:
        """Warn of each variable that the app does not declare, once that is known."""
        if self._is_asked and (names := list(names)):
            self._may_warn = True
            self._tasks.start(self._check_variables(names))

    def check_answer(self, answer: Answer) -> None:
        """Warn if an answer that no person has seen goes against its tool's schema."""
        if self._is_asked and not answer.failed:
            self._may_warn = True
            self._tasks.start(self._check_answer(answer))

    async def with_details(self, part: AgentTool | DataSource) -> AgentTool | DataSource:
        """Return a tool with its schemas, or a table with its columns. Raises CallboardError."""
        catalogue = self._live.catalogue
        if isinstance(part, AgentTool):
            return await catalogue.with_schemas(part)
        return await catalogue.with_columns(part)

    def tool_of(self, call: ServerTool) -> AgentTool:
        """Return the tool that made a recorded call. Raises InputError if it is not known."""
        described = self.description or AgentDescription()
        if tool := self._live.catalogue.tool_at(call.name, call.address):
            return next((one for one in described.tools if one.address == tool.address), tool)
        if len(named := described.tools_called(call.name)) == 1:
            return named[0]
        raise InputError(f"The trace does not say which of the app's tools {call.name} is.")

    async def run_tool(self, tool: AgentTool, args: JsonObject) -> ToolResult:
        """Run a server-side tool once, with the session's variables. It is not logged."""
        self.last_arguments[tool.full_name] = args
        variables, outbox = dict(self._log.conversation.variables), self._outbox()
        for unsent in (*outbox.preset, *outbox.staged):
            variables |= unsent.values if isinstance(unsent, SetVariables) else {}
        return await self._live.catalogue.run_tool(tool, args, variables)

    async def settle(self) -> None:
        """Wait a little for the reads under way, and longer if a warning may come of them."""
        if running := self._tasks.running:
            await asyncio.wait(running, timeout=CHECK_SECONDS if self._may_warn else NAME_SECONDS)

    async def aclose(self) -> None:
        self._service, self._is_asked = None, False
        await self._tasks.aclose()

    @property
    def _live(self) -> Service:
        if not self._service:
            raise InputError("This session can only be read.")
        return self._service

    async def _identify(self, keeps_name: bool) -> None:
        try:
            found = await self._live.catalogue.identify()
        except CallboardError as error:
            self.error = error
        else:
            self.description = self.description or found
            start = self._log.conversation.start
            label = start.label if keeps_name else found.name or start.label
            if (label, found.version) != (start.label, start.shown_version):
                self._log.add("named", {"label": label, "version": found.version})
        self._notify(AgentDescribed())

    async def _describe(self) -> None:
        try:
            self.description = await self._live.catalogue.describe()
            self.is_whole, self.error = True, None
        except CallboardError as error:
            self.error = error
        self._notify(AgentDescribed())

    async def _list_recent(self, store: "Store") -> None:
        key, own = self._log.conversation.start.agent_key, self._log.archive
        with suppress(CallboardError):
            found = await asyncio.to_thread(store.search, "", 3 * RECENT_SESSIONS, key, False)
            others = [one for one in found if one.turns and not (own and own.id == one.id)]
            self.recent = others[:RECENT_SESSIONS]
            self._notify(AgentDescribed())

    async def _check_variables(self, names: list[str]) -> None:
        with suppress(CallboardError):
            declared = [one.name for one in (await self._live.catalogue.identify()).variables]
            for name in (name for name in names if name not in declared):
                hint = nearest(name, declared)
                self._warn(f"The app declares no variable {name}, so it is ignored. {hint}")

    async def _check_answer(self, answer: Answer) -> None:
        info = await self._live.catalogue.called_tool(answer.call.address)
        if not (info and info.output_schema):
            return
        schema, value = Schema(info.output_schema), answer.response
        if value.keys() == {"output"} and "output" not in schema.properties:
            value = value["output"]
        if problems := " ".join(map(str, islice(schema.problems(value), _MOST_PROBLEMS))):
            whose = "the draft's" if info.from_draft else "its"
            self._warn(f"The answer to {answer.call.name} goes against {whose} schema: {problems}")

    def _warn(self, text: str) -> None:
        self._notify(Remark(text, is_detail=True))
