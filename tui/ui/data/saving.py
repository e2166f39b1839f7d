"""Copies or saves the rows and columns that a grid shows."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from models.errors import InputError
from models.tables import Table
from tui.files import file_name
from tui.render import wording
from tui.render.table_files import (
    incomplete_note,
    to_csv,
    to_json,
    to_markdown,
    to_tsv,
    to_workbook,
)
from tui.ui.data.grid import Grid
from tui.ui.widgets.dialogs import save_file, saying_if_slow, show_toast

WRITERS: dict[str, Callable[[Table], str]] = {
    ".csv": to_csv,
    ".tsv": to_tsv,
    ".json": to_json,
    ".md": to_markdown,
}
_ENDINGS = ", ".join([*WRITERS, ".xlsx"])


def copy_table(grid: Grid, suffix: str) -> None:
    table, order, columns = grid.table, grid.order, grid.columns
    grid.copy(lambda: WRITERS[suffix](table.part(order, columns)), _what_is_shown(grid))
    if table.capped:
        show_toast(grid.app, incomplete_note(table))


async def save_table(grid: Grid) -> None:
    table, order, columns = grid.table, grid.order, grid.columns
    app = grid.app

    def content(path: Path) -> bytes:
        if path.suffix.lower() == ".xlsx":
            with saying_if_slow(app, f"Saving {path}…"):
                return asyncio.run(to_workbook([table.part(order, columns)]))
        if not (write := WRITERS.get(path.suffix.lower())):
            raise InputError(f"Not saved. End the name with one of: {_ENDINGS}")
        return write(table.part(order, columns)).encode("utf-8", "backslashreplace")

    question = f"Save the {_what_is_shown(grid)} as ({_ENDINGS})\n{incomplete_note(table)}"
    await save_file(app, question.strip(), file_name(table.name or "table", ".csv"), content)


def _what_is_shown(grid: Grid) -> str:
    rows = wording.count(grid.count, "filtered row") if grid.filtered else "table"
    return f"{rows} without {wording.count(grid.hidden, 'hidden column')}" if grid.hidden else rows
