"""Pipe tables, fitted to the width by wrapping their cells."""

import re
from itertools import zip_longest
from typing import TypeAlias

from tui.render.lines import BOLD, FAINT, MUTED, PLAIN, Line, is_unbounded, line_width, plain
from tui.render.markdown.inline import passages
from tui.render.markdown.passage import Passage, flow
from tui.render.wrap import wrap

Cells: TypeAlias = tuple[str, ...]

MAX_COLUMNS = 300  # a wider table is shown as text
NARROWEST_COLUMN = 8  # if wrapped columns cannot have so many cells, each row becomes a list

_GUTTER = "  "
_PIPE = re.compile(r"(?<!\\)\|")
_FIGURE = re.compile(r"(?<!\S)[-+(−$€£¥]*\d[\d.,]{6,30}[%)]*(?!\S)")
_DELIMITER = re.compile(r":?-+:?")


def split_row(line: str, columns: int | None = None) -> Cells:
    cells = _PIPE.split(line.strip())
    cells = cells[0 if cells[0] else 1 : None if cells[-1] else -1]  # outer pipes are optional
    if columns is not None:
        cells[columns - 1 :] = ["|".join(cells[columns - 1 :])]  # surplus cells are not lost
        cells += [""] * (columns - len(cells))
    return tuple(cell.strip().replace("\\|", "|") for cell in cells)


def alignments(line: str) -> Cells:
    """Return one of `<^>` for each column, or () if this is not the line under a header."""
    cells = split_row(line)
    if line.startswith("- ") or line == "-" or len(cells) > MAX_COLUMNS:
        return ()
    if not all(map(_DELIMITER.fullmatch, cells)):
        return ()
    return tuple("<" if cell[-1] != ":" else "^" if cell[0] == ":" else ">" for cell in cells)


def table_lines(
    header: Cells, aligns: Cells, above: Cells, rows: list[Cells], width: int
) -> list[Line]:
    """Draw the rows. With cells `above` they continue a table, and keep its columns if they can."""
    names = [passages(name, BOLD) for name in header]
    body = [[passages(cell) for cell in row] for row in rows]
    measured = [names, *body, *([[passages(cell) for cell in above]] if above else [])]
    wanted = [max(map(_width, column)) or 1 for column in zip(*measured, strict=True)]
    widths: list[int] | None = wanted
    if sum(wanted) + len(_GUTTER) * (len(wanted) - 1) > width and not is_unbounded(width):
        widths = _share(wanted, [*map(_narrowest, zip(*measured, strict=True))], width)
    if widths is None:
        return _as_lists(header, body, width)[0 if above else 1 :]
    lines = []
    if not above:
        rule = _GUTTER.join("─" * size for size in widths)
        lines = [*_row(names, widths, aligns), [(rule, FAINT)]]
    for index, row in enumerate(body):
        if widths != wanted and (index or above):
            lines.append([])  # wrapped rows would run together
        lines += _row(row, widths, aligns)
    return lines


def _width(cell: list[Passage]) -> int:
    return max((len(marker) + line_width(spans) for marker, spans in cell), default=0)


def _narrowest(column: tuple[list[Passage], ...]) -> int:
    """Return the least width that the column may have. A figure is not broken over two lines."""
    text = " ".join(plain(spans) for cell in column for _, spans in cell)
    return max([NARROWEST_COLUMN, *map(len, _FIGURE.findall(text))])


def _share(wanted: list[int], narrowest: list[int], width: int) -> list[int] | None:
    """Give narrow columns all that they want, and share the rest equally among the wide ones."""
    least = [*map(min, wanted, narrowest)]
    room, reserved = width - len(_GUTTER) * (len(wanted) - 1), sum(least)
    if reserved > room:
        return None
    widths = wanted.copy()
    for done, index in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        reserved -= least[index]
        share = min(wanted[index], room // (len(wanted) - done), room - reserved)
        widths[index] = max(share, least[index])
        room -= widths[index]
    return widths


def _row(cells: list[list[Passage]], widths: list[int], aligns: Cells) -> list[Line]:
    lines = []
    for parts in zip_longest(*map(flow, cells, widths)):
        line: Line = []
        padding = 0
        for part, width, align in zip(parts, widths, aligns, strict=True):
            spare = width - line_width(part or ())
            left = {"<": 0, "^": spare // 2, ">": spare}[align]
            if part:
                line += [(" " * (padding + left), PLAIN), *part] if padding + left else part
                padding = -left
            padding += spare + len(_GUTTER)
        lines.append(line)
    return lines or [[]]


def _as_lists(header: Cells, body: list[list[list[Passage]]], width: int) -> list[Line]:
    """Draw each row as a blank line, then a line for each cell."""
    names = [_run_together(passages(name, MUTED)) for name in header]
    lines: list[Line] = []
    for row in body or [[[] for _ in names]]:
        lines.append([])
        for name, cell in zip(names, row, strict=True):
            if cell or not body:
                lines += wrap([*name, (": ", MUTED), *_run_together(cell)], width)
    return lines


def _run_together(cell: list[Passage]) -> Line:
    return [span for marker, spans in cell for span in ((" " + marker, MUTED), *spans)][1:]
