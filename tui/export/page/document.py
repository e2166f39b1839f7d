"""Writes the parts of a conversation as HTML, and puts a whole page around them."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import datetime

from models import events as ev
from models.entries import Speech, Turn
from models.errors import CallboardError
from models.tables import Table
from models.values import to_json
from tui.export.outline import Fold, Links, Listing, Part, Prose, Section, Words, caption, outline
from tui.export.page.parts import card_html, links_html, table_html
from tui.export.page.prose import prose
from tui.export.page.style import page_style, style_policy
from tui.export.page.tags import data_uri, listing, tag, text
from tui.export.page.title import page_title
from tui.render.charts import ChartRenderer
from tui.render.charts.specs import chart_table
from tui.render.markdown.document import whole_blocks
from tui.render.pictures import describe, picture_png

_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
_PAGE = """<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; \
media-src data:; {style_policy}; base-uri 'none'; form-action 'none'">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<header><h1>{title}</h1>{byline}</header>
<main>
{body}
</main>
<footer>Exported from Callboard</footer>
</body>
</html>
"""

Wav = Callable[[Speech], Awaitable[bytes]]


async def to_page(
    title: str,
    turns: Sequence[Turn],
    charts: ChartRenderer,
    wav: Wav,
    traces: bool,
    agent: str = "",
) -> str:
    sections = await asyncio.to_thread(outline, turns, traces)
    title = page_title(title, turns, agent)
    return framed(
        title,
        _byline("" if agent in title else agent, turns),
        await Writer(charts, wav).sections(sections),
    )


def framed(title: str, facts: Sequence[str], body: str) -> str:
    """Return a whole page around a body of HTML. The facts stand under the title."""
    style = page_style()
    return _PAGE.format(
        title=text(title),
        byline=tag("p", text(" · ".join(facts)), "muted") if facts else "",
        style=style,
        style_policy=style_policy(style),
        body=body,
    )


def _byline(agent: str, turns: Sequence[Turn]) -> list[str]:
    facts = [agent] if agent else []
    if turns and turns[0].started_at:  # a saved response body has no date
        start = datetime.fromtimestamp(turns[0].started_at)
        facts.append(f"{start.day} {start:%B %Y}")
    return facts


class Writer:
    """Writes parts as HTML. Long work runs in a thread, so that the screen stays live.

    With no `wav`, a spoken reply is only mentioned. With `projected`, charts have large text.
    """

    def __init__(
        self, charts: ChartRenderer, wav: Wav | None = None, projected: bool = False
    ) -> None:
        self._charts, self._wav, self._projected = charts, wav, projected

    async def sections(self, sections: Sequence[Section]) -> str:
        html = []
        for section in sections:
            content = tag("h2", text(section.heading)) + await self.parts(section.parts)
            html.append(tag("section", content, section.speaker.lower()))
        return "\n".join(html)

    async def parts(self, parts: Sequence[Part]) -> str:
        return "\n".join([await self._part(part) for part in parts])

    async def _part(self, part: Part) -> str:
        match part:
            case Prose(markdown):
                return await self._prose(markdown)
            case Words(words, tone):
                return tag("p", text(words.strip()), f"words {tone}")
            case Listing(code, language):
                return await asyncio.to_thread(listing, code, language)
            case Links():
                return links_html(part)
            case Fold(title, parts):
                return tag("details", tag("summary", text(title)) + await self.parts(parts))
            case Table():
                return await asyncio.to_thread(table_html, part)
            case ev.Cards(cards):
                return tag("div", "".join(map(card_html, cards)), "cards")
            case ev.Chart():
                return await self._chart(part)
            case ev.Picture():
                return await self._picture(part)
            case Speech():
                return await self._speech(part)

    async def _prose(self, markdown: str) -> str:
        blocks = await asyncio.to_thread(whole_blocks, markdown)
        specs = [spec for pieces in blocks if (spec := pieces[0].chart)]
        charts = {id(spec): await self._chart(ev.Chart(spec)) for spec in specs}
        return await asyncio.to_thread(prose, blocks, lambda spec: charts[id(spec)])

    async def _chart(self, chart: ev.Chart) -> str:
        try:
            svg = await self._charts.svg(chart.spec)
        except CallboardError as error:
            data = chart_table(chart.spec) or Listing(to_json(chart.spec, indent=2), "json")
            return await self.parts([Words(f"Chart not drawn: {error}", "warning"), data])
        if self._projected:
            with suppress(CallboardError):
                svg = await self._charts.projector_svg(chart.spec)
        images = _image("image/svg+xml", svg, caption(chart))
        with suppress(CallboardError):  # a phone then scales the wide one down
            narrow = data_uri("image/svg+xml", await self._charts.phone_svg(chart.spec))
            images = f'<source media="(max-width: 36rem)" srcset="{narrow}">{images}'
        return tag("figure", tag("picture", images), "chart")

    async def _picture(self, picture: ev.Picture) -> str:
        mime_type, data = picture.mime_type.lower(), picture.data
        if mime_type not in _IMAGE_TYPES:
            try:
                mime_type, data = "image/png", await picture_png(picture, self._charts, None)
            except CallboardError as error:
                reason = f"Picture not shown ({describe(picture)}): {error}"
                return await self._part(Words(reason, "warning"))
        below = tag("figcaption", text(picture.alt)) if picture.alt else ""
        return tag("figure", _image(mime_type, data, caption(picture)) + below)

    async def _speech(self, speech: Speech) -> str:
        if not self._wav:
            return await self._part(Words(caption(speech), "muted"))
        player = f'<audio controls src="{data_uri("audio/wav", await self._wav(speech))}"></audio>'
        return tag("figure", player + tag("figcaption", caption(speech)), "speech")


def _image(mime_type: str, data: bytes, alt: str) -> str:
    """Return an img element, in which an SVG runs no script and loads nothing."""
    return f'<img src="{data_uri(mime_type, data)}" alt="{text(alt)}">'
