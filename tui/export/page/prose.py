"""Markdown as HTML, from the same blocks and spans that the screen draws."""

from collections.abc import Callable, Iterable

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
from tui.render.markdown.margins import QUOTE, Container
from tui.render.markdown.passage import Passage, is_code
from tui.render.markdown.tables import Cells

_STYLES = {"bold": "strong", "italic": "em", "strike": "s"}
_ALIGNS = {"<": "", "^": "centre", ">": "number"}


def prose(blocks: list[list[Block]], chart: Callable[[JsonObject], str]) -> str:
    html = []
    around: tuple[Container, ...] = ()
    for pieces in blocks:
        margin = pieces[0].margin
        html.append(_tags_between(around, margin.containers, margin.entered))
        html.append(chart(spec) if (spec := pieces[0].chart) else _block(pieces))
        around = margin.containers
    return "".join([*html, _tags_between(around, (), 0)])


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


def _tags_between(old: tuple[Container, ...], new: tuple[Container, ...], shared: int) -> str:
    """Return the tags between a block in the old containers and one in the new."""
    old, new = old[shared:], new[shared:]
    ends = [_container_tags(container)[1] for container in old]
    starts = [_container_tags(container)[0] for container in new]
    if old and new and old[0] is not QUOTE and old[0].sign == new[0].sign:
        number = new[0].number
        follows = number is None or number - 1 == old[0].number
        ends[0], starts[0] = "</li>", "<li>" if follows else f'<li value="{number}">'
    return "".join([*reversed(ends), *starts])


def _container_tags(container: Container) -> tuple[str, str]:
    if container is QUOTE:
        return "<blockquote>", "</blockquote>"
    if container.number is None:
        return "<ul><li>", "</li></ul>"
    return f'<ol start="{container.number}"><li>', "</li></ol>"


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
