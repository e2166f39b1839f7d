"""Watchers and visitors of a live page: crowd.py WATCH_URL WATCHERS TRY_URL VISITORS LAST_WORD.

Once all have come it prints a line. At a line of input each visitor asks for a slow answer.
It ends when every one of them, and every watcher, has seen the last word.
"""

import asyncio
import json
import secrets
import sys
from urllib.parse import urlsplit

from websockets.asyncio.client import connect


async def join(url):
    origin = f"http://{urlsplit(url).netloc}"
    socket = await connect(f"ws{url.removeprefix('http')}socket", origin=origin, proxy=None)
    await socket.send(json.dumps({"type": "hello", "key": secrets.token_hex(16)}))
    await socket.recv()
    return socket


async def read_until(socket, *words):
    for word in words:
        while word.encode() not in await socket.recv(decode=False):
            pass


async def main(watch, watcher_count, trying, visitor_count, last_word):
    watchers = [await join(watch) for _ in range(int(watcher_count))]
    visitors = [await join(trying) for _ in range(int(visitor_count))]
    for visitor in visitors:
        await visitor.send(json.dumps({"type": "send", "text": "hello"}))
        await read_until(visitor, "data-turn")
    print("ready", flush=True)
    await asyncio.to_thread(input)
    for visitor in visitors:
        await visitor.send(json.dumps({"type": "send", "text": "slow"}))
    await asyncio.gather(*(read_until(socket, last_word) for socket in watchers + visitors))


asyncio.run(main(*sys.argv[1:]))
