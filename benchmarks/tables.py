"""A large result in a grid that fills the screen."""

from functools import partial
from random import Random

from benchmarks import frames, peers
from benchmarks.figures import Row, interleave
from benchmarks.lab import PROGRAMS, warmed
from benchmarks.screen import F9
from tests.support.server import DATA_AGENT

PEER = "textual-fastdatatable"


def rows(lab):
    python = peers.program("fastdatatable")
    theirs = partial(lab.screen, python, PROGRAMS / "fast_table.py", lab.url)

    def arrival(open_program):
        with open_program() as screen:
            warmed(screen, "greet").prepare(F9)
            seconds = screen.ask("rows", frames.IN_GRID)
            screen.settle()
            return seconds

    def callboard():
        lab.new_home()
        arrived = arrival(partial(lab.chat, DATA_AGENT))
        with lab.screen(*lab.callboard("resume")) as screen:  # the rows are there, the grid is not
            screen.shown("orders", screen.started)
            screen.settle()
            return screen.press(F9, frames.IN_GRID), arrived

    def peer():
        arrived = arrival(theirs)
        with theirs() as screen:
            warmed(screen, "greet").prepare("rows", "\r")
            return screen.press(F9, frames.IN_GRID), arrived

    for number in (5000, 100_000):
        lab.serve("rows", frames.result(Random(number), number))
        works = f"Open {number:,} x 10 received rows", f"Receive and open {number:,} x 10 rows"
        for work, ours, other in zip(works, *interleave(lab.runs, callboard, peer), strict=True):
            yield Row(work, ours, PEER, other, "2x", "4x")
