"""`callboard check`: saved conversations as tests."""

from pathlib import Path

import click

from models.errors import CallboardError, InputError, UnansweredError
from tui.cli.common.options import complete_target, open_workspace, service_options


@click.command()
@click.argument("target", shell_complete=complete_target)
@click.argument("scenarios", nargs=-1, required=True, type=Path, metavar="SCENARIO...")
@click.option(
    "--junit",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write the results as JUnit XML too.",
)
@click.option(
    "--allow-files",
    "allowed",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Let scenarios send files from this folder, as from their own.",
)
@service_options
def check(
    target: str, scenarios: tuple[Path, ...], junit: Path | None, allowed: tuple[Path, ...]
) -> None:
    """Run saved conversations as tests.

    `callboard export last --format scenario` makes a SCENARIO. Each runs in a new session.
    """
    import asyncio

    from tui.cli.check.junit import to_junit
    from tui.cli.check.suite import Checker
    from tui.files import write_private

    if junit and junit.suffix.lower() == ".toml":  # as in `--junit *.toml`
        raise InputError(f"--junit would write over {junit}. Name an .xml file.")
    checker = Checker(open_workspace(), target)
    runs = asyncio.run(checker.run_all(scenarios, allowed))
    if junit:
        write_private(junit, to_junit(target, runs))
    if kinds := {run.fault.kind for run in runs if run.fault}:
        raise UnansweredError if kinds == {"unanswered"} else CallboardError
