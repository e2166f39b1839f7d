"""The command behind `benchmarks/run`."""

import tempfile
from pathlib import Path

import click

from benchmarks import headless, history, launch, report, resources, streaming, tables, wide
from benchmarks.lab import Lab

COMPARISONS = {
    "launch": launch.launch,
    "stream": streaming.stream,
    "echo": streaming.echo,
    "chart": streaming.chart,
    "messages": history.messages,
    "rows": tables.rows,
    "decode": headless.decode,
    "ask": headless.ask,
    "sessions": history.sessions,
    "sound": resources.sound,
    "idle": resources.idle,
}
SURVEYS = {f"wide:{name}": name for name in wide.SURVEYS}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([*COMPARISONS, "wide", *SURVEYS]))
@click.option("--runs", type=click.IntRange(1), default=5, help="The most runs of each side.")
def main(names, runs):
    """With no name, run every comparison. `wide` times each feature at two sizes."""
    compared = [name for name in COMPARISONS if name in names or not names]
    surveyed = [survey for name, survey in SURVEYS.items() if name in names or "wide" in names]
    click.echo(report.hardware())
    with tempfile.TemporaryDirectory() as folder, Lab(Path(folder), runs) as lab:
        if compared:
            click.echo(report.COMPARISON_HEADING)
        for name in compared:
            for row in COMPARISONS[name](lab):
                click.echo(report.comparison(*row))
        if surveyed:
            click.echo(report.GROWTH_HEADING)
        for name in surveyed:
            for row in wide.survey(lab, name):
                click.echo(report.growth(*row))


main(prog_name="benchmarks/run")
