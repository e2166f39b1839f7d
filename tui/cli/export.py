"""`callboard export`: a session as a file."""

import asyncio
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from models.errors import InputError
from tui.cli.common.options import body_options, open_workspace, source_options
from tui.cli.common.output import write_out
from tui.files import check_free, write_private

FORMATS = ["txt", "md", "html", "xlsx", "folder", "recording", "scenario"]


@click.command()
@click.argument("source")
@click.option("--format", type=click.Choice(FORMATS, case_sensitive=False), required=True)
@click.option("-o", "--output", type=Path, metavar="FILE", help="Write here, not to stdout.")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@click.option(
    "--details",
    is_flag=True,
    help="Include SQL, tool calls and the words of errors. This is the default except for html.",
)
@click.option(
    "--present", is_flag=True, help="Write only the audience view. This is the default for html."
)
@click.option("--traces", is_flag=True, help="Include the details, and also traces and variables.")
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
    """Save a session as a page, text, workbook, recording or scenario.

    SOURCE is a session's id, `last`, a recording, a saved response body, or the resource name of a
    conversation on the server.

    The format `xlsx` is a workbook of every table. The format `folder` saves all tables and charts
    in the folder that -o names.
    """
    from tui.conversation.log import Log
    from tui.conversation.outcome import EXIT_CODES
    from tui.core.sources import BodySettings, read_source
    from tui.export.formats import Content, exported
    from tui.render.charts import ChartRenderer
    from tui.render.lines import clean
    from tui.services.translate import translator
    from tui.storage.recording import HOLDS_EVERYTHING

    if format == "folder":
        if not output:
            raise InputError("Name the folder with -o.")
    elif format == "xlsx" and not output and sys.stdout.isatty():
        raise InputError("A workbook cannot be shown in a terminal. Name a file with -o.")
    elif output:
        check_free(output, force)
    workspace = open_workspace()
    content = Content(details, present or workspace.flags.present, traces)
    title, records, cut = read_source(source, workspace, BodySettings(**body))
    log = Log(records, translator, keep_audio=True)
    problems: list[str] = []
    with closing(ChartRenderer()) as charts:
        if format == "folder" and output:
            from tui.export.folder import save_folder

            turns = content.view_for(format, log).turns()
            saved, problems = asyncio.run(save_folder(output, turns, charts, force))
            click.echo(saved, err=True)
        elif output:
            write_private(output, asyncio.run(exported(title, log, format, charts, content)))
        else:
            write_out(asyncio.run(exported(title, log, format, charts, content)))
    if format == "recording":
        click.echo(HOLDS_EVERYTHING, err=True)
    if cut:
        problems.append(f"{source} is cut short. This is all that it holds.")
    if problems:
        click.echo(clean("\n".join(problems)), err=True)
        click.get_current_context().exit(EXIT_CODES["partial"])
