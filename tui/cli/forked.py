"""Runs a service's exchanges in a forked process.

A short `ask` is nearly all imports, which threads cannot share out. This way httpx and google-auth
load on one core, while pydantic and the renderers load on another.
"""

import asyncio
import atexit
import os
import pickle
import signal
import socket
import sys
import threading
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing, contextmanager
from typing import Any, NoReturn

from models.errors import CallboardError, Failure, ServiceError
from models.records import Record
from models.values import Json
from tui.services.failures import MAY_HAVE_RUN
from tui.session.ports import Service

_LENGTH_BYTES = 8
_LOST = Failure("cut", "Callboard's network process stopped.", MAY_HAVE_RUN)


@contextmanager
def forked(service: Service) -> Iterator[Service]:
    """Enter this before the event loop runs. An exchange that is stopped must be the last."""
    if not _is_safe_and_quicker():
        yield service
        return
    ours, theirs = socket.socketpair()
    if not (child := os.fork()):
        ours.close()
        _be_the_child(service, _Channel(theirs))
    theirs.close()
    atexit.register(os.waitpid, child, 0)  # last of all, by when it has gone
    with ours:
        yield _Forked(service, _Channel(ours))


def _is_safe_and_quicker() -> bool:
    """macOS's own libraries do not survive a fork, and no thread's lock does."""
    if sys.platform != "linux":
        return False
    return threading.active_count() == 1 and len(os.sched_getaffinity(0)) > 1


class _Channel:
    """Carries values, and raises EOFError or OSError once the other end has closed."""

    def __init__(self, end: socket.socket) -> None:
        self._end = end
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def send(self, value: object) -> None:
        _, writer = self._streams or await self._open()
        data = pickle.dumps(value)
        writer.write(len(data).to_bytes(_LENGTH_BYTES) + data)
        await writer.drain()

    async def receive(self) -> Any:
        reader, _ = self._streams or await self._open()
        length = int.from_bytes(await reader.readexactly(_LENGTH_BYTES))
        return pickle.loads(await reader.readexactly(length))

    async def aclose(self) -> None:
        if self._streams:
            self._streams[1].transport.abort()

    async def _open(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        self._streams = await asyncio.open_connection(sock=self._end)
        return self._streams


class _Forked:
    """The parent's side. Only exchanges cross over."""

    def __init__(self, service: Service, channel: _Channel) -> None:
        self._service, self._channel = service, channel

    def __getattr__(self, name: str) -> Any:
        return getattr(self._service, name)

    async def exchange(self, frame: Json, log: Sequence[Record]) -> AsyncGenerator[Json, None]:
        try:
            await self._channel.send((frame, log))
            while isinstance(message := await self._channel.receive(), tuple):
                yield message[0]
        except (EOFError, OSError):
            raise ServiceError(_LOST) from None
        if message:
            raise message

    async def aclose(self) -> None:
        await self._channel.aclose()
        await self._service.aclose()


def _be_the_child(service: Service, channel: _Channel) -> NoReturn:
    try:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: None)  # it ends when the parent hangs up
        asyncio.run(_serve(service, channel))
    except Exception as fault:
        sys.excepthook(type(fault), fault, fault.__traceback__)
    finally:
        os._exit(0)


async def _serve(service: Service, channel: _Channel) -> None:
    try:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(service.prepare())
            while True:  # it listens during an exchange too, since the parent may leave
                tasks.create_task(_relay(service.exchange(*await channel.receive()), channel))
    except ExceptionGroup as errors:
        if faults := errors.split((EOFError, OSError))[1]:
            raise faults.exceptions[0] from None


async def _relay(frames: AsyncGenerator[Json, None], channel: _Channel) -> None:
    """Each frame in a tuple, and then the error or None."""
    try:
        async with aclosing(frames):
            async for frame in frames:
                await channel.send((frame,))
    except CallboardError as error:
        await channel.send(error)
    else:
        await channel.send(None)
