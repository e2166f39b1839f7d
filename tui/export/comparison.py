"""Writes a comparison in any of its formats."""

import asyncio

from models.values import to_json
from tui.compare.comparison import Comparison
from tui.compare.json_form import to_object
from tui.compare.lines import to_text
from tui.render.charts import ChartRenderer


async def exported_comparison(comparison: Comparison, format: str, charts: ChartRenderer) -> bytes:
    if format == "html":
        from tui.export.page.comparison import to_comparison_page

        text = await to_comparison_page(comparison, charts)
    elif format == "json":
        text = await asyncio.to_thread(lambda: to_json(to_object(comparison), indent=2) + "\n")
    else:
        text = await asyncio.to_thread(to_text, comparison)
    return text.encode("utf-8", "backslashreplace")
