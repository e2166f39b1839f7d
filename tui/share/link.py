"""What both links do: hold a secret, limit their browsers, and read what those send."""

import asyncio
import secrets
import time
from abc import ABC, abstractmethod
from contextlib import AbstractAsyncContextManager, suppress
from typing import Protocol

from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from models.errors import CallboardError
from models.values import JsonObject
from tui.share import messages
from tui.share.feed import Feed
from tui.share.files import File
from tui.share.limits import RefusalError
from tui.share.viewer import Viewer

HELLO_SECONDS = 10
REST_AFTER_READING = 2  # a browser waits this many times as long as its last sort or CSV took
ENDED, FULL = 4000, 4001  # close codes that the page knows
UNNAMED = "Assistant"  # the title of an agent that is known only by an id

_FAILED = "That did not work. Please tell the host."


class Handler(Protocol):
    """What takes a browser's requests: its visitor, or the Watch link itself."""

    feed: Feed

    async def act(self, request: messages.Acting, viewer: Viewer) -> None:
        """Do what a browser asks of the session, or raise CallboardError."""

    def hear(self, pcm: bytes, viewer: Viewer) -> None: ...


class Link(ABC):
    def __init__(self, most_browsers: int) -> None:
        self.token = secrets.token_urlsafe(16)
        self.sockets: set[ServerConnection] = set()
        self.revoked = False
        self._most_browsers = most_browsers
        self._sending = asyncio.Lock()
        self._reading = asyncio.Lock()

    @property
    @abstractmethod
    def page(self) -> File: ...

    @abstractmethod
    def join(self, key: str, viewer: Viewer) -> AbstractAsyncContextManager[Handler]:
        """Connect a browser to the session that its key stands for, until the block ends."""

    async def revoke(self) -> None:
        self.revoked = True
        await asyncio.gather(*(socket.close(ENDED) for socket in self.sockets))

    async def serve(self, socket: ServerConnection) -> None:
        if self.revoked or len(self.sockets) >= self._most_browsers:
            await socket.close(ENDED if self.revoked else FULL)
            return
        self.sockets.add(socket)
        try:
            with suppress(ConnectionClosed, TimeoutError, RefusalError):
                hello = messages.decode(await asyncio.wait_for(socket.recv(), HELLO_SECONDS))
                if isinstance(hello, messages.Hello):
                    await self._converse(socket, hello.key)
        finally:
            self.sockets.discard(socket)

    async def _converse(self, socket: ServerConnection, key: str) -> None:
        viewer = Viewer(socket, self._sending)
        writing = asyncio.create_task(viewer.keep_up())
        try:
            async with self.join(key, viewer) as handler:
                async for frame in socket:
                    if self.revoked:
                        break
                    if isinstance(frame, bytes):
                        handler.hear(frame, viewer)
                    else:
                        await viewer.reply(await self._answer(frame, handler, viewer))
        finally:
            writing.cancel()
            await asyncio.gather(writing, return_exceptions=True)

    async def _answer(self, frame: str, handler: Handler, viewer: Viewer) -> JsonObject:
        try:
            request = messages.decode(frame)
            if isinstance(request, messages.Reading):
                return await self._read(request, handler.feed, viewer)
            if isinstance(request, messages.Listen):
                viewer.listen(request.on)
            elif isinstance(request, messages.Acting):
                await handler.act(request, viewer)
            else:
                raise RefusalError(messages.NOT_UNDERSTOOD)
        except CallboardError as error:
            return {"refused": str(error) if isinstance(error, RefusalError) else _FAILED}
        return {}

    async def _read(self, request: messages.Reading, feed: Feed, viewer: Viewer) -> JsonObject:
        """Answer a request for a sort, a CSV or a sound. Each is costly, so they take turns."""
        await asyncio.sleep(viewer.may_read_at - time.monotonic())
        async with self._reading:
            began = time.monotonic()
            reply = await feed.answer(request, viewer)
        viewer.may_read_at = time.monotonic() + (time.monotonic() - began) * REST_AFTER_READING
        return reply
