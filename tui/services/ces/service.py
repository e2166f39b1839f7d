"""A CES app, over HTTP."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing

from models.inputs import Input, ToolCall
from models.records import Record, Start, latest_start
from models.targets import Target
from models.tool_info import ToolInfo
from models.values import Json, JsonObject, to_json
from tui.config import Profile
from tui.services import roles
from tui.services.ces.history import historical_contexts
from tui.services.ces.requests import session_config, session_inputs
from tui.services.ces.split_secrets import SplitSecrets
from tui.services.ces.tools import look_up_tool
from tui.services.client import Client, Request
from tui.services.curl import curl_command

LOOKUPS_AT_ONCE = 4  # more could fill the pool of connections, and hold up the turn


class CesService:
    resends_on_quota = False  # the quota is on tokens, so a tool may have run before it struck

    def __init__(self, target: Target, profile: Profile, start: Start) -> None:
        self.http = Client("ces", target.location, profile, start.endpoint)
        self._target = target
        self._profile = profile
        self._lookups: dict[str, asyncio.Task[ToolInfo | None]] = {}
        self._lookup_slots = asyncio.Semaphore(LOOKUPS_AT_ONCE)

    def frame(self, inputs: Sequence[Input]) -> Json:
        return {"inputs": session_inputs(inputs)}

    def config(self, log: Sequence[Record]) -> JsonObject:
        """The SessionConfig for the next request or call."""
        config = session_config(self._target, self._profile, latest_start(log))
        if history := historical_contexts(log):
            config["historicalContexts"] = history
        return config

    async def exchange(self, frame: Json, log: Sequence[Record]) -> AsyncGenerator[Json, None]:
        secrets = SplitSecrets(self.http.redactor)
        async with aclosing(self.http.stream(self._request(frame, log))) as frames:
            async for received in frames:
                yield secrets.mask(received)

    async def describe_tool(self, call: ToolCall) -> ToolInfo | None:
        key = to_json([call.address.get("tool"), call.address.get("toolsetTool")])
        if key not in self._lookups:
            self._lookups[key] = asyncio.create_task(self._look_up(call))
        return await asyncio.shield(self._lookups[key])

    def curl(self, frame: Json, log: Sequence[Record]) -> str:
        return curl_command(self.http, self._request(frame, log))

    async def aclose(self) -> None:
        lookups, self._lookups = self._lookups.values(), {}
        for lookup in lookups:
            lookup.cancel()
        await asyncio.gather(*lookups, return_exceptions=True)
        await self.http.aclose()

    async def _look_up(self, call: ToolCall) -> ToolInfo | None:
        async with self._lookup_slots:
            return await look_up_tool(self.http, self._target.name, call.address)

    def _request(self, frame: Json, log: Sequence[Record]) -> Request:
        config = self.config(log)
        method = "streamRunSession" if self._profile.streaming else "runSession"
        body = {"config": config, "inputs": frame["inputs"]}
        return Request(f"{config['session']}:{method}", roles.CES_CLIENT, body)
