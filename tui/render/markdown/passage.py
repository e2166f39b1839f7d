"""Styled text whose inline markup has been read, and which is not yet wrapped."""

from typing import NamedTuple

from tui.render.lines import MUTED, Line, TextStyle
from tui.render.markdown.margins import Prefixes
from tui.render.wrap import wrap


class Passage(NamedTuple):
    """The styled text between two line breaks."""

    marker: str  # of an item in an HTML list, indented
    spans: Line


def flow(parts: list[Passage], width: int) -> list[Line]:
    """Wrap the passages to the width."""
    lines = []
    for marker, spans in parts:
        prefixes = Prefixes("", marker, " " * len(marker)).within(width)
        lines += prefixes.before(wrap(spans, width - len(prefixes.rest)))
    return lines


def is_code(style: TextStyle) -> bool:
    return bool(style.background)


def is_destination(style: TextStyle) -> bool:
    """Return whether the span is the web address that is shown after a link's label."""
    return bool(style.link) and style.colour == MUTED.colour
