"""Markdown as HTML, from the same blocks and spans that the screen draws."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from models.values import JsonObject
from tui.export.page.tags import anchor, grid, grid_body, highlighted, listing, tag, text
from tui.render.lines import StyledText
from tui.render.markdown.blocks import (
    Block,
    Code,
    Heading,
    Rows,
    Rule,
    passages_of,
    rows_of,
    source_of,
)
from tui.render.markdown.inline import passages
from tui.render.markdown.margins import QUOTE
from tui.render.markdown.passage import Passage, is_code
from tui.render.markdown.tables import Cells

_STYLES = {"bold": "strong", "italic": "em", "strike": "s"}
_ALIGNS = {"<": "", "^": "centre", ">": "number"}


class Opening(NamedTuple):
    depth: int
    name: str
    attributes: str = ""


def prose(blocks: list[list[Block]], chart: Callable[[JsonObject], str]) -> str:
    html: list[str] = []
    ends: list[str] = []  # the closing tags of the elements that are open
    above: Block | None = None
    for pieces in blocks:
        openings, depth = containers_html(pieces[0], above)
        for level, name, attributes in openings:
            html += [*reversed(ends[level:]), f"<{name}{attributes}>"]
            ends[level:] = [f"</{name}>"]
        html += reversed(ends[depth:])
        del ends[depth:]
        html.append(chart(spec) if (spec := pieces[0].chart) else _block(pieces))
        above = pieces[0]
    return "".join([*html, *reversed(ends)])


def containers_html(block: Block, above: Block | None) -> tuple[list[Opening], int]:
    """Return the quotes, lists and items that begin at a block, and the block's own depth."""
    before = above.margin.containers if above else ()
    openings, depth, entered = [], 0, block.margin.entered
    for index, container in enumerate(block.margin.containers):
        if container is QUOTE:
            tags = [Opening(depth, "blockquote")]
        elif (number := container.number) is None:
            tags = [Opening(depth, "ul"), Opening(depth + 1, "li")]
        else:
            tags = [Opening(depth, "ol"), Opening(depth + 1, "li", f' value="{number}"')]
        if index >= entered:
            same_list = index == entered < len(before) and before[index].sign == container.sign
            openings += tags[-1:] if same_list else tags
        depth += len(tags)
    return openings, depth


def piece_html(piece: Block, continues: bool) -> str:
    """Return one piece of a block as an element. Later pieces go inside that of the first."""
    if isinstance(piece, Code):
        code = highlighted(piece.text, piece.language)
        return tag("span", "\n" * (not piece.before) + code) if continues else tag("pre", code)
    if not continues:
        return _block([piece]) or "<p></p>"
    if isinstance(piece, Rows):
        return rows_html(piece.cells(), piece.aligns)
    return tag("span", "<br>" * (not piece.before) + _passages(passages_of([piece])))


def rows_html(rows: Iterable[Cells], aligns: Cells) -> str:
    return grid_body(map(_cells, rows), [_ALIGNS[align] for align in aligns])


def _block(pieces: list[Block]) -> str:
    match block := pieces[0]:
        case Code():
            return listing(source_of(pieces), block.language)
        case Rule():
            return "<hr>"
        case Heading():
            return tag(f"h{min(block.level + 2, 6)}", _passages(passages_of(pieces)))
        case Rows():
            header, *body = map(_cells, (block.header, *rows_of(pieces)))
            return grid(header, body, [_ALIGNS[align] for align in block.aligns])
    return tag("p", html) if (html := _passages(passages_of(pieces))) else ""


def _cells(row: Cells) -> list[str]:
    return [_passages(passages(cell)) for cell in row]


def _passages(parts: list[Passage]) -> str:
    html = []
    for marker, spans in parts:
        line = "".join(map(_span, spans))
        html.append(
            tag("span", tag("span", marker) + tag("span", line), "item")
            if marker
            else line + "<br>"
        )
    return "".join(html).removesuffix("<br>")


def _span(span: StyledText) -> str:
    words, style = span
    html = text(words)
    if is_code(style):
        html = tag("code", html)
    for flag, name in _STYLES.items():
        html = tag(name, html) if getattr(style, flag) else html
    if style.colour == "muted":
        return tag("span", html, "address")
    if style.link:
        return anchor(html, style.link)
    return tag("u", html) if style.underline else html
