"""`callboard ask`: its arguments. `turns` takes the turns."""

from pathlib import Path
from typing import Any

import click

from tui.cli.common.options import complete_target, input_options, open_workspace, service_options


@click.command()
@click.argument("target", shell_complete=complete_target)
@click.argument("texts", nargs=-1, metavar="TEXT...")
@click.option(
    "--format",
    type=click.Choice(["text", "json", "jsonl", "csv"], case_sensitive=False),
    default="text",
    help="Print the answer, an object for each turn, each received frame, or the last result.",
)
@click.option(
    "--answer",
    "answers",
    multiple=True,
    metavar="TOOL=JSON",
    help="Answer this tool. Several answers are used in order.",
)
@input_options
@click.option("--voice", is_flag=True, help="Take the turns in a voice call.")
@click.option(
    "--say", "spoken", multiple=True, type=Path, metavar="FILE", help="Send a WAV file as speech."
)
@click.option("--save-audio", type=Path, metavar="FILE", help="Save the agent's speech as WAV.")
@click.option("--force", is_flag=True, help="Let --save-audio replace a file that exists.")
@service_options
def ask(target: str, **given: Any) -> None:
    """Ask an agent and print its answers, with no screen.

    Each TEXT is one turn of the same session, and - reads one from standard input. The files of
    --say are sent after the texts.
    """
    if not (given["texts"] or given["spoken"] or given["event"]):
        raise click.UsageError("Give a TEXT, --say or --event.")
    from tui.cli.ask.turns import take_turns

    take_turns(open_workspace(), target, **given)
