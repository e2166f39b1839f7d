"""`callboard compare`: two agents, or two sessions, side by side."""

import asyncio
from contextlib import aclosing, closing
from typing import TYPE_CHECKING

import click

from models.errors import InputError
from tui.cli.common.options import complete_target, input_options, open_workspace, service_options
from tui.cli.common.output import write_out
from tui.render.lines import clean

if TYPE_CHECKING:
    from tui.compare.comparison import Comparison
    from tui.core.changes import Remark


@click.command()
@click.argument("left", shell_complete=complete_target)
@click.argument("right", shell_complete=complete_target)
@click.argument("texts", nargs=-1, metavar="[TEXT]...")
@click.option(
    "--format",
    type=click.Choice(["text", "json", "html"], case_sensitive=False),
    help="Print the comparison, with no screen.",
)
@click.option("--yes", is_flag=True, help="Let server-side tools run without asking.")
@click.option(
    "--answer",
    "answers",
    multiple=True,
    metavar="TOOL=JSON",
    help="Answer this tool on both sides.",
)
@input_options
@service_options
def compare(
    left: str,
    right: str,
    texts: tuple[str, ...],
    format: str | None,
    yes: bool,
    answers: tuple[str, ...],
    assignments: tuple[str, ...],
    event: str,
) -> None:
    """Show what differs between two agents or sessions.

    LEFT and RIGHT are each a TARGET or a SOURCE. Two targets both get each TEXT, and a source runs
    again on a target. With --format, the exit code is 1 if behaviour differs.
    """
    from tui.compare.opening import find_side, open_comparison
    from tui.core.turns import how_to_answer
    from tui.core.typed_inputs import given_answers, variables

    workspace = open_workspace(on_screen=not format)
    named = find_side(left, workspace), find_side(right, workspace)
    given = variables(assignments), given_answers(answers)
    comparison = open_comparison(named, workspace, texts, event, *given)
    if not format:
        from tui.cli.screen import run_on_terminal
        from tui.ui.compare.app import CompareApp

        app = CompareApp(workspace.config, comparison, confirmed=yes)
        code = run_on_terminal(workspace, app, instead="add --format")
        for note in comparison.notes:
            click.echo(clean(note), err=True)
        click.get_current_context().exit(code)
    if not comparison.pairs:
        raise InputError("Give a TEXT or --event to send to both targets.")
    if comparison.is_rerun and any(side.is_logged for side in comparison.sides) and not yes:
        raise InputError(
            f"{comparison.warning} It is a logged conversation, so add --yes to go on."
        )
    write_out(asyncio.run(_compared(comparison, format)))
    if comparison.unanswered:
        click.echo(clean(how_to_answer(comparison.unanswered)), err=True)
    click.get_current_context().exit(comparison.exit_code)


async def _compared(comparison: "Comparison", format: str) -> bytes:
    from tui.export.comparison import exported_comparison
    from tui.render.charts import ChartRenderer

    async with aclosing(comparison):
        await comparison.begin(_print_remark)
        await comparison.finish()
    with closing(ChartRenderer()) as charts:
        return await exported_comparison(comparison, format, charts)


def _print_remark(remark: "Remark | None") -> None:
    if remark:
        click.echo(clean(remark.text), err=True)
