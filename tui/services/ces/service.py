"""A CES app, over HTTP."""

from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from functools import partial

from models.inputs import Input
from models.records import Record, Start, latest_start
from models.targets import Target
from models.values import Json, JsonObject
from tui.config import Profile
from tui.conversation.ports import Translate
from tui.services.ces.catalogue import AppCatalogue
from tui.services.ces.history import historical_contexts, needs_history
from tui.services.ces.requests import session_config, session_inputs
from tui.services.ces.split_secrets import SplitSecrets
from tui.services.transport import roles
from tui.services.transport.background import in_background
from tui.services.transport.client import Client, Request
from tui.services.transport.curl import curl_command


class CesService:
    def __init__(
        self, target: Target, profile: Profile, start: Start, translator: Callable[[], Translate]
    ) -> None:
        self.http = Client("ces", target.location, profile, start.endpoint)
        self._target = target
        self._profile = profile
        self._translator = translator
        self.catalogue = AppCatalogue(self.http, target)

    def frame(self, inputs: Sequence[Input]) -> Json:
        return {"inputs": session_inputs(inputs)}

    def controlled(self, item: JsonObject) -> JsonObject:
        """Return an input as it is sent. The setting goes with each, since any may be the first."""
        return item if self._profile.app_logs else item | {"recordingControl": "RECORDING_DISABLED"}

    async def config(self, log: Sequence[Record]) -> JsonObject:
        """Return the SessionConfig for the next request or call."""
        if needs_history(log):  # rebuilding a long one would hold up the keys
            return await in_background(partial(self._config, list(log)))
        return self._config(log)

    def _config(self, log: Sequence[Record]) -> JsonObject:
        config = session_config(self._target, self._profile, latest_start(log))
        if history := historical_contexts(log, self._translator()):
            config["historicalContexts"] = history
        return config

    async def exchange(self, frame: Json, log: Sequence[Record]) -> AsyncGenerator[Json, None]:
        secrets = SplitSecrets(self.http.redactor)
        request = self._request(frame, await self.config(log))
        async with aclosing(self.http.stream(request)) as frames:
            async for received in frames:
                yield secrets.mask(received)

    def curl(self, frame: Json, log: Sequence[Record]) -> str:
        return curl_command(self.http, self._request(frame, self._config(log)))

    async def aclose(self) -> None:
        await self.catalogue.aclose()
        await self.http.aclose()

    def _request(self, frame: Json, config: JsonObject) -> Request:
        method = "streamRunSession" if self._profile.streaming else "runSession"
        body = {"config": config, "inputs": [self.controlled(i) for i in frame["inputs"]]}
        return Request(f"{config['session']}:{method}", roles.CES_CLIENT, body)
