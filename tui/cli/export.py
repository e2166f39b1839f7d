"""`callboard export`: a session as a file."""

import asyncio
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from tui.cli.common.options import body_options, open_workspace, source_options
from tui.cli.common.output import write_out
from tui.files import check_free, write_private

FORMATS = ["txt", "md", "html", "recording", "scenario"]


@click.command()
@click.argument("source")
@click.option("--format", type=click.Choice(FORMATS, case_sensitive=False), required=True)
@click.option("-o", "--output", type=Path, metavar="FILE", help="Write here, not to stdout.")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@click.option("--details", is_flag=True, help="The full view; the default except for html.")
@click.option("--present", is_flag=True, help="The audience's view; the default for html.")
@click.option("--traces", is_flag=True, help="The full view, with traces and variables.")
@body_options
@source_options
def export(
    source: str,
    format: str,
    output: Path | None,
    force: bool,
    details: bool,
    present: bool,
    traces: bool,
    **body: Any,
) -> None:
    """Write a session out.

    SOURCE is a session's id, `last`, a recording, a saved response body, or the resource name of a
    conversation on the server.
    """
    from tui.conversation.log import Log
    from tui.core.sources import BodySettings, read_source
    from tui.export.formats import Content, exported
    from tui.render.charts import ChartRenderer
    from tui.services.translate import translator
    from tui.storage.recording import HOLDS_EVERYTHING

    if output:
        check_free(output, force)
    workspace = open_workspace()
    content = Content(details, present or workspace.flags.present, traces)
    title, records, cut = read_source(source, workspace, BodySettings(**body))
    log = Log(records, translator, keep_audio=True)
    with closing(ChartRenderer()) as charts:
        data = asyncio.run(exported(title, log, format, charts, content))
    if output:
        write_private(output, data)
    else:
        write_out(data)
    if cut:
        click.echo(f"{source} is cut short. This is all that it holds.", err=True)
    if format == "recording":
        click.echo(HOLDS_EVERYTHING, err=True)
