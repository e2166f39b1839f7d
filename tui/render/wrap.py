"""Breaks styled text into lines of a given width."""

import re

from rich.cells import cell_len, chop_cells

from tui.render.lines import Line, plain

# A wide character is a word by itself, since Chinese and Japanese are written without spaces.
_WIDE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uff60"
_WORD = re.compile(f"([{_WIDE}][、。，．）」』！？]*|[^ {_WIDE}]+|^) *")


def wrap(spans: Line, width: int) -> list[Line]:
    """Break at newlines, then at spaces where possible. The text must be clean already."""
    text = plain(spans)
    ranges: list[tuple[int, int]] = []
    offset = 0
    for paragraph in text.split("\n"):
        ranges += [(offset + a, offset + b) for a, b in _ranges(paragraph, max(width, 2))]
        offset += len(paragraph) + 1
    return _slices(spans, ranges)


def _ranges(text: str, width: int) -> list[tuple[int, int]]:
    if cell_len(text) <= width:
        return [(0, len(text))]
    ranges = []
    start = end = used = 0
    for match in _WORD.finditer(text):
        size = cell_len(match[1])
        if used and used + size > width:
            ranges.append((start, end))
            start, used = match.start(), 0
        if size > width:
            *whole, rest = chop_cells(match[1], width)
            for piece in whole:
                ranges.append((start, start := start + len(piece)))
            size = cell_len(rest)
        used += size + match.end() - match.end(1)
        end = match.end(1)
    return [*ranges, (start, end)]


def _slices(spans: Line, ranges: list[tuple[int, int]]) -> list[Line]:
    lines = []
    index = offset = 0
    for start, end in ranges:
        line: Line = []
        while index < len(spans) and offset < end:
            text, ink = spans[index]
            if piece := text[max(start - offset, 0) : end - offset]:
                line.append((piece, ink))
            if offset + len(text) > end:
                break
            index, offset = index + 1, offset + len(text)
        lines.append(line)
    return lines
