"""The sources behind a CES answer."""

from collections.abc import Callable, Iterator
from html.parser import HTMLParser

from models import events as ev
from models.wire import ces


def citations(cited: ces.Citations, place: Callable[[int], int]) -> Iterator[ev.Event]:
    """`place` turns an offset in the text as received into one in the text as shown."""
    sources = tuple(
        ev.Source(
            chunk.title or chunk.uri or "Source", chunk.uri, chunk.text, chunk.requires_attribution
        )
        for chunk in cited.cited_chunks
    )
    anchors = []
    for inline in cited.inline_citations:
        indices = tuple(i for i in inline.cited_chunk_indices if 0 <= i < len(sources))
        if indices and inline.end_index >= 0:
            anchors.append(ev.Anchor(place(inline.end_index), indices))
    if sources:
        yield ev.Citations(sources, tuple(anchors))


def search_suggestions(suggestions: ces.GoogleSearchSuggestions) -> Iterator[ev.Event]:
    links = [ev.Link(item.query or item.uri, item.uri) for item in suggestions.web_search_queries]
    if links := links or [link for html in suggestions.htmls for link in _links_in(html)]:
        yield ev.SearchSuggestions(tuple(links))
    elif suggestions.htmls:
        yield ev.Payload("Search suggestions", suggestions.htmls)


def _links_in(html: str) -> list[ev.Link]:
    finder = _LinkFinder()
    finder.feed(html)
    finder.close()
    return [ev.Link(" ".join("".join(words).split()) or url, url) for url, words in finder.links]


class _LinkFinder(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.links: list[tuple[str, list[str]]] = []
        self._inside = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a" and (url := dict(attrs).get("href")):
            self.links.append((url, []))
            self._inside = True

    def handle_endtag(self, tag: str) -> None:
        if tag == "a":
            self._inside = False

    def handle_data(self, data: str) -> None:
        if self._inside:
            self.links[-1][1].append(data)
