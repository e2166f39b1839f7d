"""Shows, sorts and saves the page's tables. A browser cannot, as it lacks the exact values."""

from collections.abc import Sequence
from itertools import takewhile
from typing import TypeAlias

from msgspec.structs import replace

from models.tables import Column, Table
from tui.export.page.parts import table_html
from tui.export.page.prose import rows_html
from tui.export.page.tags import tag
from tui.files import file_name
from tui.render.arrange import sorted_rows
from tui.render.cells import ColumnCells
from tui.render.markdown.blocks import Rows, rows_of
from tui.render.markdown.visible import cell_words
from tui.render.table_files import to_csv
from tui.share.limits import RefusalError
from tui.share.nodes import Node, subject_at

MOST_CELLS = 20_000  # of a result, on the page

Source: TypeAlias = Table | list[Rows]
"""A result, or the pieces of a table in Markdown."""

_NO_TABLE = "That table is no longer here."


def table_at(nodes: Sequence[Node], index: int) -> Source:
    subject = subject_at(nodes, index)
    if isinstance(subject, Table):
        return subject
    if not isinstance(subject, Rows):
        raise RefusalError(_NO_TABLE)
    later = (one.subject for one in nodes[index + 1 :] if isinstance(one.subject, Rows))
    return [subject, *takewhile(lambda piece: piece.margin.continues, later)]


def result_html(table: Table, order: Sequence[int] | None = None) -> str:
    """Return as many of a result's rows as the page holds, in their own order or this one."""
    total = len(table.rows)
    rows = (order or range(total))[: max(MOST_CELLS // max(len(table.columns), 1), 1)]
    formatted = [table.formatted[row] if row < len(table.formatted) else {} for row in rows]
    html = table_html(replace(table.part(rows), formatted=formatted))
    if len(rows) < total:
        note = (
            f"These are the first {len(rows):,} of {total:,} rows. Sorting and CSV take them all."
        )
        html += tag("p", note, "words muted")
    return tag("div", html)


def sorted_html(source: Source, column: int, descending: bool) -> str:
    table = _as_table(source)
    if column >= len(table.columns):
        raise RefusalError(_NO_TABLE)
    order = sorted_rows(ColumnCells(table, table.columns[column]), descending)
    if isinstance(source, Table):
        return result_html(source, order)
    rows = rows_of(source)
    return rows_html([rows[row] for row in order], source[0].aligns)


def csv_file(source: Source) -> dict[str, str]:
    table = _as_table(source)
    return {"name": file_name(table.name or "table", ".csv"), "text": to_csv(table)}


def _as_table(source: Source) -> Table:
    if isinstance(source, Table):
        return source
    names: list[str] = []
    for number, name in enumerate(map(cell_words, source[0].header), 1):
        names.append(f"{name} ({number})" if name in names else name)
    rows = [
        {name: cell_words(cell) for name, cell in zip(names, row, strict=True) if cell}
        for row in rows_of(source)
    ]
    return Table(tuple(map(Column, names)), rows)
