"""All of a session's tables and charts, as files in one folder."""

import asyncio
from collections.abc import Awaitable, Sequence
from pathlib import Path

from models.entries import Reply, Turn
from models.errors import CallboardError, InputError
from models.events import Chart
from models.tables import Table
from tui.conversation.tables import TableList
from tui.files import file_name, write_private
from tui.render import wording
from tui.render.charts import ChartRenderer
from tui.render.charts.specs import chart_title
from tui.render.markdown.document import whole_blocks
from tui.render.table_files import to_csv, to_workbook

WORKBOOK = "tables.xlsx"


async def save_folder(
    folder: Path, turns: Sequence[Turn], renderer: ChartRenderer, force: bool = False
) -> tuple[str, list[str]]:
    """Write a workbook, a CSV of each table and a PNG of each chart.

    Return a sentence on what was saved, and one for each file that could not be made.
    """
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder.")
    tables, charts = TableList().read(turns), await asyncio.to_thread(_charts_of, turns)
    if not tables and not charts:
        raise InputError("This session has no tables or charts.")
    named_tables = {_table_file(number, table): table for number, table in enumerate(tables, 1)}
    named_charts = {_chart_file(number, chart): chart for number, chart in enumerate(charts, 1)}
    for name in [WORKBOOK, *named_tables, *named_charts]:
        if (folder / name).exists() and not force:
            raise InputError(f"{folder / name} exists. Name another folder.")

    problems = []

    async def save(name: str, making: Awaitable[bytes]) -> bool:
        """Write one file, or note why it cannot be made. A failure to write it is raised."""
        try:
            content = await making
        except CallboardError as error:
            problems.append(f"{name} was not saved: {error}")
            return False
        await asyncio.to_thread(write_private, folder / name, content)
        return True

    # The workbook takes longest, so its process works while the other files are written.
    workbook = asyncio.ensure_future(
        save(WORKBOOK, to_workbook(tables)) if tables else asyncio.sleep(0)
    )
    try:
        for name, table in named_tables.items():
            await save(name, asyncio.to_thread(_csv, table))
        drawn = [await save(name, renderer.png(chart.spec)) for name, chart in named_charts.items()]
        await workbook
    finally:
        workbook.cancel()
    saved = f"{wording.count(len(tables), 'table')} and {wording.count(sum(drawn), 'chart')}"
    return f"Saved {saved} in {folder}", problems


def _csv(table: Table) -> bytes:
    return to_csv(table).encode("utf-8", "backslashreplace")


def _table_file(number: int, table: Table) -> str:
    """Return a CSV file's name, which says if it may be incomplete, as its content cannot."""
    ending = "_incomplete.csv" if table.capped else ".csv"
    return f"table_{number:02}_{file_name(table.name or 'result', ending)}"


def _chart_file(number: int, chart: Chart) -> str:
    name = chart_title(chart.spec) or chart.result_name or "chart"
    return f"chart_{number:02}_{file_name(name, '.png')}"


def _charts_of(turns: Sequence[Turn]) -> list[Chart]:
    charts = []
    for entry in (entry for turn in turns for entry in turn.entries):
        if isinstance(entry, Chart):
            charts.append(entry)
        elif isinstance(entry, Reply):
            charts += [Chart(spec) for b in whole_blocks(entry.text) if (spec := b[0].chart)]
    return charts
