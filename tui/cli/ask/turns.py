"""Takes the turns of `callboard ask`."""

import asyncio
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path

import click

from models.entries import Turn
from models.errors import CallboardError, InputError
from models.events import Result
from models.inputs import Input, Say, Trigger
from models.records_in_json import tables_of
from tui.cli.ask.printing import Printer
from tui.cli.common.output import write_out
from tui.core.prepared_answers import PreparedAnswers
from tui.core.session import Session
from tui.core.turns import taking_turns
from tui.core.typed_inputs import given_answers, variables
from tui.core.workspace import Workspace
from tui.files import check_free
from tui.render.charts import ChartRenderer
from tui.render.lines import one_line
from tui.render.table_files import INCOMPLETE, to_csv

LONGEST_INPUT = 16 << 20


def take_turns(
    workspace: Workspace,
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
    if save_audio:
        check_free(save_audio, force)
    agent = workspace.find_agent(target).adjusted(
        variables=variables(assignments), greeting=event, voice=voice or bool(spoken or save_audio)
    )
    profile = agent.profile
    prepared = PreparedAnswers(profile.tools, given_answers(answers))
    turns: list[Sequence[Input] | Path] = [[Trigger(profile.greeting)]] if profile.greeting else []
    turns += [[Say(_text(text))] for text in texts]
    session = workspace.new_session(agent)
    asyncio.run(_converse(session, [*turns, *spoken], prepared, format, save_audio))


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
    session: Session,
    turns: Sequence[Sequence[Input] | Path],
    answers: PreparedAnswers,
    format: str,
    save_audio: Path | None,
) -> None:
    with ExitStack() as stack:
        if save_audio:
            from tui.core.headless_call import saving_audio

            stack.enter_context(saving_audio(session, save_audio))
        charts = stack.enter_context(closing(ChartRenderer()))
        printer = Printer(session, format, charts)
        async with taking_turns(session, session.profile.voice) as taker:
            for inputs in turns:
                await printer.follow(taker.take(inputs, answers))
                if session.conversation.turn.state == "failed":
                    raise CallboardError  # the printer has said why
    if format == "csv":
        _print_csv(session.conversation.turn)


def _print_csv(turn: Turn) -> None:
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
