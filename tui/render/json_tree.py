"""Draws any JSON as an indented tree of keys and exact values."""

from collections.abc import Iterator
from itertools import islice
from typing import TypeAlias

from models.values import Json, to_json
from tui.render.lines import (
    ACCENT,
    FAINT,
    MUTED,
    PLAIN,
    Line,
    StyledText,
    clean,
    crop,
    indent,
    is_unbounded,
    line_width,
    one_line,
)
from tui.render.wrap import wrap

Key: TypeAlias = str | int

_INLINE_ITEMS = 12
_DEEPEST_INDENT = 60


def json_lines(value: Json, width: int, max_lines: int | None) -> list[Line]:
    """Draw the value in at most `max_lines` lines. If it is cut, the last line says so."""
    if max_lines is None:
        return list(_lines(value, width, None))
    lines = list(islice(_lines(value, width, width * (max_lines + 1)), max_lines + 1))
    if len(lines) > max_lines > 0:
        lines[max_lines - 1] = crop([("… more", MUTED)], width)
    return lines[:max_lines]


def members(value: Json) -> Iterator[tuple[Key, Json]]:
    """Yield the keys and values of an object or an array, and nothing for any other value."""
    if isinstance(value, dict):
        return iter(value.items())
    return enumerate(value if isinstance(value, list | tuple) else ())


def branches(value: Json) -> bool:
    return isinstance(value, dict | list | tuple) and bool(value)


def leaf(value: Json, limit: int | None = None) -> StyledText:
    """Draw a value that has no members. Text is quoted and keeps its line breaks."""
    if not isinstance(value, str):
        is_empty = value is None or isinstance(value, dict | list | tuple)
        return to_json(value), MUTED if is_empty else ACCENT
    end = "…" if limit is not None and len(value) > limit else '"'
    return f'"{clean(value[:limit])}{end}', PLAIN


def key_span(key: Key, limit: int | None = None) -> StyledText:
    return (f"[{key}]", FAINT) if isinstance(key, int) else (one_line(key[:limit]) or '""', MUTED)


def _lines(value: Json, width: int, limit: int | None) -> Iterator[Line]:
    """Yield the tree's lines, with at most `limit` characters of any one text."""
    if not branches(value):
        yield from wrap([leaf(value, limit)], width)
        return
    stack = [members(value)]  # not recursion, since JSON can be nested deeper than Python's calls
    while stack:
        member = next(stack[-1], None)
        if member is None:
            stack.pop()
            continue
        key, item = member
        margin = " " * min(2 * (len(stack) - 1), width // 2, _DEEPEST_INDENT)
        room = width - len(margin)
        line = [key_span(key, limit), (" " if isinstance(key, int) else ": ", FAINT)]
        if not branches(item):
            line.append(leaf(item, limit))
        elif inline := _inline(item, min(room, 100) - line_width(line)):
            line += inline
        else:
            line.pop()
            stack.append(members(item))
        yield from indent(_hanging(line, room), margin)


def _inline(items: Json, room: int) -> Line:
    """Return an array of plain values as one line, or [] if it does not fit."""
    if not isinstance(items, list) or len(items) > _INLINE_ITEMS or any(map(branches, items)):
        return []
    line: Line = []
    for item in items:
        line += [(", " if line else "[", FAINT), leaf(item, max(room, 0))]
    fits = line_width(line) < room and not any("\n" in text for text, _ in line)
    return [*line, ("]", FAINT)] if fits else []


def _hanging(line: Line, width: int) -> list[Line]:
    if "\n" not in line[-1][0] and (is_unbounded(width) or line_width(line) <= width):
        return [line]
    lines = wrap(line, width - 2)
    return [*lines[:1], *indent(lines[1:])]
