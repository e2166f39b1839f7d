"""Draws a reply's Markdown as nodes while it streams in.

A long table, list, listing or paragraph is many nodes of bounded size. Each frame draws only the
last of them again, so the whole costs linear time.
"""

import asyncio
from itertools import chain

from models import events as ev
from models.entries import Reply
from tui.export.page.document import Writer
from tui.export.page.prose import containers_html, piece_html
from tui.export.page.tags import tag
from tui.render.markdown import Block, Document, cited
from tui.render.markdown.blocks import Rows
from tui.share.nodes import Node, Pacer, node, shared_length

_SLICE = 4000  # characters that are scanned at once


class ReplyDrawing:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._text = ""
        self._document = Document()
        self._blocks: list[Block] = []
        self._nodes: list[list[Node]] = []  # of each block

    async def nodes(self, reply: Reply, pacer: Pacer) -> list[Node]:
        text = await asyncio.to_thread(cited, reply) if reply.anchors else reply.text
        if not text.startswith(self._text):  # citations have put their numbers into it
            self._text, self._document = "", Document()
        for start in range(len(self._text), len(text), _SLICE):
            self._document.append(text[start : start + _SLICE])
            await pacer.pause_if_due()
        blocks = self._document.blocks
        del self._nodes[shared_length(self._blocks, blocks) :]
        for index in range(len(self._nodes), len(blocks)):
            above = blocks[index - 1] if index else None
            self._nodes.append(await self._draw(blocks[index], above))
            await pacer.pause_if_due()
        self._text, self._blocks = text, blocks
        return list(chain.from_iterable(self._nodes))

    async def _draw(self, block: Block, above: Block | None) -> list[Node]:
        openings, depth = containers_html(block, above)
        nodes = [node(1 + one.depth, f"<{one.name}{one.attributes}>") for one in openings]
        depth += 1  # all is within the agent's section
        if block.chart:
            chart = await self._writer.parts([ev.Chart(block.chart)])
            return [*nodes, node(depth, tag("div", chart))]
        continues = block.margin.continues and type(block) is type(above)
        rows = block if isinstance(block, Rows) else None
        return [*nodes, node(depth + continues, piece_html(block, continues), rows)]
