"""The text within a block: emphasis, code, links and simple HTML."""

from typing import NamedTuple

from models.patterns import regex
from tui.render.lines import MUTED, PLAIN, Ink, Line
from tui.render.markdown.margins import Prefixes
from tui.render.wrap import wrap

MAX_BRACKETS = 300  # in one piece; with more, it is shown as it was written

_MARKUP = regex(r"[*`\\<]|(?<![^\W_])_|~~|\]\(|://|&#?\w+;|\$(?![\d,.]+\b[^^])")


class Passage(NamedTuple):
    """What stands between two line breaks."""

    marker: str  # of an item in an HTML list, indented
    spans: Line


def passages(text: str, ink: Ink = PLAIN) -> list[Passage]:
    """The text must be clean already."""
    if not (text := text.strip()):
        return []
    if _MARKUP.search(text) and text.count("[") <= MAX_BRACKETS:
        from tui.render.markdown.styling import styled  # markdown-it is slow to import

        return styled(text, ink)
    return [Passage("", [(line.strip(" "), ink)]) for line in text.split("\n")]


def flow(parts: list[Passage], width: int) -> list[Line]:
    lines = []
    for marker, spans in parts:
        prefixes = Prefixes("", marker, " " * len(marker)).within(width)
        lines += prefixes.before(wrap(spans, width - len(prefixes.rest)))
    return lines


def is_code(ink: Ink) -> bool:
    return bool(ink.paper)


def is_destination(ink: Ink) -> bool:
    """It is the address that is shown after a link's label."""
    return bool(ink.link) and ink.colour == MUTED.colour
