"""One HTTP request at a time, with no retry and no redirect. Only this module knows httpx."""

import asyncio
import os
import ssl
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import aclosing
from urllib.parse import urlsplit

import httpx

from models.errors import Failure, ServiceError
from tui.services.endpoints import Endpoint, certificate_file
from tui.services.failures import MAY_HAVE_RUN, PROXY_ADVICE, UNUSABLE_PROXY
from tui.services.framing import malformed

CONNECT_SECONDS = 10
_KEEP_ALIVE_SECONDS = 50  # httpx's 5 would mean a new TLS handshake for every typed turn
_CHUNKS_AT_ONCE = 128
_FIXED_HEADERS = {
    "User-Agent": "callboard",
    "Accept-Encoding": "identity",  # httpx inflates without a limit
}
_CERTIFICATE_ADVICE = (
    "If your network has its own certificate authority, set SSL_CERT_FILE to its PEM file."
)


class Response:
    def __init__(self, response: httpx.Response, patience: float) -> None:
        self.status = response.status_code
        self.headers: Mapping[str, str] = response.headers
        self._response = response
        self._patience = patience

    async def chunks(self) -> AsyncGenerator[bytes, None]:
        if self.headers.get("content-encoding", "identity").lower() != "identity":
            raise ServiceError(malformed("is compressed, which was not asked for"))
        try:
            async with aclosing(_in_bulk(self._response.aiter_raw())) as chunks:
                async for chunk in chunks:
                    yield chunk
        except (httpx.HTTPError, OSError) as error:
            raise ServiceError(_interruption(error, self._patience)) from None

    async def aclose(self) -> None:
        await self._response.aclose()


class Http:
    def __init__(self, endpoint: Endpoint) -> None:
        """This blocks while it loads certificates and modules. Raises ServiceError."""
        self._host = urlsplit(endpoint.url).netloc
        # Loading certificates is slow. A context with none trusts nobody, and costs nothing.
        context = tls_context() if endpoint.secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            self._client = httpx.AsyncClient(
                verify=context,
                trust_env=not endpoint.loopback,  # a proxy would see the token in the clear
                headers=_FIXED_HEADERS,
                limits=httpx.Limits(keepalive_expiry=_KEEP_ALIVE_SECONDS),
            )
        except (ImportError, ValueError, httpx.InvalidURL):  # their words may hold a password
            raise ServiceError(Failure("network", UNUSABLE_PROXY, PROXY_ADVICE)) from None

    async def send(
        self, url: str, headers: Mapping[str, str], body: bytes | None, patience: float
    ) -> Response:
        """POST a body, or else GET. `patience` is the longest silence, in seconds."""
        timeout = httpx.Timeout(patience, connect=min(patience, CONNECT_SECONDS))
        try:
            request = self._client.build_request(
                "GET" if body is None else "POST",
                url,
                content=body,
                headers=headers,
                timeout=timeout,
            )
            return Response(await self._client.send(request, stream=True), patience)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise ServiceError(self._unreachable(error)) from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            raise ServiceError(_interruption(error, patience)) from None

    async def aclose(self) -> None:
        await self._client.aclose()

    def _unreachable(self, error: Exception) -> Failure:
        words = str(error)
        if isinstance(error, httpx.ProxyError):
            cause, advice = f"The proxy refused to connect to {self._host}.", PROXY_ADVICE
        elif "CERTIFICATE_VERIFY_FAILED" in words:
            cause, advice = f"The certificate of {self._host} is not trusted.", _CERTIFICATE_ADVICE
        else:
            cause = f"Cannot reach {self._host}. Nothing was sent."
            advice = "Check the network and the address, and HTTPS_PROXY if you use a proxy."
        return Failure("network", cause, advice, words)


async def _in_bulk(chunks: AsyncIterator[bytes]) -> AsyncGenerator[bytes, None]:
    """Join the chunks that have already arrived, since each costs more than its bytes do."""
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


def tls_context() -> ssl.SSLContext:
    """Trusts the authorities that the environment names, or else certifi's."""
    file = certificate_file()
    try:
        return ssl.create_default_context(cafile=file) if file else httpx.create_ssl_context()
    except OSError as error:
        cause = f"Cannot read the certificates in {file or os.environ.get('SSL_CERT_DIR')}."
        raise ServiceError(Failure("network", cause, _CERTIFICATE_ADVICE, str(error))) from None


def _interruption(error: Exception, patience: float) -> Failure:
    if isinstance(error, httpx.TimeoutException):
        cause = f"The service was silent for {patience:g} s."
        return Failure("cut", cause, f"{MAY_HAVE_RUN} To wait longer, raise `timeout`.")
    return Failure("cut", "The connection broke before the response ended.", MAY_HAVE_RUN)
