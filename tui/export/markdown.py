"""A conversation as a Markdown file, in which nothing remote is HTML or an image."""

from collections.abc import Sequence

from models import events as ev
from models.entries import Turn
from models.tables import Table
from models.values import to_json
from tui.export.outline import Fold, Links, Listing, Part, Prose, Words, caption, outline
from tui.render import table_files
from tui.render.charts.specs import chart_table
from tui.render.lines import clean, one_line, web_url
from tui.render.markdown.rewriting import BREAK, escaped, fenced, link, rewritten

_MARKS = {"plain": "", "strong": "**", "muted": "*", "warning": "*", "error": "**"}


def to_markdown(title: str, turns: Sequence[Turn], traces: bool, agent: str = "") -> str:
    blocks = [f"# {escaped(one_line(title))}"]
    if agent:
        blocks.append(_part(Words(one_line(agent), "muted")))
    for section in outline(turns, traces):
        blocks += [f"## {escaped(section.heading)}", _parts(section.parts)]
    return "\n\n".join(blocks) + "\n"


def _parts(parts: Sequence[Part]) -> str:
    return "\n\n".join(filter(None, map(_part, parts)))


def _part(part: Part) -> str:
    match part:
        case Prose(markdown):
            return rewritten(markdown, demote=2)
        case Words(text, tone):
            lines = map(escaped, clean(text).strip().split("\n"))
            return BREAK.join(line and _MARKS[tone] + line + _MARKS[tone] for line in lines)
        case Listing(text, language):
            return fenced(clean(text).strip("\n"), language)
        case Links(kind, title, links):
            signs = (f"{n}." if kind == "sources" else "-" for n in range(1, len(links) + 1))
            items = "\n".join(f"{s} {_link(item)}" for s, item in zip(signs, links, strict=True))
            return f"{_part(Words(title, 'muted'))}\n\n{items}".lstrip()
        case Fold(title, parts):
            return _parts([Words(title, "strong"), *parts])
        case Table():
            return table_files.to_markdown(part).rstrip("\n")
        case ev.Cards(cards):
            return "\n\n".join(map(_card, cards))
        case ev.Chart(spec):
            data = chart_table(spec) or Listing(to_json(spec, indent=2), "json")
            return _parts([Words(caption(part), "muted"), data])
        case _:
            return _part(Words(caption(part), "muted"))


def _link(item: ev.Link) -> str:
    if web_url(item.url):
        return link(escaped(one_line(item.label or item.url)), one_line(item.url))
    return escaped(one_line(f"{item.label} {item.url}"))


def _card(card: ev.Card) -> str:
    facts = tuple(ev.Link(f"{name}: {value}") for name, value in card.facts)
    words = [Words(card.title, "strong"), Words(card.subtitle, "muted"), Words(card.text)]
    return _parts([*words, Links("links", "", facts + card.links)])
