"""Sends requests to one of Google's APIs, with credentials, safe retries and limits."""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import aclosing, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import quote, urlencode

from msgspec.structs import replace

from models.errors import Failure, ServiceError
from models.values import Json, JsonObject, Value, to_json_bytes
from tui.config import Profile
from tui.services.transport import failures
from tui.services.transport.advice import MAY_HAVE_RUN, Situation
from tui.services.transport.background import in_background
from tui.services.transport.credentials import Credentials
from tui.services.transport.endpoints import Api, find_endpoint
from tui.services.transport.framing import MAX_VALUES, FrameReader, malformed
from tui.services.transport.redaction import Redactor

if TYPE_CHECKING:
    from tui.services.network.route import Route
    from tui.services.transport.http import Http, Response

MAX_RESPONSE_BYTES = 128 << 20
MAX_RESPONSE_FRAMES = 100_000
MAX_RESPONSE_SECONDS = 1800
RETRY_PAUSES = (0.2, 0.8)
MAX_FETCH_PAUSE = 60  # a lookup that is told to wait longer fails at once
READ_SECONDS = 30  # the longest silence in anything but a turn
_TRANSIENT = (429, 500, 502, 503, 504)  # statuses that a retry may get past
_ERROR_BODY_BYTES = 1 << 16
_DRAIN_SECONDS = 2  # for the rest of a response whose outcome is known
_LOGGED_BYTES = 4000
_DECODED_AT_ONCE = 2 << 20  # a larger message would hold up the keys

logger = logging.getLogger("callboard")


class Request(Value, frozen=True):
    path: str  # after the API's version
    role: str  # to ask for if it is denied
    body: JsonObject | None = None  # None makes it a GET
    query: dict[str, str | list[str]] = {}
    secret_body: JsonObject = {}  # added to the body only for a trusted endpoint

    def __repr__(self) -> str:
        return f"Request({self.path!r})"


class _Refused(ServiceError):
    def __init__(self, failure: Failure, stated_delay: float | None) -> None:
        super().__init__(failure)
        self.stated_delay = stated_delay


class Client:
    def __init__(
        self, service: Api, location: str, profile: Profile, recorded_endpoint: str = ""
    ) -> None:
        self.endpoint = find_endpoint(service, location, profile, recorded_endpoint)
        self.base_url = self.endpoint.url
        self.redactor = Redactor()
        self.credentials = Credentials(profile, self.endpoint, self.redactor)
        self.on_wait: Callable[[float], None] = lambda seconds: None  # the server asked for a pause
        self._service = service
        self._profile = profile
        self._http: Http | None = None
        self._lender: Client | None = None
        self._opening = asyncio.Lock()

    def borrow_from(self, lender: "Client") -> None:
        """Use the sign-in and connections of a client for the same host, and leave them open."""
        self._lender, self.credentials, self.redactor = lender, lender.credentials, lender.redactor

    def sibling(self, service: Api, location: str) -> "Client":
        """Return a client for another of the profile's hosts, which shares this sign-in."""
        client = Client(service, location, self._profile)
        client.on_wait = self.on_wait
        if client.credentials.source == self.credentials.source:
            client.credentials, client.redactor = self.credentials, self.redactor
        return client

    def url(self, request: Request) -> str:
        url = f"{self.base_url}/{self._profile.api_version}/{quote(request.path, safe='/:')}"
        return f"{url}?{urlencode(request.query, doseq=True)}" if request.query else url

    async def headers(self, refresh: bool = False) -> dict[str, str]:
        """Return the credentials that this endpoint may have. Raises ServiceError."""
        return await self.credentials.headers(refresh)

    async def route(self) -> "Route":
        """Return the trust and proxy for this endpoint. Raises ServiceError."""
        return (await self._opened()).route

    async def stream(self, request: Request) -> AsyncGenerator[Json, None]:
        """Run a turn and yield its frames. It is sent again only if it cannot have run."""
        with self._redacting_failures():
            pauses = iter(RETRY_PAUSES)
            while True:
                try:
                    response = await self._accepted(request, self._profile.timeout)
                    break
                except ServiceError as error:
                    if error.failure.status in (401, 403):
                        self.credentials.forget()  # the advice may be to sign in again
                    pause = next(pauses, None)
                    if pause is None or error.failure.kind != "network":
                        raise
                    await _wait_to_retry(error, pause)
            async with aclosing(self._frames(response, request)) as frames:
                async for frame in frames:
                    yield frame

    async def fetch(self, request: Request) -> JsonObject:
        """Make a request that is safe to repeat, and whose answer is one object."""
        with self._redacting_failures():
            pauses = iter(RETRY_PAUSES)
            while True:
                try:
                    return await self._fetch_once(request)
                except ServiceError as error:
                    failure, pause = error.failure, next(pauses, None)
                    transient = failure.kind in ("network", "cut") or failure.status in _TRANSIENT
                    stated = error.stated_delay or 0 if isinstance(error, _Refused) else 0
                    if pause is None or not transient or stated > MAX_FETCH_PAUSE:
                        advice = failure.advice.replace(MAY_HAVE_RUN, "Try again in a moment.")
                        raise ServiceError(replace(failure, advice=advice)) from None
                    if stated:
                        self.on_wait(stated)
                    await _wait_to_retry(error, max(pause, stated))

    async def aclose(self) -> None:
        if http := self._http:
            self._http = None
            await http.aclose()

    def situation(self, request: Request) -> Situation:
        project = request.path.removeprefix("projects/").partition("/")[0]
        return Situation(self._service, self.credentials.source, project, request.role)

    async def _fetch_once(self, request: Request) -> JsonObject:
        response = await self._accepted(request, min(self._profile.timeout, READ_SECONDS))
        return await only_object(self._frames(response, request))

    async def _accepted(self, request: Request, timeout: float) -> "Response":
        """Return a response with the status 200, whose body has not been read."""
        response = await self._send(request, timeout, await self.headers())
        if response.status == 401 and self.credentials.renewable:
            await response.aclose()
            response = await self._send(request, timeout, await self.headers(refresh=True))
        if response.status == 200:
            return response
        body = await _error_body(response)
        failure = failures.refusal(response.status, response.headers, body, self.situation(request))
        raise _Refused(failure, failures.stated_delay(response.headers, body))

    async def _send(self, request: Request, timeout: float, headers: dict[str, str]) -> "Response":
        http = await self._opened()
        url, body = self.url(request), None
        if request.body is None:
            logger.info("GET %s", url)
        else:
            headers = headers | {"Content-Type": "application/json"}
            body = to_json_bytes(request.body)
            logger.info("POST %s (%d bytes)", url, len(body))
            if logger.isEnabledFor(logging.DEBUG):  # as ASCII, since a history is remote text
                logger.debug("Body: %a", self.redactor.text(body.decode())[:_LOGGED_BYTES])
            if request.secret_body and self.endpoint.trusted:
                body = to_json_bytes(request.body | request.secret_body)
        began = time.monotonic()
        response = await http.send(url, headers, body, timeout)
        logger.info("HTTP %d after %.2f s", response.status, time.monotonic() - began)
        return response

    async def _opened(self) -> "Http":
        owner = self._lender or self
        while owner._lender:
            owner = owner._lender
        async with owner._opening:
            http = owner._http = owner._http or await in_background(owner._open)
        self.base_url = http.route.url  # a client certificate changes the host
        return http

    def _open(self) -> "Http":
        from tui.services.network.route import find_route
        from tui.services.transport.http import Http

        endpoint = self.endpoint
        return Http(find_route(endpoint.url, endpoint.trusted, endpoint.default))

    async def _frames(self, response: "Response", request: Request) -> AsyncGenerator[Json, None]:
        reader, size, opening = FrameReader(), 0, b""
        deadline = time.monotonic() + max(MAX_RESPONSE_SECONDS, self._profile.timeout)
        async with aclosing(response), aclosing(response.chunks()) as chunks:
            async for chunk in chunks:
                size += len(chunk)
                opening = opening or chunk
                read = partial(self._read, reader, chunk)
                is_large = reader.unfinished_size + len(chunk) > _DECODED_AT_ONCE
                for frame in await in_background(read) if is_large else read():
                    yield frame
                    if failures.is_error(frame):
                        raise ServiceError(failures.stream_failure(frame, self.situation(request)))
                if reader.problem or reader.closed:
                    # Reading to the end frees the connection, and gets all of an error page.
                    opening += await _read_rest(chunks)
                    break
                _check_limits(size, reader, deadline)
        logger.info("Received %d messages in %d bytes", reader.count, size)
        _check_ending(reader, opening)

    def _read(self, reader: FrameReader, chunk: bytes) -> list[Json]:
        return list(self.redactor.frame(reader.feed(chunk)))

    @contextmanager
    def _redacting_failures(self) -> Iterator[None]:
        """Take secrets out of any failure."""
        try:
            yield
        except ServiceError as error:
            logger.info("Failed: %s", error.failure.cause)
            raise ServiceError(self.redactor.failure(error.failure)) from None


