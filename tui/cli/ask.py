"""`callboard ask`: turns with no screen."""

import asyncio
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from models.errors import CallboardError, InputError
from tui.cli.options import complete_target, input_options, open_workspace, service_options
from tui.cli.output import write_out
from tui.files import check_free

if TYPE_CHECKING:
    from models.entries import Turn
    from models.inputs import Input
    from tui.session.answers import Answerer
    from tui.session.session import Session

LONGEST_INPUT = 16 << 20


@click.command()
@click.argument("target", shell_complete=complete_target)
@click.argument("texts", nargs=-1, metavar="TEXT...")
@click.option(
    "--format",
    type=click.Choice(["text", "jsonl", "csv"], case_sensitive=False),
    default="text",
    help="The answer, each received frame, or the final turn's last result.",
)
@click.option("--answer", "answers", multiple=True, metavar="TOOL=JSON", help="Answer this tool.")
@input_options
@click.option("--voice", is_flag=True, help="Take the turns in a call.")
@click.option("--say", "spoken", multiple=True, type=Path, metavar="FILE", help="Speak a WAV file.")
@click.option("--save-audio", type=Path, metavar="FILE", help="Save the agent's speech as WAV.")
@click.option("--force", is_flag=True, help="Replace that file if it exists.")
@service_options
def ask(
    target: str,
    texts: tuple[str, ...],
    format: str,
    answers: tuple[str, ...],
    assignments: tuple[str, ...],
    event: str,
    voice: bool,
    spoken: tuple[Path, ...],
    save_audio: Path | None,
    force: bool,
) -> None:
    """Ask with no screen.

    Each TEXT is one turn of one session, and - reads standard input. Files that are said follow.
    """
    from models.inputs import Say, Trigger
    from tui.cli.forked import forked
    from tui.session.answers import Answerer
    from tui.session.typed_inputs import given_answers, variables

    if not (texts or spoken or event):
        raise click.UsageError("Give a TEXT, --say or --event.")
    if save_audio:
        check_free(save_audio, force)
    workspace = open_workspace()
    agent = workspace.find_agent(target).adjusted(
        variables=variables(assignments), greeting=event, voice=voice or bool(spoken or save_audio)
    )
    profile = agent.profile
    answerer = Answerer(profile.tools, given_answers(answers))
    turns: list[Sequence[Input] | Path] = [[Trigger(profile.greeting)]] if profile.greeting else []
    turns += [[Say(_text(text))] for text in texts]
    session = workspace.new_session(agent)
    with ExitStack() as stack:
        if session.service and not profile.voice:
            session.service = stack.enter_context(forked(session.service))
        asyncio.run(_converse(session, [*turns, *spoken], answerer, format, save_audio))


def _text(argument: str) -> str:
    if argument == "-":
        data = sys.stdin.buffer.read(LONGEST_INPUT + 1)
        if len(data) > LONGEST_INPUT:
            raise InputError(f"Standard input is over the limit of {LONGEST_INPUT >> 20} MB.")
        try:
            argument = data.decode("utf-8-sig").replace("\r\n", "\n").rstrip("\n")
        except UnicodeDecodeError as error:
            raise InputError("Standard input is not UTF-8 text.") from error
    if not argument.strip():
        raise InputError("A turn's text is empty.")
    return argument


async def _converse(
    session: "Session",
    turns: "Sequence[Sequence[Input] | Path]",
    answerer: "Answerer",
    format: str,
    save_audio: Path | None,
) -> None:
    from tui.cli.printing import Printer
    from tui.cli.turns import taking_turns
    from tui.render.charts import ChartStudio

    with ExitStack() as stack:
        if save_audio:
            from tui.cli.voice import saving_audio

            stack.enter_context(saving_audio(session, save_audio))
        studio = stack.enter_context(closing(ChartStudio()))
        printer = Printer(session, format, studio)
        async with taking_turns(session, session.profile.voice) as taker:
            for inputs in turns:
                await printer.follow(taker.take(inputs, answerer))
                if session.conversation.turn.state == "failed":
                    raise CallboardError  # the printer has said why
    if format == "csv":
        _print_csv(session.conversation.turn)


def _print_csv(turn: "Turn") -> None:
    from models.events import Result
    from models.records_in_json import tables_of
    from tui.render.lines import one_line
    from tui.render.table_files import INCOMPLETE, to_csv

    results = [entry.table for entry in turn.entries if isinstance(entry, Result)]
    tables = results or [table for entry in turn.entries for table in tables_of(entry)]
    last = next((table for table in reversed(tables) if not table.aside), None)
    if others := [one_line(table.name or "unnamed") for table in tables if table is not last]:
        click.echo(f"Not printed: {', '.join(others)}", err=True)
    if not last:
        raise CallboardError("The final turn has no result to print as CSV.")
    if last.capped:
        click.echo(INCOMPLETE, err=True)
    write_out(to_csv(last).encode("utf-8", "replace"))
