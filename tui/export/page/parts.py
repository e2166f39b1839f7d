"""Writes tables, links and cards as HTML."""

from collections.abc import Iterator

from models import events as ev
from models.tables import Table
from tui.export.outline import Links
from tui.export.page.tags import anchor, grid, tag, text
from tui.render import wording
from tui.render.cards import is_total
from tui.render.cells import MISSING, NOTHING, ColumnCells, cell_span, exact
from tui.render.lines import web_url
from tui.render.table_files import notes_on

_SHORT = 24  # characters; a column of names or times as short as this stays on one line


def table_html(table: Table) -> str:
    columns = [ColumnCells(table, column) for column in table.columns]
    rows = zip(*map(_column, columns), strict=True)
    classes = list(map(_class, columns))
    note = wording.count(len(table.rows), "row")
    note += f". {' '.join(notes)}" if (notes := notes_on(table)) else ""
    html = grid([text(cells.label) for cells in columns], rows, classes)
    return tag("figure", html + tag("figcaption", note))


def _class(cells: ColumnCells) -> str:
    if cells.numeric:
        return "number"
    return "short" if all(len(str(value)) <= _SHORT for value in cells.values()) else ""


def _column(cells: ColumnCells) -> Iterator[str]:
    """Yield a column's cells. A rounded value shows its exact form under the pointer."""
    for row, value in enumerate(cells.values()):
        shown, style = cell_span(cells.tidied(row))
        if style is NOTHING or value is MISSING:
            yield tag("em", text(shown), "muted")
        elif shown == (received := exact(value)):
            yield text(shown)
        else:
            yield f'<span title="{text(received)}">{text(shown)}</span>'


def links_html(links: Links) -> str:
    title = tag("p", text(links.title), "muted") if links.title else ""
    items = "".join(tag("li", _link(link)) for link in links.links)
    return tag("div", title + tag("ol" if links.kind == "sources" else "ul", items), links.kind)


def _link(link: ev.Link) -> str:
    if web_url(link.url):
        return anchor(text(link.label or link.url), link.url)
    return text(f"{link.label} {link.url}".strip())


def card_html(card: ev.Card) -> str:
    words = ((card.title, "strong"), (card.subtitle, "muted"), (card.text, "plain"))
    html = "".join(tag("p", text(said), f"words {tone}") for said, tone in words if said)
    if card.facts:
        html += tag("dl", "".join(_fact(name, value) for name, value in card.facts))
    return tag("div", html + "".join(tag("p", _link(link)) for link in card.links), "card")


def _fact(name: str, value: str) -> str:
    kind = "total" if is_total(name) else ""
    return tag("dt", text(name), kind) + tag("dd", text(value), kind)
