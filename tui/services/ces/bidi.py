"""The BidiRunSession WebSocket. Only this module of the client knows websockets."""

import asyncio
import base64
import logging
import math
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from python_socks import ProxyError as SocksRefusal
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import (
    ConnectionClosed,
    InvalidProxyStatus,
    InvalidStatus,
    WebSocketException,
)
from websockets.frames import CloseCode

from models.errors import ServiceError
from models.records import Record, Start, latest_start
from models.sockets import Disconnected, Signal
from models.values import Json, JsonObject, to_json_bytes
from tui.config import Profile
from tui.services.ces.closes import explain_close, explain_handshake, is_stale_token
from tui.services.ces.requests import audio_config
from tui.services.ces.service import CesService
from tui.services.ces.split_secrets import SplitSecrets
from tui.services.transport import failures, roles
from tui.services.transport.advice import Situation
from tui.services.transport.background import in_background
from tui.services.transport.client import Client, Request, logger
from tui.services.transport.framing import MAX_FRAME_SIZE, malformed, parse_frame

OPEN_SECONDS = 10
CLOSE_SECONDS = 0.5  # the library would wait ten for a server that does not answer a close
_BACKGROUND_BYTES = 1 << 20  # a larger frame is parsed off the event loop

# The library logs the handshake's headers, and prints a failed ping on the screen.
_NO_LOG = logging.Logger("bidi", logging.CRITICAL + 1)


