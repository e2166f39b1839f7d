"""Draws what an audience may see of a conversation as nodes, with the exported page's HTML."""

import asyncio
from collections.abc import Hashable

from models import events as ev
from models.entries import Changing, Reply, Speech, Turn
from models.tables import Table
from tui.conversation.audience import AudienceView
from tui.export.outline import Part, entry_parts, utterance_parts
from tui.export.page.document import Writer
from tui.export.page.tags import tag, text
from tui.render.charts import ChartRenderer
from tui.render.reading_order import Item, Sources, identity, in_reading_order
from tui.share.nodes import Node, Pacer, node, shared_length
from tui.share.reply import ReplyDrawing
from tui.share.tables import result_html

# The button omits the sound's length, since each change to it would resend all that follows.
_PLAY = '<p class="speech"><button type="button" class="play">Play the spoken reply</button></p>'


def can_be_rated(turn: Turn) -> bool:
    return bool(turn.number and turn.entries) and turn.state == "done"


class Chat:
    """A conversation's nodes. Only a visitor's have choices to press and answers to rate."""

    def __init__(self, view: AudienceView, charts: ChartRenderer, for_visitor: bool) -> None:
        self.nodes: list[Node] = []
        self._view = view
        self._writer = Writer(charts, projected=not for_visitor)
        self._for_visitor = for_visitor
        self._final_turns = self._final_nodes = 0
        # The revision and the nodes of each entry of the latest turn.
        self._drawn: dict[Hashable, tuple[int, list[Node]]] = {}
        self._replies: dict[int, ReplyDrawing] = {}

    async def update(self) -> int:
        """Bring the nodes up to date, and return how many of the first ones are unchanged."""
        *earlier, latest = self._view.turns()
        start, pacer, fresh = self._final_nodes, Pacer(), []
        for turn in earlier[self._final_turns :]:
            fresh += await self._turn(turn, pacer)
            self._drawn.clear()
            self._replies.clear()
        self._final_turns, self._final_nodes = len(earlier), start + len(fresh)
        fresh += await self._turn(latest, pacer)
        kept = shared_length(self.nodes[start:], fresh)
        self.nodes[start + kept :] = fresh[kept:]
        return start + kept

    async def _turn(self, turn: Turn, pacer: Pacer) -> list[Node]:
        await pacer.pause_if_due()
        nodes = []
        if turn.utterance:
            words = await self._writer.parts([*utterance_parts(turn.utterance, traces=False)])
            speaker = "You" if self._for_visitor else "Presenter"
            nodes.append(node(0, tag("section", tag("h2", speaker) + words, "you")))
        if turn.entries:
            nodes.append(node(0, tag("section", tag("h2", "Agent"), "agent")))
        for item in in_reading_order(turn.entries):
            key, entry = identity(item), item.reply if isinstance(item, Sources) else item
            revision = entry.revision if isinstance(entry, Changing) else 0
            if self._drawn.get(key, (None,))[0] != revision:
                self._drawn[key] = revision, await self._entry(item, pacer)
            nodes += self._drawn[key][1]
        if self._for_visitor and can_be_rated(turn):
            nodes.append(node(1, f'<div class="rate" data-turn="{turn.number}"></div>'))
        return nodes

    async def _entry(self, entry: Item, pacer: Pacer) -> list[Node]:
        if isinstance(entry, ev.Choices) and self._for_visitor:
            return [node(1, tag("div", "".join(map(_button, entry.choices)), "choices"))]
        if isinstance(entry, Reply):
            drawing = self._replies.setdefault(id(entry), ReplyDrawing(self._writer))
            return await drawing.nodes(entry, pacer)
        return [await self._part(part) for part in entry_parts(entry, traces=False)]

    async def _part(self, part: Part) -> Node:
        if isinstance(part, Speech):
            return node(1, _PLAY, part)
        if isinstance(part, Table):
            return node(1, await asyncio.to_thread(result_html, part), part)
        return node(1, tag("div", await self._writer.parts([part])))


def _button(choice: ev.Choice) -> str:
    more = tag("small", text(choice.description)) if choice.description else ""
    label = text(choice.label or choice.utterance) + more
    return f'<button type="button" value="{text(choice.utterance)}">{label}</button>'
