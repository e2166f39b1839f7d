"""Callboard against Google's own clients, with no screen."""

import sys
from functools import partial
from random import Random
from subprocess import TimeoutExpired

from benchmarks import frames, texts
from benchmarks.figures import AtLeast, Row, interleave
from benchmarks.lab import PROGRAMS
from tests.support.server import APP, DATA_AGENT

DECODE_CAP_SECONDS = 25
LAUNCH_SECONDS = 5  # ample for the imports, which are not timed


def decode(lab):
    def seconds(program):
        command = sys.executable, PROGRAMS / program, lab.url, DATA_AGENT, "rows"
        try:
            _, printed = lab.run(*command, timeout=DECODE_CAP_SECONDS + LAUNCH_SECONDS)
        except TimeoutExpired:
            return AtLeast(DECODE_CAP_SECONDS)
        rows, taken = printed.split()
        assert rows == "5000", printed
        return float(taken)

    lab.serve("rows", frames.result(Random(6), 5000))
    sides = (partial(seconds, f"{name}_decode.py") for name in ("callboard", "google"))
    ours, google = interleave(lab.runs, *sides)
    work = "Fetch and decode a streamed 5,000-row message"
    yield Row(work, ours, "Google's REST client", google, "100x", "200x")


def ask(lab):
    def seconds(*command):
        taken, printed = lab.run(*command)
        assert texts.LAST in printed, printed
        return taken

    lab.new_home()
    lab.serve("short", frames.streamed(texts.marked(texts.mixed(Random(7), 600))))
    sides = (
        partial(seconds, *lab.callboard("ask", APP, "short")),
        partial(seconds, sys.executable, PROGRAMS / "google_ask.py", lab.url, APP, "short"),
        lambda: lab.run(sys.executable, PROGRAMS / "imports_alone.py")[0],
    )
    interleave(1, *sides)  # a first run compiles modules and creates the store
    ours, google, imports = interleave(2 * lab.runs - 1, *sides)
    yield Row("A whole `ask`, with its launch", ours, "Google's client", google, "1.5x", "2x")
    yield Row("A whole `ask`, with its launch", ours, "its libraries' imports alone", imports)
