"""`callboard check`: files and folders of tests."""

import re
from decimal import Decimal
from pathlib import Path
from typing import Any

import click

from tui.cli.common.options import complete_target, service_options, variable_option

MOST_JOBS = 64
_FILE = click.Path(dir_okay=False, path_type=Path)


def _rate(_: click.Context, __: click.Parameter, text: str) -> float:
    if match := re.fullmatch(r"(\d+\.?\d*|\.\d+) ?(%?)", text.strip()):
        rate = Decimal(match[1]) / (100 if match[2] else 1)
        if rate <= 1:
            return float(rate)
    raise click.BadParameter("Give a share from 0 to 1, such as 0.8 or 80%.")


@click.command()
@click.argument("target", shell_complete=complete_target)
@click.argument("paths", nargs=-1, required=True, type=Path, metavar="PATH...")
@click.option(
    "--tag", "tags", multiple=True, metavar="TAG", help="Run only the cases with this tag."
)
@click.option("--failed", is_flag=True, help="Run only the cases that failed when they last ran.")
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1, MOST_JOBS),
    default=1,
    show_default=True,
    metavar="N",
    help="Run N cases at a time.",
)
@click.option(
    "--repeat", type=click.IntRange(1), default=1, metavar="N", help="Run each case N times."
)
@click.option(
    "--min-pass",
    default="100%",
    show_default=True,
    callback=_rate,
    metavar="RATE",
    help="The share of a case's repeats that must pass.",
)
@variable_option
@click.option(
    "--answer",
    "answers",
    multiple=True,
    metavar="TOOL=JSON",
    help="Answer this tool wherever a case does not.",
)
@click.option("--format", type=click.Choice(["text", "json"], case_sensitive=False), default="text")
@click.option("--report", type=_FILE, metavar="FILE", help="Write the results as a web page too.")
@click.option("--junit", type=_FILE, metavar="FILE", help="Write the results as JUnit XML too.")
@click.option(
    "--allow-files",
    "allowed",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Let scenarios send files from this folder, as from their own.",
)
@service_options
def check(**arguments: Any) -> None:
    """Run files or folders of tests, each case in a new session.

    A PATH holds scenarios, CES evaluations, scrapi goldens, Prism suites or sheets of questions
    and answers. `callboard export last --format scenario` makes a scenario.
    """
    from tui.cli.check.run import Arguments, run_check

    click.get_current_context().exit(run_check(Arguments(**arguments)))
