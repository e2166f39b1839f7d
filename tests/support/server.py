"""A loopback HTTP server that answers as each test tells it to."""

import json
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

APP = "projects/shop/locations/us/apps/help"
DATA_AGENT = "projects/shop/locations/global/dataAgents/sales"


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Response:
    """`body` is bytes, a JSON value, or an iterator of byte chunks and of events to wait for."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    chunk_size: int = 1 << 16
    cut: bool = False  # drop the connection where the body ends

    def chunks(self):
        if hasattr(self.body, "__next__"):
            return self.body
        data = self.body if isinstance(self.body, bytes) else json.dumps(self.body).encode()
        return (data[i : i + self.chunk_size] for i in range(0, len(data), self.chunk_size))


class Server:
    """Turns take the queued replies in order. Any other request needs a route, or gets 403."""

    def __init__(self):
        self.requests = []
        self.routes = {}  # the end of a path, to a Response or a function of the request
        self._replies = deque()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def reply(self, body=b"", **options):
        self._replies.append(Response(body, **options))

    @property
    def turns(self):
        return [request for request in self.requests if _is_turn(request)]

    def respond(self, request):
        self.requests.append(request)
        for ending, route in self.routes.items():
            if request.path.partition("?")[0].endswith(ending):
                return route(request) if callable(route) else route
        if _is_turn(request) and self._replies:
            return self._replies.popleft()
        return Response({"error": {"code": 403, "message": "Not scripted."}}, 403)

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()


def _is_turn(request):
    return request.path.endswith((":chat", ":runSession", ":streamRunSession"))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.owner.respond(Request(self.command, self.path, headers, body))
        self.close_connection = True
        with suppress(OSError):
            self._send(response)
            self.close_connection = response.cut

    do_GET = do_POST

    def _send(self, response):
        self.send_response(response.status)
        fixed = {"Content-Type": "application/json", "Transfer-Encoding": "chunked"}
        for name, value in (fixed | response.headers).items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in response.chunks():
            if isinstance(chunk, threading.Event):
                chunk.wait(60)
            elif chunk:
                self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        if not response.cut:
            self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass
