"""Takes the turns of `callboard ask`."""

import asyncio
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path

import click

from models.errors import CallboardError, InputError
from models.inputs import Input, Say, Trigger
from tui.cli.ask.printing import Printer
from tui.cli.ask.results import Results
from tui.conversation.outcome import Outcome
from tui.core.prepared_answers import PreparedAnswers
from tui.core.session import Session
from tui.core.turns import taking_turns
from tui.core.typed_inputs import given_answers, variables
from tui.core.workspace import Workspace
from tui.files import check_free
from tui.render.charts import ChartRenderer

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
    outcome = asyncio.run(_converse(session, [*turns, *spoken], prepared, format, save_audio))
    click.get_current_context().exit(outcome.exit_code)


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
) -> Outcome:
    """Take the turns, and return the outcome of the one that went worst."""
    with ExitStack() as stack:
        if save_audio:
            from tui.core.headless_call import saving_audio

            stack.enter_context(saving_audio(session, save_audio))
        charts = stack.enter_context(closing(ChartRenderer()))
        printer = Printer(session, format, charts)
        results = Results(session, printer, format)
        async with taking_turns(session, session.profile.voice) as taker:
            session.look_up_agent()
            for inputs in turns:
                with results.of_next_input():
                    await printer.follow(taker.take(inputs, answers))
                if session.conversation.turn.state == "failed":
                    raise CallboardError  # the printer has said why
            await session.agent.settle()
    if format == "csv":
        results.print_csv()
    return results.worst
