"""Prints a check as it goes: results on stdout, and progress on stderr."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from tui.checks.reports.text import result_text, skipped_text
from tui.checks.results import Result, Run
from tui.cli.common.status_line import StatusLine
from tui.render.lines import one_line

BAR_CELLS = 24
MOST_NAMED = 5

_COLOURS = {"PASS": "green", "FAIL": "red", "ERROR": "red"}


class Console:
    def __init__(self, run: Run, prints_results: bool) -> None:
        self._run, self._prints_results = run, prints_results
        self._status = StatusLine()
        self._total = self._done = self._failed = 0

    def name_others(self, paths: Sequence[Path]) -> None:
        if paths:
            more = f" and {len(paths) - MOST_NAMED} more" if len(paths) > MOST_NAMED else ""
            self.remark(f"No tests in {', '.join(map(str, paths[:MOST_NAMED]))}{more}.")

    def began(self, attempts: int) -> None:
        self._total = attempts
        for skipped in self._run.skipped:
            self._print(skipped_text(skipped))
        self._show_progress()

    def attempted(self, result: Result | None) -> None:
        self._done += 1
        if result:
            self._failed += not result.accepted
            self._print(result_text(result))
        self._show_progress()

    def waits_for_quota(self, seconds: float) -> None:
        self._status.count_down(seconds)

    def remark(self, text: str) -> None:
        self._status.erase()
        click.echo(one_line(text), err=True)

    def close(self) -> None:
        self._status.erase()

    def _print(self, text: str) -> None:
        if self._prints_results:
            self._status.erase()
            label, _, rest = text.partition(" ")
            colour = None if os.environ.get("NO_COLOR") else _COLOURS.get(label, "yellow")
            click.echo(f"{click.style(label, colour) if colour else label} {rest}")

    def _show_progress(self) -> None:
        filled = BAR_CELLS * self._done // max(self._total, 1)
        failed = f", {self._failed} failed" if self._failed else ""
        bar = "█" * filled + "░" * (BAR_CELLS - filled)
        self._status.show(f"{bar} {self._done} of {self._total}{failed}")
