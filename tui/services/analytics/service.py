"""A data agent, or inline data sources, behind `:chat`."""

import uuid
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing

from models.errors import ServiceError
from models.inputs import Input
from models.records import Record, Start, latest_start
from models.targets import Target
from models.values import Json, JsonObject
from tui.config import Profile
from tui.services.analytics.catalogue import DataCatalogue
from tui.services.analytics.history import earlier_messages
from tui.services.analytics.requests import inline_context, looker_credentials, question
from tui.services.common.history import since_latest_start
from tui.services.transport import roles
from tui.services.transport.client import Client, Request
from tui.services.transport.curl import curl_command

MAX_TITLE = 63  # characters


class AnalyticsService:
    def __init__(self, target: Target, profile: Profile, start: Start) -> None:
        self._target = target
        self._profile = profile
        self._project = target.project or start.project or profile.project
        self._location = target.location or start.location or profile.location
        self._created: set[str] = set()
        self.http = Client("analytics", self._location, profile, start.endpoint)
        version = start.variant or profile.context_version
        self.catalogue = DataCatalogue(self.http, target, profile, version)
        looker = profile.looker_client_id, profile.looker_client_secret, profile.looker_access_token
        for secret in filter(None, looker):
            self.http.redactor.add(secret.reveal())

    def frame(self, inputs: Sequence[Input]) -> Json:
        return question(inputs)

    async def exchange(self, frame: Json, log: Sequence[Record]) -> AsyncGenerator[Json, None]:
        self._project = self._project or await self.http.credentials.project()
        await self._create_conversation(frame, log)
        async with aclosing(self.http.stream(self._chat(frame, log))) as frames:
            async for received in frames:
                yield received

    def curl(self, frame: Json, log: Sequence[Record]) -> str:
        return curl_command(self.http, self._chat(frame, log))

    async def aclose(self) -> None:
        await self.catalogue.aclose()
        await self.http.aclose()

    @property
    def _parent(self) -> str:
        return f"projects/{self._project or 'PROJECT'}/locations/{self._location}"

    def _chat(self, frame: Json, log: Sequence[Record]) -> Request:
        start, profile = latest_start(log), self._profile
        body: JsonObject
        if conversation := self._conversation(start):
            reference = {"conversation": conversation} | self._context(start)
            body = {"messages": [frame], "conversationReference": reference}
        else:
            body = {"messages": [*earlier_messages(log), frame]} | self._context(start)
        if profile.thinking:
            body["thinkingMode"] = profile.thinking.upper()
        role = roles.DATA_AGENT_USER if self._target.kind == "agent" else roles.INLINE_USER
        return Request(f"{self._parent}:chat", role, body, secret_body=looker_credentials(profile))

    def _context(self, start: Start) -> JsonObject:
        if self._target.kind != "agent":
            return {"inlineContext": inline_context(self._target, self._profile)}
        version = (start.variant or self._profile.context_version).upper()
        return {"dataAgentContext": {"dataAgent": self._target.name, "contextVersion": version}}

    def _conversation(self, start: Start) -> str:
        """Return the stored conversation's full name, or "" if the history is kept here."""
        if not start.remote_id or start.reconstructed or self._target.kind != "agent":
            return ""
        if "/" in start.remote_id:
            return start.remote_id
        return f"{self._parent}/conversations/{start.remote_id}"

    async def _create_conversation(self, frame: Json, log: Sequence[Record]) -> None:
        start = latest_start(log)
        name = self._conversation(start)
        if name in ("", start.remote_id) or name in self._created:
            return
        if any(record.kind == "received" for record in since_latest_start(log)):
            return
        title = " ".join(frame["userMessage"]["text"].split())[:MAX_TITLE]
        request = Request(
            f"{self._parent}/conversations",
            roles.CONVERSATION_USER,
            {"agents": [self._target.name], "title": title},
            {"conversationId": start.remote_id, "requestId": str(uuid.uuid4())},
        )
        try:
            await self.http.fetch(request)
        except ServiceError as error:
            if error.failure.status != 409:  # an earlier try made it
                raise
        self._created.add(name)
