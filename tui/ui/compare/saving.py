"""Saves a comparison as a file, or one of its sides as a scenario."""

import asyncio
from typing import Any

from textual.app import App

from tui.checks.scenario import to_scenario
from tui.compare.comparison import Comparison
from tui.export.comparison import exported_comparison
from tui.render.charts import ChartRenderer
from tui.ui.widgets.dialogs import pick, save_file

_FORMATS = {"html": "a page", "json": "JSON", "txt": "text"}


async def save(app: App[Any], comparison: Comparison, charts: ChartRenderer) -> None:
    options = [f"The comparison, as {name}" for name in _FORMATS.values()]
    options += [f"{name}, as a scenario" for name in comparison.labels]
    if (index := await pick(app, "Save", options)) is None:
        return
    if index < len(_FORMATS):
        format = list(_FORMATS)[index]
        name, data = f"comparison.{format}", await exported_comparison(comparison, format, charts)
    else:
        session = comparison.sides[index - len(_FORMATS)].session
        text = await asyncio.to_thread(to_scenario, await session.title(), session.log)
        name, data = "scenario.toml", text.encode()
    await save_file(app, "Save as", name, lambda _: data)
