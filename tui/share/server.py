"""The HTTP and WebSocket server. Every request passes one gate before anything is served."""

import asyncio
import logging
from hmac import compare_digest
from http import HTTPStatus
from typing import Any
from weakref import WeakKeyDictionary

from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.datastructures import Headers
from websockets.http11 import Request, Response
from websockets.protocol import Event

from tui.share.address import Address
from tui.share.files import File, scripts, text_file
from tui.share.limits import FRAME_BYTES, FRAMES_IN_TEN_SECONDS, Allowance, RequestSchedule
from tui.share.link import Link

MOST_UNIDENTIFIED = 128  # connections that have not yet shown a link
_READ_BYTES = 4096

_FORBIDDEN = text_file("text/plain", "This page is not served under that name, or to that site.\n")
_NOT_FOUND = text_file(
    "text/plain", "This link has ended, or is not complete. Ask for a new one.\n"
)
_TOO_MANY = text_file("text/plain", "There are too many requests. Try again in a moment.\n")
_MOVED = text_file("text/plain", "")
_HEADERS = {
    "Cache-Control": "no-store",
    "Connection": "close",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "X-Robots-Tag": "noindex",
}

# The library would log each request's path, which holds the link, over the screen.
_SILENT = logging.Logger("share", logging.CRITICAL + 1)


class _Connection(ServerConnection):
    """Drops a flood of frames. The library would parse them all at once, and answer every ping."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._frames = Allowance(FRAMES_IN_TEN_SECONDS, 10)

    def data_received(self, data: bytes) -> None:
        for start in range(0, len(data), _READ_BYTES):
            if not self.transport.is_closing():
                super().data_received(data[start : start + _READ_BYTES])

    def process_event(self, event: Event) -> None:
        if self._frames.take():
            super().process_event(event)
        else:
            self.transport.abort()


class PageServer:
    def __init__(self, address: Address) -> None:
        self.address = address
        self.links: list[Link] = []
        self._server: Server | None = None
        self._schedule = RequestSchedule()
        self._admitted: WeakKeyDictionary[ServerConnection, Link] = WeakKeyDictionary()
        self._unidentified: WeakKeyDictionary[ServerConnection, None] = WeakKeyDictionary()

    async def start(self) -> None:
        """Begin to listen. Raises InputError if that cannot be done."""
        self._server = await serve(
            lambda socket: self._admitted[socket].serve(socket),
            sock=await asyncio.to_thread(self.address.listen),
            ssl=self.address.tls,
            process_request=self._respond,
            create_connection=self._new_connection,  # type: ignore[arg-type]
            server_header=None,
            max_size=FRAME_BYTES,
            close_timeout=1,
            logger=_SILENT,
        )

    def url(self, link: Link) -> str:
        return f"{self.address.base_url}/{link.token}/"

    async def aclose(self) -> None:
        if self._server:
            self._server.close()
            for connection in list(self._unidentified):  # or closing would wait for each request
                _drop(connection)
            await self._server.wait_closed()

    def _new_connection(self, *arguments: Any, **options: Any) -> ServerConnection:
        """Return a new connection. Past the limit, drop the oldest one that has shown no link."""
        if len(self._unidentified) >= MOST_UNIDENTIFIED:
            _drop(oldest := next(iter(self._unidentified)))
            del self._unidentified[oldest]
        connection = _Connection(*arguments, **options)
        self._unidentified[connection] = None
        return connection

    async def _respond(self, connection: ServerConnection, request: Request) -> Response | None:
        """Return the response to a request, or None to open its WebSocket."""
        path = request.path.partition("?")[0]
        if path.startswith(f"{self.address.public_path}/"):  # a proxy may or may not remove it
            path = path.removeprefix(self.address.public_path)
        token, slash, name = path[1:].partition("/")
        is_own = self._is_from_the_page(connection, request, needs_origin=name == "socket")
        link = self._link_with(token) if is_own else None
        if link:
            self._unidentified.pop(connection, None)
        # Behind a tunnel all have one address. Those without the link still delay nobody with it.
        if (wait := self._schedule.book((link, connection.remote_address[0]))) is None:
            return _response(request, HTTPStatus.TOO_MANY_REQUESTS, _TOO_MANY)
        await asyncio.sleep(wait)
        if not is_own:
            return _response(request, HTTPStatus.FORBIDDEN, _FORBIDDEN)
        if not link:
            return _response(request, HTTPStatus.NOT_FOUND, _NOT_FOUND)

        if not slash:  # the page's addresses are relative
            return _response(request, HTTPStatus.TEMPORARY_REDIRECT, _MOVED, Location=f"{token}/")
        if name == "socket":
            self._admitted[connection] = link
            return None
        if file := scripts().get(name) if name else link.page:
            return _response(request, HTTPStatus.OK, file)
        return _response(request, HTTPStatus.NOT_FOUND, _NOT_FOUND)

    def _is_from_the_page(
        self, connection: ServerConnection, request: Request, needs_origin: bool
    ) -> bool:
        """Whether Host and Origin are the page's own, and not those of another site."""
        own = self.address.origins(connection.local_address[0])
        hosts, origins = request.headers.get_all("Host"), request.headers.get_all("Origin")
        if len(hosts) != 1 or hosts[0].lower() not in {one.partition("://")[2] for one in own}:
            return False
        return own.issuperset(origins) and bool(origins or not needs_origin)

    def _link_with(self, token: str) -> Link | None:
        given = token.encode("utf-8", "replace")
        return next((one for one in self.links if compare_digest(one.token.encode(), given)), None)


def _drop(connection: ServerConnection) -> None:
    if transport := getattr(connection, "transport", None):  # it has none during a TLS handshake
        transport.abort()


def _response(request: Request, status: HTTPStatus, file: File, **more: str) -> Response:
    gzipped = any("gzip" in value for value in request.headers.get_all("Accept-Encoding"))
    body = file.gzipped if gzipped else file.plain
    headers = Headers(_HEADERS, **more)
    headers["Content-Security-Policy"] = file.policy
    headers["Content-Type"], headers["Content-Length"] = file.media_type, str(len(body))
    if gzipped:
        headers["Content-Encoding"] = "gzip"
    return Response(status, status.phrase, headers, body)
