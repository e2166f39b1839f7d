"""Breaks styled text into lines of a given width."""

import re
from collections.abc import Iterator

from rich.cells import cell_len, split_graphemes

from tui.render.lines import Line, plain

# A wide character is a word by itself, since Chinese and Japanese are written without spaces.
_WIDE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uff60\U00020000-\U0003ffff"
_OPENERS = "（「『【《〈"
_CLOSERS = "、。，．：；）」』】》〉！？ー"
_MARKS = "\u0300-\u036f\u20d0-\u20ff\u302a-\u302f\u3099\u309a\ufe00-\ufe0f\U000e0100-\U000e01ef"
# This pattern is slow to compile, and text of narrow letters never needs it.
_WORD = f"([{_OPENERS}]?(?:[{_WIDE}][{_MARKS}]*|[^ {_WIDE}]+)[{_CLOSERS}]*(?: [{_MARKS}]+)*) *"
_ONE_CELL_EACH = re.compile("[ -~\xa0-\xac\xae-\u02ff\u0370-\u0482\u2010-\u2027\u2190-\u22ff]*")
_SPACES = re.compile(" *")
_HALF_A_FLAG = re.compile("[\U0001f1e6-\U0001f1ff]")

_Ranges = Iterator[tuple[int, int]]


def wrap(spans: Line, width: int) -> list[Line]:
    """Break at newlines, then at spaces where possible. The text must be clean already."""
    width = max(width, 2)
    ranges: list[tuple[int, int]] = []
    offset = 0
    for text in plain(spans).split("\n"):
        breaks = _by_length if _ONE_CELL_EACH.fullmatch(text) else _by_cells
        ranges += [(offset + start, offset + end) for start, end in breaks(text, width)]
        offset += len(text) + 1
    return _slices(spans, ranges)


def _by_length(text: str, width: int) -> _Ranges:
    start, length = 0, len(text)
    while length - start > width:
        space = text.rfind(" ", start, start + width + 1)
        size = len(text[start : max(space, start)].rstrip(" ")) or width
        yield start, start + size
        start = _after_spaces(text, start + size)
    if start < length or not text:
        yield start, length


def _after_spaces(text: str, start: int) -> int:
    spaces = _SPACES.match(text, start)
    return spaces.end() if spaces else start


def _by_cells(text: str, width: int) -> _Ranges:
    if len(text) <= 4 * width and cell_len(text) <= width:
        yield 0, len(text)
        return
    start = end = 0
    used = _after_spaces(text, 0)
    for word in re.finditer(_WORD, text):
        size = cell_len(word[1])
        if used + size > width and (end or used + 2 > width):
            yield start, end
            start, used = word.start(), 0
        if used + size <= width:
            used += size
        else:
            for offset, cells in _graphemes(word[1]):
                if used and used + cells > width:
                    yield start, (start := word.start() + offset)
                    used = 0
                used += cells
        end = word.end(1)
        used += word.end() - end
    yield start, end


def _graphemes(word: str) -> list[tuple[int, int]]:
    """Return each grapheme's start and width. A flag, which Rich splits in two, is kept whole."""
    found: list[tuple[int, int]] = []
    for start, _, cells in split_graphemes(word)[0]:
        if found and _HALF_A_FLAG.match(word, start):
            before, cells_before = found[-1]
            if _HALF_A_FLAG.fullmatch(word, before, start):
                found[-1] = (before, cells_before + cells)
                continue
        found.append((start, cells))
    return found


def _slices(spans: Line, ranges: list[tuple[int, int]]) -> list[Line]:
    lines = []
    index = offset = 0
    for start, end in ranges:
        line: Line = []
        while index < len(spans) and offset < end:
            text, style = spans[index]
            if piece := text[max(start - offset, 0) : end - offset]:
                line.append((piece, style))
            if offset + len(text) > end:
                break
            index, offset = index + 1, offset + len(text)
        lines.append(line)
    return lines
