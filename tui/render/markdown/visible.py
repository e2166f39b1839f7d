"""The words that a reader sees in a Markdown text."""

from collections.abc import Iterable
from itertools import groupby

from tui.render.lines import MUTED, StyledText, plain
from tui.render.markdown.blocks import Block, Code, Rows, passages_of, rows_of, source_of
from tui.render.markdown.document import whole_blocks
from tui.render.markdown.inline import passages
from tui.render.markdown.passage import Passage


def visible_text(markdown: str) -> str:
    """Return the text as the screen reads it, without markup, charts or the addresses of links.

    An address that is written out in the text stays, as does the number of a list's item.
    Blocks and table rows are separated by newlines, and cells by " | ".
    """
    texts = (_numbers(pieces[0]) + _text(pieces) for pieces in whole_blocks(markdown))
    return "\n".join(filter(None, texts))


def unstyled(spans: Iterable[StyledText]) -> str:
    """Return the spans' text, with marks around what is struck out, which would read as true."""
    runs = groupby(spans, lambda span: span[1].strike)
    return "".join(f"~~{plain(run)}~~" if struck else plain(run) for struck, run in runs)


def cell_words(cell: str) -> str:
    """Return what a user sees in a cell of a table."""
    return _words(passages(cell), " ")


def _numbers(block: Block) -> str:
    opened = block.margin.containers[block.margin.entered :]
    return "".join(f"{item.number}{item.sign} " for item in opened if item.number is not None)


def _text(pieces: list[Block]) -> str:
    match block := pieces[0]:
        case Code():
            return "" if block.chart else source_of(pieces)
        case Rows():
            rows = (block.header, *rows_of(pieces))
            return "\n".join(" | ".join(map(cell_words, row)) for row in rows)
    return _words(passages_of(pieces), "\n")


def _words(parts: list[Passage], between: str) -> str:
    # Only what follows a link's label is muted.
    return between.join(
        marker + unstyled(span for span in spans if span[1].colour != MUTED.colour)
        for marker, spans in parts
    )
