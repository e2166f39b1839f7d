"""Walks the transcript's lines from any place, drawing only those that it passes.

A place is a block, a piece and a line, never a distance from the top. So nothing above the
window has to be measured, and a resize or an unfolded block does not move the reader.
"""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from textual.cache import LRUCache

from models.entries import Turn
from tui.render.entries import follows_closely
from tui.render.lines import Line
from tui.render.reading_order import Item, identity, in_reading_order
from tui.ui.transcript.blocks import Block, Heading, Viewport, block_for

CACHED_PIECES = 800


class Place(NamedTuple):
    block: int
    piece: int = 0
    line: int = 0


Row = tuple[Place, Line]


class Layout:
    def __init__(self, viewport: Viewport) -> None:
        self.viewport = viewport
        self.blocks: list[Block] = []
        self._starts: list[int] = []  # each turn's first block
        self._known: dict[Hashable, Block] = {}  # the last turn's blocks, by what they show
        self._cache: LRUCache[Hashable, list[Line]] = LRUCache(CACHED_PIECES)

    @property
    def last_turn(self) -> int:
        """The index of the last turn's first block."""
        return self._starts[-1] if self._starts else 0

    def forget_lines(self) -> None:
        self._cache.clear()

    def sync(self, turns: Sequence[Turn], from_first: bool = False) -> None:
        """Add the blocks of new entries. Of the known turns, usually only the last can have any."""
        seen = 0 if from_first else max(len(self._starts) - 1, 0)
        start = self._starts[seen] if self._starts else 0
        del self.blocks[start:], self._starts[seen:]
        for turn in turns[seen:]:
            self._starts.append(len(self.blocks))
            self._add_turn(turn)

    def _add_turn(self, turn: Turn) -> None:
        known, self._known = self._known, {}

        def add(item: Item, gap: bool) -> None:
            key = identity(item)
            block = self._known[key] = known.get(key) or block_for(turn, item)
            block.gap = gap
            self.blocks.append(block)

        if said := turn.utterance:
            add(said, gap=True)
            if turn.entries or (turn.state == "running" and not said.heard):
                self.blocks.append(Heading(turn))
        before = None
        for item in in_reading_order(turn.entries):
            add(item, gap=not said if before is None else not follows_closely(item, before))
            before = item

    def forward(self, start: Place) -> Iterator[Row]:
        """Yield the rows from this place on."""
        _, first_piece, first_line = start
        for index in range(start.block, len(self.blocks)):
            block = self.blocks[index]
            for piece in range(first_piece, block.count(self.viewport)):
                lines = self._lines(block, piece)
                for number in range(first_line, len(lines)):
                    yield Place(index, piece, number), lines[number]
                first_line = 0
            first_piece = first_line = 0

    def backward(self, end: Place | None = None) -> Iterator[Row]:
        """Yield the rows before this place, or before the end, nearest first."""
        end = end or Place(len(self.blocks))
        for index in reversed(range(min(end.block + 1, len(self.blocks)))):
            block = self.blocks[index]
            count = block.count(self.viewport)
            for piece in reversed(
                range(min(count, end.piece + 1) if index == end.block else count)
            ):
                lines = self._lines(block, piece)
                stop = min(len(lines), end.line) if (index, piece) == end[:2] else len(lines)
                for number in reversed(range(stop)):
                    yield Place(index, piece, number), lines[number]

    def share(self, place: Place) -> float:
        """Return roughly how far into the transcript a place is, from 0 to 1."""
        if place.block >= len(self.blocks):
            return 1
        block = self.blocks[place.block]
        count = block.count(self.viewport)
        piece = min(place.piece, count - 1)
        within = (piece + place.line / max(len(self._lines(block, piece)), 1)) / count
        return (place.block + within) / len(self.blocks)

    def place_at(self, share: float) -> Place:
        index, within = divmod(min(max(share, 0), 0.999) * len(self.blocks), 1)
        return Place(int(index), int(within * self.blocks[int(index)].count(self.viewport)))

    def _lines(self, block: Block, piece: int) -> list[Line]:
        key, draw = block.piece(piece, self.viewport)
        lines = self._cache.get(key)
        if lines is None:
            lines = self._cache[key] = draw()
        return lines
