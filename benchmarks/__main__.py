"""The command behind `benchmarks/run`."""

import tempfile
import traceback
from functools import partial
from pathlib import Path
from time import perf_counter

import click

from benchmarks import (
    against,
    comparing,
    grouping,
    headless,
    history,
    launch,
    report,
    resources,
    sharing,
    streaming,
    suites,
    tables,
    tabs,
    wide,
)
from benchmarks.lab import Lab

COMPARISONS = {
    "launch": launch.launch,
    "stream": streaming.stream,
    "echo": streaming.echo,
    "tabs": tabs.echo,
    "chart": streaming.chart,
    "messages": history.messages,
    "rows": tables.rows,
    "grouping": grouping.grouping,
    "decode": headless.decode,
    "ask": headless.ask,
    "check": suites.check,
    "compare": comparing.compare,
    "page": sharing.page,
    "crowd": sharing.crowd,
    "sessions": history.sessions,
    "sound": resources.sound,
    "idle": resources.idle,
}
SURVEYS = {f"wide:{name}": partial(wide.survey, name=name) for name in wide.SURVEYS}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([*COMPARISONS, "wide", *SURVEYS]))
@click.option("--runs", type=click.IntRange(1), default=5, help="The most runs of each side.")
@click.option(
    "--against",
    "checkout",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="Take turns with the build in this checkout, after its `scripts/setup test`.",
)
def main(names, runs, checkout):
    """With no name, run every comparison. `wide` times each feature at two sizes."""
    offered = against.BENCHMARKS if checkout else COMPARISONS
    if checkout and (unknown := set(names) - offered.keys()):
        raise click.UsageError(f"--against does not time {', '.join(sorted(unknown))}.")
    compared = {name: job for name, job in offered.items() if name in names or not names}
    surveyed = {name: job for name, job in SURVEYS.items() if name in names or "wide" in names}
    click.echo(report.hardware())
    with tempfile.TemporaryDirectory() as folder, Lab(Path(folder), runs) as lab:
        labs = [lab, lab.for_build(checkout)] if checkout else [lab]
        failed = [
            *_tabulate(labs, compared, report.COMPARISON_HEADING, report.comparison),
            *_tabulate(labs, surveyed, report.GROWTH_HEADING, report.growth),
        ]
    if failed:
        raise click.ClickException(f"Not measured: {', '.join(failed)}")


def _tabulate(labs, benchmarks, heading, as_line):
    """Print a table, and yield the name of each benchmark that fails."""
    if benchmarks:
        click.echo(heading)
    for name, benchmark in benchmarks.items():
        started = perf_counter()
        try:
            for row in benchmark(*labs):
                click.echo(as_line(*row))
        except Exception:
            traceback.print_exc()
            yield name
        click.echo(f"{name} took {perf_counter() - started:.0f} s.", err=True)


main(prog_name="benchmarks/run")
