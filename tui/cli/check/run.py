"""Runs `callboard check`, and writes its reports however it ends."""

import asyncio
import time
from contextlib import ExitStack, closing
from pathlib import Path

import click

from models.errors import CallboardError, InputError
from models.values import Value, to_json
from tui import interpreter
from tui.checks import last_failures
from tui.checks.finding import SUFFIXES, Found, find_cases
from tui.checks.preparing import with_tags
from tui.checks.reports.json_form import run_as_json
from tui.checks.reports.text import closing_text
from tui.checks.results import Run
from tui.checks.suite import Options, run_suite
from tui.cli.check.console import Console
from tui.cli.common.options import open_workspace
from tui.cli.common.output import write_out
from tui.core.typed_inputs import given_answers, variables
from tui.files import write_private


class Arguments(Value, frozen=True):
    target: str
    paths: tuple[Path, ...]
    tags: tuple[str, ...]
    failed: bool
    jobs: int
    repeat: int
    min_pass: float
    assignments: tuple[str, ...]
    answers: tuple[str, ...]
    format: str
    report: Path | None
    junit: Path | None
    allowed: tuple[Path, ...]


def run_check(given: Arguments) -> int:
    """Return the exit code."""
    for flag, path in (("--junit", given.junit), ("--report", given.report)):
        if path and path.suffix.lower() in SUFFIXES:  # as in `--junit *.toml`
            raise InputError(f"{flag} could write over a test, {path}. Name an .xml or .html file.")
    run = Run(given.target, time.time())
    with ExitStack() as ending:  # in reverse order, so the page, which is the slowest, comes last
        for path, write in ((given.report, _write_page), (given.junit, _write_junit)):
            if path and (path.is_file() or not path.exists()):  # a pipe can be written only once
                write(path, run)  # now too, so that not even a kill leaves an earlier run's report
        if given.report:
            ending.callback(_write_page, given.report, run)
        ending.callback(_print_ending, given, run)
        if given.junit:
            ending.callback(_write_junit, given.junit, run)
        try:
            _run(given, run, ending.enter_context(closing(Console(run, given.format == "text"))))
        except CallboardError as error:
            run.problem = str(error)
            raise
    return run.exit_code


def _run(given: Arguments, run: Run, console: Console) -> None:
    workspace = open_workspace()
    agent = workspace.find_agent(given.target).adjusted(variables=variables(given.assignments))
    found = _chosen(given, console)
    answers = given_answers(given.answers)
    options = Options(given.jobs, given.repeat, given.min_pass, answers, bool(given.report))
    interpreter.settle()
    try:
        asyncio.run(run_suite(workspace, agent, found, options, run, console))
    finally:
        try:
            last_failures.remember(given.target, () if workspace.flags.no_save else run.results)
        except InputError as error:
            console.remark(f"{error} --failed will not know of this run.")


def _chosen(given: Arguments, console: Console) -> Found:
    found = with_tags(find_cases(given.paths, given.allowed), given.tags)
    console.name_others(found.others)
    if not (found.cases or found.skipped or found.problems):
        raise InputError(f"There is no test in {', '.join(map(str, given.paths))}.")
    if given.failed and not found.problems:
        found = Found(cases=last_failures.last_failed(given.target, found.cases))
        if not found.cases:
            console.remark("None of these cases failed when it last ran.")
    return found


def _write_junit(path: Path, run: Run) -> None:
    from tui.checks.reports.junit import to_junit

    write_private(path, to_junit(run))


def _write_page(path: Path, run: Run) -> None:
    from tui.export.page.report import to_report
    from tui.render.charts import ChartRenderer

    with closing(ChartRenderer()) as charts:
        write_private(path, asyncio.run(to_report(run, charts)).encode("utf-8", "replace"))


def _print_ending(given: Arguments, run: Run) -> None:
    if given.format == "json":
        write_out(f"{to_json(run_as_json(run), indent=2)}\n".encode("utf-8", "backslashreplace"))
    elif run.results or not run.problem:
        click.echo(closing_text(run))
