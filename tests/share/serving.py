"""Runs a live page, and talks to it as its script does."""

import asyncio
import json
import os
import secrets
import socket
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from tests.support.waiting import until
from tui.core.flags import Flags
from tui.core.workspace import Workspace
from tui.share.address import Address
from tui.share.headless import serve_try
from tui.ui.share.sharing import Sharing


def configure(text):
    Path(os.environ["CALLBOARD_HOME"], "config.toml").write_text(text, "utf-8")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@asynccontextmanager
async def serving(target="demo:support", reports=None, **flags):
    """As `callboard share --no-screen`. It yields the Try link."""
    given, urls = Flags(), []
    vars(given).update(flags)
    with closing(Workspace(given, attended=True)) as workspace:
        workspace.demo_pace = 0
        agent, address = workspace.find_agent(target), Address(workspace.config.share)
        report = ([] if reports is None else reports).append
        task = asyncio.create_task(serve_try(workspace, agent, address, urls.append, report))
        try:
            await until(lambda: urls or task.done())
            yield urls[0]
        finally:
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task


async def share(screen, word=""):
    """Type /share, close its dialog, and return the Watch and Try links."""
    await screen.say(f"/share {word}")
    await screen.sees("esc close")
    await screen.press("escape")
    await screen.loses("esc close")
    sharing = Sharing.of(screen.app.main.tabs)
    return sharing.url("watch"), sharing.url("try")


def open_socket(url, **options):
    parts = urlsplit(url)
    options = {"origin": f"{parts.scheme}://{parts.netloc}"} | options
    return connect(f"ws{url.removeprefix('http')}socket", proxy=None, max_size=None, **options)


class Page:
    """What a browser would hold."""

    def __init__(self, connection):
        self.connection = connection
        self.nodes, self.state, self.sound = [], None, []
        self.received = ""  # every text frame
        self._replies = asyncio.Queue()

    @property
    def html(self):
        return "".join(html for _, html, _ in self.nodes)

    @property
    def tables(self):
        return [index for index, (*_, is_table) in enumerate(self.nodes) if is_table]

    async def ask(self, type, **fields):
        return await self.ask_raw(json.dumps({"type": type, **fields}))

    async def ask_raw(self, text):
        await self.connection.send(text)
        return await asyncio.wait_for(self._replies.get(), 20)

    async def refusal(self, type, **fields):
        return (await self.ask(type, **fields))["refused"]

    async def sees(self, text):
        await until(lambda: text in self.html, explain=lambda: f"{self.state}\n{self.html}")

    async def say(self, text, answer):
        assert await self.ask("send", text=text) == {}
        await self.sees(answer)
        await until(lambda: not self.state["working"])

    async def read(self):
        with suppress(ConnectionClosed):
            async for frame in self.connection:
                if isinstance(frame, bytes):
                    self.sound.append(frame)
                    continue
                self.received += frame
                message = json.loads(frame)
                if "reply" in message:
                    self._replies.put_nowait(message["reply"])
                else:
                    self.nodes[message["first"] :] = message["nodes"]
                    self.state = message["state"] or self.state


def hello(key=None):
    return json.dumps({"type": "hello", "key": key or secrets.token_hex(16)})


@asynccontextmanager
async def visiting(url, key=None, **options):
    async with open_socket(url, **options) as connection:
        page = Page(connection)
        await connection.send(hello(key))
        reading = asyncio.create_task(page.read())
        try:
            await until(lambda: page.state)
            yield page
        finally:
            reading.cancel()
