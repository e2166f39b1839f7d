"""One browser's socket. A slow one skips to the latest state, and holds up no other."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Sequence

from websockets.asyncio.server import ServerConnection

from models.values import JsonObject, to_json_bytes
from tui.share.nodes import Node

PIECE_BYTES = 32 << 10  # compressed at once, on the event loop
MOST_SOUNDS = 2000  # frames that wait; a browser that lags further loses the oldest
SILENCE = bytes(4)  # a sound with no rate tells the browser to drop what it has not played


def sound_frames(pcm: bytes, rate: int) -> list[bytes]:
    heading = rate.to_bytes(4, "little")
    return [heading + pcm[start : start + PIECE_BYTES] for start in range(0, len(pcm), PIECE_BYTES)]


class Viewer:
    """Sends one browser what it lacks. All the viewers of a link share the lock `sending`."""

    def __init__(self, socket: ServerConnection, sending: asyncio.Lock) -> None:
        self.listens = False
        self.may_read_at = 0.0  # when its next sort or download may begin
        self._socket, self._sending = socket, sending
        self._nodes: Sequence[Node] = ()
        self._sent_nodes = 0  # how many of them the browser has
        self._state = b"null"
        self._behind = False
        self._sounds: deque[bytes] = deque(maxlen=MOST_SOUNDS)
        self._due = asyncio.Event()

    def show(self, nodes: Sequence[Node], unchanged: int, state: bytes) -> None:
        if not (unchanged == len(nodes) == self._sent_nodes and state == self._state):
            self._nodes, self._sent_nodes = nodes, min(self._sent_nodes, unchanged)
            self._state, self._behind = state, True
            self._due.set()

    def listen(self, on: bool) -> None:
        self.listens = on
        self.stop_sound()

    def play(self, frames: Sequence[bytes]) -> None:
        self._sounds += frames
        self._due.set()

    def stop_sound(self) -> None:
        self._sounds.clear()
        self.play([SILENCE])

    async def reply(self, fields: JsonObject) -> None:
        await self._send(to_json_bytes({"reply": fields}))

    async def keep_up(self) -> None:
        """Send whatever the browser lacks, for as long as it is connected."""
        while await self._due.wait():
            self._due.clear()
            while self._behind or self._sounds:
                await self._wait_for_turn()
                if self._behind:
                    await self._send(self._next_update())
                if self._sounds:
                    await self._socket.send(self._sounds.popleft())

    async def _wait_for_turn(self) -> None:
        """Let one viewer compress in each pass of the event loop, so that no key waits for all."""
        async with self._sending:
            await asyncio.sleep(0)

    def _next_update(self) -> bytes:
        nodes, first = self._nodes, self._sent_nodes
        end, size = first, 0
        while end < len(nodes) and size < PIECE_BYTES:
            end, size = end + 1, size + len(nodes[end].json)
        self._sent_nodes, self._behind = end, end < len(nodes)
        listed = b",".join(one.json for one in nodes[first:end])
        state = b"null" if self._behind else self._state
        return b'{"first":%d,"nodes":[%s],"state":%s}' % (first, listed, state)

    async def _send(self, json: bytes) -> None:
        await self._socket.send(json if len(json) <= PIECE_BYTES else self._pieces(json), text=True)

    async def _pieces(self, data: bytes) -> AsyncIterator[bytes]:
        for start in range(0, len(data), PIECE_BYTES):
            yield data[start : start + PIECE_BYTES]
            await self._wait_for_turn()
