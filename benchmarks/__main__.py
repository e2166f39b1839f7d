"""The command behind `benchmarks/run`."""

import tempfile
import traceback
from functools import partial
from pathlib import Path

import click

from benchmarks import (
    grouping,
    headless,
    history,
    launch,
    report,
    resources,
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
    "sessions": history.sessions,
    "sound": resources.sound,
    "idle": resources.idle,
}
SURVEYS = {f"wide:{name}": partial(wide.survey, name=name) for name in wide.SURVEYS}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([*COMPARISONS, "wide", *SURVEYS]))
@click.option("--runs", type=click.IntRange(1), default=5, help="The most runs of each side.")
def main(names, runs):
    """With no name, run every comparison. `wide` times each feature at two sizes."""
    compared = {name: job for name, job in COMPARISONS.items() if name in names or not names}
    surveyed = {name: job for name, job in SURVEYS.items() if name in names or "wide" in names}
    click.echo(report.hardware())
    with tempfile.TemporaryDirectory() as folder, Lab(Path(folder), runs) as lab:
        failed = [
            *_tabulate(lab, compared, report.COMPARISON_HEADING, report.comparison),
            *_tabulate(lab, surveyed, report.GROWTH_HEADING, report.growth),
        ]
    if failed:
        raise click.ClickException(f"Not measured: {', '.join(failed)}")


def _tabulate(lab, benchmarks, heading, as_line):
    """Print a table, and yield the name of each benchmark that fails."""
    if benchmarks:
        click.echo(heading)
    for name, benchmark in benchmarks.items():
        try:
            for row in benchmark(lab):
                click.echo(as_line(*row))
        except Exception:
            traceback.print_exc()
            yield name


main(prog_name="benchmarks/run")
