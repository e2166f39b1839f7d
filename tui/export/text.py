"""A conversation as a plain text file."""

from collections.abc import Sequence

from models import events as ev
from models.entries import Reply, Turn
from models.tables import Table
from tui.export.outline import Fold, Links, Listing, Part, Prose, Words, caption, outline
from tui.render.charts import ChartRenderer
from tui.render.lines import clean, one_line
from tui.render.text import TextRenderer


async def to_text(
    title: str, turns: Sequence[Turn], charts: ChartRenderer, traces: bool, agent: str = ""
) -> str:
    renderer = TextRenderer(charts)
    texts = ["".join(f"{one_line(line)}\n" for line in (title, agent) if line)]
    for section in outline(turns, traces):
        texts.append(f"{section.heading}:\n{await _parts(section.parts, renderer)}")
    return "\n".join(texts)


async def _parts(parts: Sequence[Part], renderer: TextRenderer) -> str:
    return "\n".join([await _part(part, renderer) for part in parts])


async def _part(part: Part, renderer: TextRenderer) -> str:
    match part:
        case Prose(markdown):
            return await renderer.entry(Reply([markdown]))
        case Words(text) | Listing(text):
            return clean(text).strip("\n") + "\n"
        case Links(kind, title, links):
            signs = (f"[{n}]" if kind == "sources" else "-" for n in range(1, len(links) + 1))
            items = [f"{s} {i.label}  {i.url}" for s, i in zip(signs, links, strict=True)]
            return "".join(f"{one_line(line).rstrip()}\n" for line in [title, *items] if line)
        case Fold(title, parts):
            return f"{one_line(title)}\n{await _parts(parts, renderer)}"
        case Table():
            return renderer.table(part)
        case ev.Cards() | ev.Chart():
            return await renderer.entry(part)
        case _:
            return f"{one_line(caption(part))}\n"
