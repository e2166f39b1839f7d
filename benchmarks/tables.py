"""A large result in a grid that fills the screen."""

from functools import partial
from random import Random

from benchmarks import frames, peers
from benchmarks.figures import Row, interleave
from benchmarks.lab import PROGRAMS, warmed
from benchmarks.screen import F9
from tests.support.server import DATA_AGENT

PEER = "textual-fastdatatable"
WORKS = "Open 5,000 x 10 received rows", "Receive and open 5,000 x 10 rows"


def rows(lab):
    python = peers.program("fastdatatable")
    theirs = partial(lab.screen, python, PROGRAMS / "fast_table.py", lab.url)

    def peer():
        arrived = _arrival(theirs)
        with theirs() as screen:
            warmed(screen, "greet").prepare("rows", "\r")
            return screen.press(F9, frames.IN_GRID), arrived

    serve_rows(lab)
    figures = interleave(lab.runs, partial(open_and_receive, lab), peer)
    for work, ours, other in zip(WORKS, *figures, strict=True):
        yield Row(work, ours, PEER, other, "2x", "4x")


def serve_rows(lab):
    lab.serve("rows", frames.result(Random(5000), 5000))


def open_and_receive(lab):
    lab.new_home()
    arrived = _arrival(partial(lab.chat, DATA_AGENT))
    with lab.screen(*lab.callboard("resume")) as screen:  # the rows are there, the grid is not
        screen.shown("orders", screen.started)
        screen.settle()
        return screen.press(F9, frames.IN_GRID), arrived


def _arrival(open_program):
    with open_program() as screen:
        warmed(screen, "greet").prepare(F9)
        seconds = screen.ask("rows", frames.IN_GRID)
        screen.settle()
        return seconds
