"""`callboard export`: a session as a file."""

import asyncio
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tui.cli.common.options import body_options, config_options, open_workspace
from tui.cli.common.output import write_out
from tui.files import check_free, write_private

if TYPE_CHECKING:
    from models.entries import Speech
    from tui.conversation.log import Log
    from tui.render.charts import ChartRenderer

FORMATS = ["txt", "md", "html", "recording", "scenario"]


@click.command()
@click.argument("source")
@click.option("--format", type=click.Choice(FORMATS, case_sensitive=False), required=True)
@click.option("-o", "--output", type=Path, metavar="FILE", help="Write here, not to stdout.")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@click.option("--traces", is_flag=True, help="Include traces and variables.")
@body_options
@config_options
def export(
    source: str, format: str, output: Path | None, force: bool, traces: bool, **body: Any
) -> None:
    """Write a session out.

    SOURCE is a session's id, `last`, a recording, or a saved response body.
    """
    from tui.conversation.log import Log
    from tui.core.sources import BodySettings, read_source
    from tui.render.charts import ChartRenderer
    from tui.services.translate import translator
    from tui.storage.recording import HOLDS_EVERYTHING

    if output:
        check_free(output, force)
    title, records, cut = read_source(source, open_workspace().store, BodySettings(**body))
    log = Log(records, translator, keep_audio=True)
    with closing(ChartRenderer()) as charts:
        data = asyncio.run(exported(title, log, format, charts, traces))
    if output:
        write_private(output, data)
    else:
        write_out(data)
    if cut:
        click.echo(f"{source} is cut short. This is all that it holds.", err=True)
    if format == "recording":
        click.echo(HOLDS_EVERYTHING, err=True)


async def exported(
    title: str,
    log: "Log",
    format: str,
    charts: "ChartRenderer",
    traces: bool,
) -> bytes:
    turns = log.conversation.turns

    async def wav(speech: "Speech") -> bytes:
        from tui.voice.codecs import to_wav

        samples = await log.samples(speech)
        return to_wav(samples, speech.format) if samples else b""

    match format:
        case "recording":
            from tui.storage.recording import to_recording

            return await asyncio.to_thread(lambda: to_recording(title, log.read()))
        case "scenario":
            from tui.checks.scenario import to_scenario

            text = await asyncio.to_thread(to_scenario, title, log)
        case "html":
            from tui.export.page import to_page

            text = await to_page(title, turns, charts, wav, traces, log.conversation.start.title)
        case "md":
            from tui.export.markdown import to_markdown

            text = await asyncio.to_thread(to_markdown, title, turns, traces)
        case _:
            from tui.export.text import to_text

            text = await to_text(title, turns, charts, traces)
    return text.encode("utf-8", "replace")