class _Connect(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        """Refuse a redirect. Older releases of the library would take the token along."""
        return exc


class BidiSocket:
    """A voice call's socket.

    The service checks the token only after the handshake. If it refuses a stale one, none of the
    messages has run, so the socket is opened once more with a new token and they are sent again.
    """

    def __init__(
        self,
        connection: ClientConnection,
        service: CesService,
        situation: Situation,
        reopen: Callable[[], Awaitable[ClientConnection]] | None,
    ) -> None:
        self._connection = connection
        self._service = service
        self._http = service.http
        self._situation = situation
        self._reopen = reopen  # None if no new token can be had
        self._opened_at = time.monotonic()
        self._received = False
        self._unconfirmed: list[bytes] = []  # sent before the service took the call
        self._secrets = SplitSecrets(service.http.redactor)

    def audio_frame(self, samples: bytes) -> Json:
        return {"inputs": [{"audio": base64.b64encode(samples).decode()}]}

    async def send(self, frame: Json) -> None:
        """Send a frame's inputs one by one, marked so that only the last starts the turn."""
        *held, last = map(self._service.controlled, frame["inputs"])
        for item in held:
            await self.write({"realtimeInput": item | {"willContinue": True}})
        await self.write({"realtimeInput": last})

    async def write(self, message: JsonObject) -> None:
        connection, data = self._connection, to_json_bytes(message)
        kept = self._reopen is not None and not self._accepted
        if kept:
            self._unconfirmed.append(data)
        elif self._accepted:
            self._unconfirmed = []
        try:
            await connection.send(data, text=True)
        except ConnectionClosed as closed:
            if not (kept and _refuses_token(closed)):  # or else `receive` sends it again
                raise self._disconnected(closed) from None

    async def receive(self) -> tuple[Json, Signal | None]:
        try:
            data = await self._next_message()
        except ConnectionClosed as closed:
            raise self._disconnected(closed) from None
        large = len(data) > _BACKGROUND_BYTES
        frame = await in_background(lambda: self._parse(data)) if large else self._parse(data)
        self._received = True
        match frame:
            case {"interruptionSignal": dict()}:
                return frame, "interruption"
            case {"goAway": dict()}:
                return frame, "going away"
        return frame, None

    async def aclose(self) -> None:
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(CLOSE_SECONDS):
                    await self._connection.close()
        finally:
            self._connection.transport.abort()

    @property
    def _accepted(self) -> bool:
        """Whether the service has taken the call. It sends no acknowledgement."""
        return self._received or time.monotonic() - self._opened_at > OPEN_SECONDS

    async def _next_message(self) -> bytes:
        try:
            return await self._connection.recv(decode=False)
        except ConnectionClosed as closed:
            if not self._reopen or self._accepted or not _refuses_token(closed):
                raise
        self._opened_at = math.inf  # so that `write` keeps its messages however long this takes
        self._connection = await self._resend(await self._reopen())
        self._reopen, self._opened_at = None, time.monotonic()
        return await self._connection.recv(decode=False)

    async def _resend(self, connection: ClientConnection) -> ClientConnection:
        try:
            while self._unconfirmed:  # `write` may add to it meanwhile
                await connection.send(self._unconfirmed.pop(0), text=True)
        except asyncio.CancelledError:
            connection.transport.abort()
            raise
        return connection

    def _parse(self, data: bytes) -> Json:
        frame = self._secrets.mask(self._http.redactor.frame(parse_frame(data)))
        if failures.is_error(frame):
            failure = failures.stream_failure(frame, self._situation)
            raise ServiceError(self._http.redactor.failure(failure))
        return frame

    def _disconnected(self, closed: ConnectionClosed) -> Disconnected:
        ours = None if closed.rcvd_then_sent else closed.sent
        if ours and ours.code == CloseCode.MESSAGE_TOO_BIG:
            problem = f"has a message above the limit of {MAX_FRAME_SIZE >> 20} MB"
            return Disconnected(malformed(problem), "refused")
        code, reason = (closed.rcvd.code, closed.rcvd.reason) if closed.rcvd else (1006, "")
        logger.info("The call closed with code %d", code)
        reason = self._http.redactor.text(reason)
        error = explain_close(code, reason, self._accepted, self._situation)
        if error.failure.kind == "refused":
            self._http.credentials.forget()  # it has expired, or the advice may be to sign in again
        return error


def _refuses_token(closed: ConnectionClosed) -> bool:
    return closed.rcvd is not None and is_stale_token(closed.rcvd.reason)


async def open_socket(service: CesService, profile: Profile, log: Sequence[Record]) -> BidiSocket:
    """Connect to the session of this log, and send its config. Raises ServiceError."""
    http, start = service.http, latest_start(log)
    config = await service.config(log) | _audio_configs(start, profile)
    situation = http.situation(Request(config["session"], roles.CES_CLIENT))
    path = (
        f"/ws/google.cloud.ces.{profile.api_version}.SessionService"
        f"/BidiRunSession/locations/{start.location}"
    )
    reopen = partial(_connect, http, path, True, situation) if http.credentials.renewable else None
    try:
        connection = await _connect(http, path, False, situation)
    except Disconnected as error:
        if error.failure.status != 401 or not reopen:
            raise
        connection, reopen = await reopen(), None
    socket = BidiSocket(connection, service, situation, reopen)
    with suppress(Disconnected):  # `receive` reports it, after any frames that came first
        await socket.write({"config": config})
    return socket


def _audio_configs(start: Start, profile: Profile) -> JsonObject:
    level = profile.noise_suppression
    suppression = {"noiseSuppressionLevel": level} if level else {}
    return {
        "inputAudioConfig": audio_config(start.input_audio) | suppression,
        "outputAudioConfig": audio_config(start.output_audio),
    }


async def _connect(
    http: Client, path: str, refresh: bool, situation: Situation
) -> ClientConnection:
    headers = await http.headers(refresh=refresh)
    route, secure = await http.route(), http.endpoint.secure
    url = f"{'wss' if secure else 'ws'}://{route.url.partition('://')[2]}{path}"
    tls: dict[str, Any] = {"ssl": route.tls} if secure else {}
    if route.proxy_tls:
        tls["proxy_ssl"] = route.proxy_tls
    logger.info("Calling %s", url)
    try:
        return await _Connect(
            url,
            additional_headers=headers,
            user_agent_header="callboard",
            proxy=route.proxy.url if route.proxy else None,
            compression=None,
            max_size=MAX_FRAME_SIZE,
            open_timeout=OPEN_SECONDS,
            logger=_NO_LOG,
            **tls,
        )
    except InvalidStatus as error:
        status, body = error.response.status_code, bytes(error.response.body)
        if status in (401, 403):
            http.credentials.forget()
        stated = {name.lower(): value for name, value in error.response.headers.raw_items()}
        refusal = explain_handshake(status, stated, body, situation)
        raise Disconnected(http.redactor.failure(refusal.failure), refusal.how) from None
    except (OSError, ValueError, WebSocketException) as error:
        refused = isinstance(error, InvalidProxyStatus) or isinstance(error.__cause__, SocksRefusal)
        failure = http.redactor.failure(route.failure(error, refused))
        raise Disconnected(failure, "dropped") from None
