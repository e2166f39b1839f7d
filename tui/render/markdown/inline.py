"""The text within a block: emphasis, code, links and simple HTML."""

import re
from itertools import chain, cycle
from typing import NamedTuple

from tui.render.lines import MUTED, PLAIN, Line, TextStyle
from tui.render.markdown.margins import Prefixes
from tui.render.wrap import wrap

MAX_BRACKETS = 300  # in one piece; with more, only plain bold is formatted

_MARKUP = re.compile(r"[*`\\<]|(?<![^\W_])_|~~|\]\(|://|&#?\w+;|\$(?![\d,.]+\b[^^])")
# The only markup of most answers, where CommonMark can read it in just one way.
_PLAIN_BOLD = re.compile(r"(?<![^ (])\*\*(?![\s*])([^*]+)(?<!\s)\*\*(?![^ .,:;!?)])")


class Passage(NamedTuple):
    """What stands between two line breaks."""

    marker: str  # of an item in an HTML list, indented
    spans: Line


def passages(text: str, style: TextStyle = PLAIN) -> list[Passage]:
    """The text must be clean already."""
    if not (text := text.strip()):
        return []
    lines = [_PLAIN_BOLD.split(line.strip(" ")) for line in text.split("\n")]
    if text.count("[") <= MAX_BRACKETS and any(map(_MARKUP.search, chain(*lines))):
        from tui.render.markdown.styling import styled  # markdown-it is slow to import and to run

        return styled(text, style)
    inks = style, style._replace(bold=True)
    return [Passage("", [span for span in zip(line, cycle(inks)) if span[0]]) for line in lines]


def flow(parts: list[Passage], width: int) -> list[Line]:
    lines = []
    for marker, spans in parts:
        prefixes = Prefixes("", marker, " " * len(marker)).within(width)
        lines += prefixes.before(wrap(spans, width - len(prefixes.rest)))
    return lines


def is_code(style: TextStyle) -> bool:
    return bool(style.background)


def is_destination(style: TextStyle) -> bool:
    """It is the address that is shown after a link's label."""
    return bool(style.link) and style.colour == MUTED.colour
