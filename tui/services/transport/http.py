"""Sends HTTP requests with httpx, with no retry and no redirect."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import ExitStack, aclosing
from typing import Any

import httpx
from socksio import SOCKSError

from models.errors import Failure, ServiceError
from tui.services.network.route import Route, wants_client_certificate
from tui.services.transport.advice import MAY_HAVE_RUN
from tui.services.transport.framing import malformed

CONNECT_SECONDS = 10
# httpx lets the last of these through when a SOCKS proxy answers in another protocol.
REQUEST_ERRORS = (httpx.HTTPError, httpx.InvalidURL, OSError, SOCKSError)
_KEEP_ALIVE_SECONDS = 50  # httpx's 5 would mean a new TLS handshake for every typed turn
_CHUNKS_AT_ONCE = 128
_FIXED_HEADERS = {
    "User-Agent": "callboard",
    "Accept-Encoding": "identity",  # httpx inflates without a limit
}


def client_options(route: Route) -> dict[str, Any]:
    """Return the arguments that make an httpx client follow a route."""
    return {
        "verify": route.tls,
        "proxy": httpx.Proxy(route.proxy.url, ssl_context=route.proxy_tls) if route.proxy else None,
        "trust_env": False,
        "headers": _FIXED_HEADERS,
        "limits": httpx.Limits(keepalive_expiry=_KEEP_ALIVE_SECONDS),
    }


class Response:
    def __init__(self, response: httpx.Response, timeout: float, release: ExitStack) -> None:
        self.status = response.status_code
        self.headers: Mapping[str, str] = response.headers
        self._response = response
        self._timeout = timeout
        self._release = release

    async def chunks(self) -> AsyncGenerator[bytes, None]:
        if self.headers.get("content-encoding", "identity").lower() != "identity":
            raise ServiceError(malformed("is compressed, which was not asked for"))
        try:
            async with aclosing(_in_bulk(self._response.aiter_raw())) as chunks:
                async for chunk in chunks:
                    yield chunk
        except (httpx.HTTPError, OSError) as error:
            raise ServiceError(_interruption(error, self._timeout)) from None

    async def aclose(self) -> None:
        with self._release:
            await self._response.aclose()


class Http:
    """Gives each request that is under way an httpx client of its own, and reuses the idle ones.

    One client would go through all its connections at each request, which is slow with many.
    """

    def __init__(self, route: Route) -> None:
        """Make the client. This blocks while httpx imports its transport."""
        self.route = route
        self._clients: list[httpx.AsyncClient] = []
        self._idle = [self._new_client()]

    async def send(
        self, url: str, headers: Mapping[str, str], body: bytes | None, timeout: float
    ) -> Response:
        """POST a body, or else GET. `timeout` is the longest silence, in seconds."""
        # httpx's own limit on connecting leaves out the exchange with a proxy.
        connecting = asyncio.timeout(CONNECT_SECONDS)
        sent = False

        async def trace(event: str, details: dict[str, Any]) -> None:
            nonlocal sent
            starts = event == "http11.send_request_headers.started"
            if starts and details["request"].method != b"CONNECT" and not connecting.expired():
                sent = True
                connecting.reschedule(None)

        client, release = self._idle.pop() if self._idle else self._new_client(), ExitStack()
        release.callback(self._idle.append, client)
        try:
            request = client.build_request(
                "GET" if body is None else "POST",
                url,
                content=body,
                headers=headers,
                timeout=timeout,
                extensions={"trace": trace},
            )
            async with connecting:
                response = await client.send(request, stream=True)
            return Response(response, timeout, release.pop_all())
        except REQUEST_ERRORS as error:
            if sent and not wants_client_certificate(error):
                raise ServiceError(_interruption(error, timeout)) from None
            refused = isinstance(error, httpx.ProxyError)
            raise ServiceError(self.route.failure(error, refused)) from None
        finally:
            release.close()

    async def aclose(self) -> None:
        for client in self._clients:
            await client.aclose()

    def _new_client(self) -> httpx.AsyncClient:
        self._clients.append(httpx.AsyncClient(**client_options(self.route)))
        return self._clients[-1]


async def _in_bulk(chunks: AsyncIterator[bytes]) -> AsyncGenerator[bytes, None]:
    """Join the chunks that have already arrived, because each chunk has a fixed cost to handle."""
    arrived: asyncio.Queue[bytes] = asyncio.Queue(_CHUNKS_AT_ONCE)

    async def read() -> Exception | None:
        error = None
        try:
            async for chunk in chunks:
                await arrived.put(chunk)
        except Exception as caught:
            error = caught
        await arrived.put(b"")
        return error

    reading = asyncio.create_task(read())
    try:
        while not (reading.done() and arrived.empty()):
            batch = [await arrived.get()]
            batch += [arrived.get_nowait() for _ in range(arrived.qsize())]
            if joined := b"".join(batch):
                yield joined
        if error := reading.result():
            raise error
    finally:
        reading.cancel()
        await asyncio.wait([reading])


def _interruption(error: Exception, timeout: float) -> Failure:
    if isinstance(error, httpx.TimeoutException):
        cause = f"The service was silent for {timeout:g} s."
        return Failure("cut", cause, f"{MAY_HAVE_RUN} To wait longer, raise `timeout`.")
    return Failure("cut", "The connection broke before the response ended.", MAY_HAVE_RUN)
