"""A loopback BidiRunSession server that each test drives by hand."""

import asyncio
import base64
import json
from contextlib import aclosing, suppress

from msgspec import to_builtins
from websockets import ConnectionClosed
from websockets.asyncio.server import serve

from models.records import Record
from models.targets import parse_target
from tests.support.google_types import check_ces
from tests.support.server import APP
from tests.support.waiting import until
from tui.config import Profile
from tui.conversation.log import Log
from tui.core.session import Session
from tui.services.ces.bidi import open_socket
from tui.services.connect import connect, new_start
from tui.services.translate import translator


def output(**fields):
    return {"sessionOutput": fields}


def audio(pcm):
    return output(audio=base64.b64encode(pcm).decode())


COMPLETED = output(turnCompleted=True)


def open_session(url, target=APP, **settings):
    profile, target = Profile(target=target, endpoint=url, **settings), parse_target(target)
    start = new_start(target, profile)
    log = Log([Record(0, "start", to_builtins(start))], translator)
    return Session(log, profile, connect(target, profile, start))


async def call_once(url, **settings):
    """Open a voice call's socket, and return its first frame."""
    profile, target = Profile(target=APP, endpoint=url, **settings), parse_target(APP)
    start = new_start(target, profile)
    log = [Record(0, "start", to_builtins(start))]
    async with (
        aclosing(connect(target, profile, start)) as service,
        aclosing(await open_socket(service, profile, log)) as socket,
    ):
        return (await socket.receive())[0]


class Line:
    """The server's end of one connection."""

    def __init__(self, socket):
        self.socket = socket
        self.frames = []

    @property
    def config(self):
        return self.frames[0]["config"]

    @property
    def inputs(self):
        """All but the audio."""
        inputs = (frame["realtimeInput"] for frame in self.frames[1:])
        return [item for item in inputs if "audio" not in item]

    @property
    def chunks(self):
        inputs = (frame["realtimeInput"] for frame in self.frames[1:])
        return [base64.b64decode(item["audio"]) for item in inputs if "audio" in item]

    @property
    def sound(self):
        return b"".join(self.chunks)

    async def send(self, *frames):
        for frame in frames:
            await self.socket.send(json.dumps(frame))

    async def speak(self, pcm, size=4801):
        await self.send(*(audio(pcm[i : i + size]) for i in range(0, len(pcm), size)))

    async def more_chunks(self, count=3):
        enough = len(self.chunks) + count
        await until(lambda: len(self.chunks) >= enough)


class Switchboard:
    def __init__(self, tls=None):
        self._tls = tls
        self.lines = []
        self.handshakes = []
        self.refuse = lambda connection: None  # may return an HTTP response
        self.script = None  # an async function of each line, run once its config has come

    async def __aenter__(self):
        self._server = await serve(
            self._take, "127.0.0.1", 0, process_request=self._greet, ssl=self._tls
        )
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        await self._server.wait_closed()
        for frame in (frame for line in self.lines for frame in line.frames):
            check_ces("BidiSessionClientMessage", frame)

    async def line(self, number=0):
        await until(lambda: len(self.lines) > number)
        return self.lines[number]

    def _greet(self, connection, request):
        self.handshakes.append(request)
        return self.refuse(connection)

    async def _take(self, socket):
        line = Line(socket)

        async def read():
            async for message in socket:
                assert isinstance(message, str)
                line.frames.append(json.loads(message))

        with suppress(ConnectionClosed):
            line.frames.append(json.loads(await socket.recv()))
            self.lines.append(line)
            await asyncio.gather(read(), *([self.script(line)] if self.script else []))
