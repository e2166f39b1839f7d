"""Runs `callboard check`, and writes its reports however it ends."""

import asyncio
import time
from contextlib import closing
from pathlib import Path

import click
from msgspec.structs import replace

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
from tui.files import write_private


class Arguments(Value, frozen=True):
    target: str
    paths: tuple[Path, ...]
    tags: tuple[str, ...]
    failed: bool
    jobs: int
    repeat: int
    min_pass: float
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
    _write_files(given, run)  # so that not even a kill leaves an earlier run's report
    try:
        with closing(Console(run, prints_results=given.format == "text")) as console:
            _run(given, run, console)
    except CallboardError as error:
        run.problem = str(error)
        raise
    finally:
        try:
            _write_files(given, run)
        finally:
            _print_ending(given, run)
    return run.exit_code


def _run(given: Arguments, run: Run, console: Console) -> None:
    workspace = open_workspace()
    agent = workspace.find_agent(given.target).adjusted()
    found = _chosen(given, console)
    options = Options(given.jobs, given.repeat, given.min_pass, bool(given.report))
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
        found = replace(
            found, cases=last_failures.last_failed(given.target, found.cases), skipped=[]
        )
        if not found.cases:
            console.remark("None of these cases failed when it last ran.")
    return found


def _write_files(given: Arguments, run: Run) -> None:
    if given.junit:
        from tui.checks.reports.junit import to_junit

        write_private(given.junit, to_junit(run))
    if given.report:
        from tui.export.page.report import to_report
        from tui.render.charts import ChartRenderer

        with closing(ChartRenderer()) as charts:
            page = asyncio.run(to_report(run, charts))
        write_private(given.report, page.encode("utf-8", "replace"))


def _print_ending(given: Arguments, run: Run) -> None:
    if given.format == "json":
        write_out(f"{to_json(run_as_json(run), indent=2)}\n".encode("utf-8", "backslashreplace"))
    elif run.results or not run.problem:
        click.echo(closing_text(run))
