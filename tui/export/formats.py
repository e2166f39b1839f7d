"""Writes a log in any of the export formats."""

import asyncio
from typing import NamedTuple

from models.entries import Speech
from models.errors import InputError
from tui.conversation.audience import AudienceView, FullView
from tui.conversation.log import Log
from tui.conversation.tables import TableList
from tui.render.charts import ChartRenderer
from tui.render.table_files import to_workbook


class Content(NamedTuple):
    """How much an export holds. By default a page has the audience's view, and the rest all."""

    details: bool = False
    present: bool = False
    traces: bool = False  # it implies `details`

    def view_for(self, format: str, log: Log) -> FullView:
        details = self.details or self.traces
        if self.present and details:
            raise InputError("An export is either for an audience or with details, not both.")
        if self.present and format in ("recording", "scenario"):
            raise InputError(f"A {format} holds tool calls and more, so it is not for an audience.")
        for_audience = self.present or (format == "html" and not details)
        return AudienceView(log.conversation) if for_audience else FullView(log.conversation)


async def exported(
    title: str, log: Log, format: str, charts: ChartRenderer, content: Content
) -> bytes:
    view = content.view_for(format, log)
    turns, agent, traces = view.turns(), view.byline(), content.traces

    async def wav(speech: Speech) -> bytes:
        from tui.voice.codecs import to_wav

        samples = await log.samples(speech)
        return to_wav(samples, speech.format) if samples else b""

    match format:
        case "recording":
            from tui.storage.recording import to_recording

            return await asyncio.to_thread(lambda: to_recording(title, log.read()))
        case "xlsx":
            if not (tables := TableList().read(turns)):
                raise InputError("This session has no tables.")
            return await to_workbook(tables)
        case "scenario":
            from tui.checks.scenario import to_scenario

            text = await asyncio.to_thread(to_scenario, title, log)
        case "html":
            from tui.export.page import to_page

            text = await to_page(title, turns, charts, wav, traces, agent)
        case "md":
            from tui.export.markdown import to_markdown

            text = await asyncio.to_thread(to_markdown, title, turns, traces, agent)
        case _:
            from tui.export.text import to_text

            text = await to_text(title, turns, charts, traces, agent)
    return text.encode("utf-8", "replace")