def sign_in_client(profile: Profile) -> Client:
    """Return a client that is only for signing in, which is the same for every API."""
    return Client("ces", "us", profile)


async def only_object(frames: AsyncGenerator[Json, None]) -> JsonObject:
    """Read a response that must be one JSON object. Raises ServiceError."""
    match [frame async for frame in frames]:
        case [dict() as answer]:
            return answer
    raise ServiceError(malformed("is not one JSON object"))


async def _wait_to_retry(error: ServiceError, pause: float) -> None:
    logger.info("Trying again: %s", error.failure.cause)
    await asyncio.sleep(pause)


async def _error_body(response: "Response") -> bytes:
    async with aclosing(response), aclosing(response.chunks()) as chunks:
        return await _read_rest(chunks)


async def _read_rest(chunks: AsyncGenerator[bytes, None]) -> bytes:
    """Return as much of the rest of a response as arrives promptly."""
    body = bytearray()
    with suppress(ServiceError, TimeoutError):
        async with asyncio.timeout(_DRAIN_SECONDS):
            async for chunk in chunks:
                body += chunk
                if len(body) > _ERROR_BODY_BYTES:
                    break
    return bytes(body)


def _check_limits(size: int, reader: FrameReader, deadline: float) -> None:
    if size > MAX_RESPONSE_BYTES:
        limit = f"{MAX_RESPONSE_BYTES >> 20} MB"
    elif reader.values > MAX_VALUES:
        limit = f"{MAX_VALUES:,} values"
    elif reader.count > MAX_RESPONSE_FRAMES:
        limit = f"{MAX_RESPONSE_FRAMES:,} messages"
    elif time.monotonic() > deadline:
        limit = "time"
    else:
        return
    cause = f"The response did not end within the limit of {limit}."
    raise ServiceError(Failure("malformed", cause, "Ask for less, or check the agent for a loop."))


def _check_ending(reader: FrameReader, opening: bytes) -> None:
    match reader.ending():
        case "malformed":
            is_json = opening.lstrip().startswith((b"[", b"{"))
            words = "" if is_json or reader.count else failures.page_text(opening)
            raise ServiceError(malformed(reader.problem, words))
        case "cut":
            cause = "The response stopped before its end."
        case "empty":
            cause = "The response was empty."
        case "whole":
            return
    raise ServiceError(Failure("cut", cause, MAY_HAVE_RUN))
