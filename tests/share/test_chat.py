"""The page's nodes, held against the exported page and against their cost."""

import csv
import io
import re
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import json

from models.entries import Reply
from models.events import Anchor, CitedSource
from tests.share.serving import serving, visiting
from tests.support.frames import ces, result, said
from tests.support.server import APP, DATA_AGENT
from tui.export.page.prose import prose
from tui.render.markdown.document import whole_blocks
from tui.share import tables
from tui.share.nodes import Pacer, shared_length
from tui.share.reply import ReplyDrawing

LINES = ["", "", "text", "**bold** <b>", "# title", "- item", "  - inner", "    code", "1. one"]
LINES += ["7. seven", "> quote", "> - both", "```", "---", "| a | b |", "|--|--:|", "* star"]
LONG = {
    "table": lambda n: "| a | b |\n|--|--|\n" + "".join(f"| row {i} | {i} |\n" for i in range(n)),
    "list": lambda n: "".join(f"- item number {i}\n" for i in range(n)),
    "code": lambda n: "```python\n" + "".join(f"x{i} = {i}\n\n" for i in range(n)) + "end\n```",
    "paragraph": lambda n: "".join(f"Sentence {i} ends. " for i in range(n)),
}
STRUCTURE = {"ul", "ol", "li", "blockquote", "table", "tr", "td", "th", "pre", "p", "h3", "h4"}


class Words(HTMLParser):
    """Each word, with the elements around it and how many of their kind came before."""

    def __init__(self, html):
        super().__init__()
        self.found, self._open, self._begun = [], [], []
        self.feed(html)

    def handle_starttag(self, name, _):
        if name in STRUCTURE:
            self._begun.append(name)
            self._open.append((name, self._begun.count(name) if name != "p" else 0))

    def handle_endtag(self, name):
        if name in STRUCTURE:
            self._open.pop()

    def handle_data(self, text):
        self.found += [(word, *self._open) for word in text.split()]


def nested(nodes):
    """The HTML that a browser builds of these nodes."""
    html, endings = "", []
    for depth, own, _ in (json.decode(node.json) for node in nodes):
        while len(endings) >= depth:
            html += endings.pop()
        ending = re.search(r"(</table></div>|</\w+>|)$", own)[0]
        html += own.removesuffix(ending)
        endings.append(ending or (f"</{re.match('<([a-z]+)', own)[1]}>" if own != "<hr>" else ""))
    return html + "".join(reversed(endings))


async def streamed(text, size):
    """The last nodes, and the bytes that a browser was sent on the way."""
    drawing, reply, nodes, sent = ReplyDrawing(None), Reply([]), [], 0
    for start in range(0, len(text), size):
        reply.pieces.append(text[start : start + size])
        old, nodes = nodes, await drawing.nodes(reply, Pacer())
        sent += sum(len(node.json) for node in nodes[shared_length(old, nodes) :])
    return nodes, sent


@given(st.lists(st.sampled_from(LINES), max_size=14).map("\n".join), st.integers(1, 20))
async def test_a_streamed_reply_has_the_exported_pages_structure(text, size):
    nodes, _ = await streamed(text, size)
    assert Words(nested(nodes)).found == Words(prose(whole_blocks(text), None)).found


@pytest.mark.parametrize("kind", LONG)
async def test_a_long_block_stays_one_and_costs_linear_traffic(kind):
    nodes, small = await streamed(text := LONG[kind](400), 500)
    assert Words(nested(nodes)).found == Words(prose(whole_blocks(text), None)).found
    _, large = await streamed(LONG[kind](1600), 500)
    assert large < 6 * small


async def test_citations_that_come_late_are_put_into_the_text():
    drawing, reply = ReplyDrawing(None), Reply(["One.\n\nTwo."])
    await drawing.nodes(reply, Pacer())
    reply.sources, reply.anchors = [CitedSource("Guide")], [Anchor(4, (0,))]
    assert nested(await drawing.nodes(reply, Pacer())) == "<p>One.[1]</p><p>Two.</p>"


def cells(html):
    return re.findall(r"<td[^>]*>(?:<[^>]+>)*([^<]*)", html)


async def test_a_result_is_sorted_by_type_and_saved_whole_past_what_the_page_holds(
    server, monkeypatch
):
    monkeypatch.setattr(tables, "MOST_CELLS", 4)
    rows = [{"who": name, "n": n} for name, n in (("=1+1", "9"), ("b", None), ("c", "10"))]
    server.reply([result("../sales", rows, who="STRING", n="INTEGER"), said("Done.")])
    async with serving(DATA_AGENT, endpoint=server.url) as url, visiting(url) as page:
        await page.say("Sales?", "first 2 of 3 rows")
        (node,) = page.tables
        reply = await page.ask("sort", node=node, column=1, descending=True)
        assert cells(reply["html"]) == ["c", "10", "=1+1", "9"]
        saved = await page.ask("csv", node=node)
        assert saved == {"name": "sales.csv", "text": "who,n\n'=1+1,9\nb,\nc,10\n"}
        assert "refused" in await page.ask("sort", node=node, column=2, descending=True)
        for kind in ("csv", "play"):
            assert all(["refused" in await page.ask(kind, node=index) for index in (0, 999)])


async def test_a_table_in_markdown_is_sorted_and_saved_across_its_pieces(server):
    server.reply(ces(LONG["table"](300) + "\n| x | x |\n|--|--|\n| **1** | 2 |\n\nDone."))
    async with serving(APP, endpoint=server.url) as url, visiting(url) as page:
        await page.say("Go", "Done.")
        first, *later, last = page.tables
        assert later
        reply = await page.ask("sort", node=first, column=1, descending=True)
        assert cells(reply["html"])[1::2] == [str(n) for n in reversed(range(300))]
        assert (
            len(list(csv.reader(io.StringIO((await page.ask("csv", node=first))["text"])))) == 301
        )
        assert (await page.ask("csv", node=last))["text"] == "x,x (2)\n1,2\n"
