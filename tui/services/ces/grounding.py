"""Reads the citations and search suggestions of a CES answer."""

import re
from collections.abc import Iterator
from html import unescape

from models import events as ev
from models.wire import ces
from tui.services.ces.reply_text import ReplyText

# The standard library's HTML parser takes quadratic time over unclosed tags.
_ANCHOR = re.compile(r"<a(\s[^<>]*+)>((?:[^<]++|<(?!/?a[\s>]))*+)", re.IGNORECASE)
_HREF = re.compile(r"""\shref\s*=\s*(["'])(.*?)\1""", re.IGNORECASE | re.DOTALL)
_TAG = re.compile(r"<[^<>]*>")


def citations(cited: ces.Citations, text: ReplyText) -> Iterator[ev.Event]:
    """Yield the sources of a text."""
    sources = tuple(
        ev.CitedSource(
            chunk.title or chunk.uri or "Source", chunk.uri, chunk.text, chunk.requires_attribution
        )
        for chunk in cited.cited_chunks
    )
    anchors = []
    for inline in cited.inline_citations:
        indices = tuple(i for i in inline.cited_chunk_indices if 0 <= i < len(sources))
        if indices:
            anchors.append(text.anchor(inline.end_index, indices))
    if sources:
        yield ev.Citations(sources, tuple(anchors))


def search_suggestions(suggestions: ces.GoogleSearchSuggestions) -> Iterator[ev.Event]:
    links = [ev.Link(item.query or item.uri, item.uri) for item in suggestions.web_search_queries]
    if links := links or [link for html in suggestions.htmls for link in _links_in(html)]:
        yield ev.SearchSuggestions(tuple(links))
    elif suggestions.htmls:
        yield ev.Payload("Search suggestions", suggestions.htmls)


def _links_in(html: str) -> Iterator[ev.Link]:
    for attributes, inner in _ANCHOR.findall(html):
        if href := _HREF.search(attributes):
            url = unescape(href[2])
            yield ev.Link(" ".join(unescape(_TAG.sub("", inner)).split()) or url, url)
