"""One loopback port that speaks the protocols of both services.

The agents are imported on their first request, so starting the server costs the launch little.
"""

import re
import socket
import threading
from collections.abc import Iterable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any, Self
from urllib.parse import parse_qsl

from models.values import JsonObject, to_json_bytes
from tui.demo.protocol import Paced, RefusalError, parse
from tui.demo.resources import Resources
from tui.demo.support.sessions import DemoSessions

MAX_REQUEST_BYTES = 64 << 20


class DemoServer:
    """Serves from construction until closed. A pace of 0 removes the lifelike pauses."""

    def __init__(self, pace: float = 1) -> None:
        self._listener = _Listener(pace)
        self.url = f"http://127.0.0.1:{self._listener.port}"
        self._thread = threading.Thread(target=self._listener.serve, name="demo", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._listener.stop()
        self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _Listener(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, pace: float) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.port = self.server_address[1]
        self.pace = pace
        self.sessions = DemoSessions()
        self.resources = Resources()
        self.stopping = threading.Event()
        self._connections: set[socket.socket] = set()

    def serve(self) -> None:
        # serve_forever() would wake twice a second to see whether it should stop.
        with self:
            while not self.stopping.is_set():
                self.handle_request()
        for connection in self._connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def stop(self) -> None:
        if not self.stopping.is_set():
            self.stopping.set()
            with suppress(OSError), socket.socket() as waker:  # wakes handle_request()
                waker.connect(("127.0.0.1", self.port))

    def process_request(self, request: Any, client_address: Any) -> None:
        self._connections.add(request)
        super().process_request(request, client_address)

    def close_request(self, request: Any) -> None:
        self._connections.discard(request)
        super().close_request(request)

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Print nothing, as the screen draws on stderr. The client reports a cut connection."""


class _Handler(BaseHTTPRequestHandler):
    server: _Listener
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        try:
            self._route()
        except RefusalError as refusal:
            self._send(refusal.body, refusal.code)

    do_POST = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _route(self) -> None:
        path, _, written = self.path.partition("?")
        name, _, verb = re.sub(r"^/v1\w*/", "", path).partition(":")
        query, body, resources = dict(parse_qsl(written)), self._read_body(), self.server.resources
        match self.command, verb:
            case "POST", "chat" if "conversationReference" in parse(body, dict):
                self._stream(resources.data_history.chat(body))
            case "POST", "chat":
                from tui.demo.analytics.chat import chat

                self._stream(chat(body))
            case "POST", "streamRunSession":
                outputs = self._run_session(name, body, streaming=True)
                self._stream(Paced(pause, {"outputs": [output]}) for pause, output in outputs)
            case "POST", "runSession":
                outputs = self._run_session(name, body, streaming=False)
                self._pause(sum(output.pause for output in outputs))
                self._send({"outputs": [output.message for output in outputs]})
            case "GET", "" if "/BidiRunSession/" in path:
                from tui.demo.support.call import take_call

                self.close_connection = True
                take_call(self, self.server.sessions, self.server.pace)
            case "GET", "":
                self._send(resources.get(name, query))
            case _:
                self._send(resources.post(name, verb, query, body))

    def _run_session(self, name: str, body: bytes, streaming: bool) -> list[Paced]:
        from tui.demo.support.turn import run_session

        outputs = run_session(self.server.sessions, name, body, streaming)
        self.server.resources.app_history.record(name, body, outputs)
        return outputs

    def _read_body(self) -> bytes:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length) > MAX_REQUEST_BYTES:
            self.close_connection = True
            raise RefusalError(f"The demo takes requests of up to {MAX_REQUEST_BYTES >> 20} MiB.")
        return self.rfile.read(int(length))

    def _pause(self, seconds: float) -> None:
        self.server.stopping.wait(seconds * self.server.pace)

    def _begin(self, status: HTTPStatus, header: str, value: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json; charset=UTF-8")
        self.send_header(header, value)
        self.end_headers()

    def _send(self, message: JsonObject, status: HTTPStatus = HTTPStatus.OK) -> None:
        body = to_json_bytes(message)
        self._begin(status, "Content-Length", str(len(body)))
        self.wfile.write(body)

    def _stream(self, messages: Iterable[Paced]) -> None:
        self._begin(HTTPStatus.OK, "Transfer-Encoding", "chunked")
        for index, (pause, message) in enumerate(messages):
            self._pause(pause)
            self._write_chunk((b"\n,\r\n" if index else b"[") + to_json_bytes(message))
        self._write_chunk(b"\n]")
        self._write_chunk(b"")

    def _write_chunk(self, data: bytes) -> None:
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
