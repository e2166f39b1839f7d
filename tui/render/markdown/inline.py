"""The text within a block: emphasis, code, links and simple HTML."""

import re
from collections import Counter
from functools import lru_cache

from tui.render.lines import PLAIN, Line, TextStyle
from tui.render.markdown.emphasis import Mark, Style, find_emphasis, marks_across
from tui.render.markdown.passage import Passage

MAX_BRACKETS = 300  # in one piece; with more, only emphasis is read

_NEEDS_PARSER = re.compile(r"[`\\<]|\]\(|://|&#?\w+;|\$(?![\d,.]+\b[^^])")
_LINE_BREAK = re.compile(r"(?<! ) *\n *")


def passages(
    text: str,
    style: TextStyle = PLAIN,
    opened: tuple[str, ...] = (),
    left_open: tuple[str, ...] = (),
) -> list[Passage]:
    """Read the inline markup of a clean text.

    For a piece of a paragraph, `opened` has the signs of the emphasis that earlier pieces began,
    and `left_open` those of the emphasis that later pieces end.
    """
    if not (text := text.strip()):
        return []
    marks = marks_across(find_emphasis(text), opened, left_open)
    if text.count("[") <= MAX_BRACKETS and _NEEDS_PARSER.search(text):
        from tui.render.markdown.styling import styled  # markdown-it is slow to import and to run

        return styled(text, style, marks)
    return _emphasised(text, style, marks)


def _emphasised(text: str, base: TextStyle, marks: list[Mark]) -> list[Passage]:
    """Read a text whose only markup is emphasis, as that of most answers is."""
    lines: list[Line] = [[]]
    active: tuple[Style, ...] = ()
    position = 0
    for start, end, styles, change in [*marks, Mark(len(text), len(text), (), 0)]:
        style = _with_styles(base, active)
        between = text[position:start]
        words, *later = _LINE_BREAK.split(between) if "\n" in between else (between,)
        if words:
            lines[-1].append((words, style))
        lines += [[(words, style)] if words else [] for words in later]
        active, position = _changed(active, styles, change), end
    return [Passage("", line) for line in lines if line]


@lru_cache(maxsize=256)
def _changed(
    active: tuple[Style, ...], styles: tuple[Style, ...], change: int
) -> tuple[Style, ...]:
    counts = Counter(active)
    counts.update(dict.fromkeys(styles, change))
    return tuple(counts.elements())


@lru_cache(maxsize=256)
def _with_styles(base: TextStyle, active: tuple[Style, ...]) -> TextStyle:
    return base._replace(
        bold=base.bold or "bold" in active, italic="italic" in active, strike="strike" in active
    )
