"""Callboard against Google's own clients, with no screen."""

import sys
from functools import partial
from random import Random
from subprocess import TimeoutExpired

from benchmarks import frames, texts
from benchmarks.figures import AtLeast, Row, interleave
from benchmarks.lab import PROGRAMS
from benchmarks.tables import serve_rows
from tests.support.server import APP, DATA_AGENT

DECODE_CAP_SECONDS = 12
LAUNCH_SECONDS = 5  # ample for the imports, which are not timed
DECODE = "Fetch and decode a streamed 5,000-row message"


def decode(lab):
    serve_rows(lab)
    google = partial(_decoding, lab, PROGRAMS / "google_decode.py")
    ours, theirs = interleave(lab.runs, partial(own_decoding, lab), google)
    yield Row(DECODE, ours, "Google's REST client", theirs, "100x", "200x")


def own_decoding(lab):
    return _decoding(lab, lab.checkout / "benchmarks/programs/callboard_decode.py")


def _decoding(lab, program):
    command = lab.python, program, lab.url, DATA_AGENT, "rows"
    try:
        _, printed = lab.run(*command, timeout=DECODE_CAP_SECONDS + LAUNCH_SECONDS)
    except TimeoutExpired:
        return AtLeast(DECODE_CAP_SECONDS)
    rows, taken = printed.split()
    assert rows == "5000", printed
    return float(taken)


def ask(lab):
    def seconds(*command):
        taken, printed = lab.run(*command)
        assert texts.LAST in printed, printed
        return taken

    def both(target, question, script):
        sides = (
            partial(seconds, *lab.callboard("ask", target, question)),
            partial(seconds, sys.executable, PROGRAMS / script, lab.url, target, question),
        )
        interleave(1, *sides)  # a first run compiles modules and creates the store
        ours, google = interleave(6 * lab.runs + 1, *sides)  # the gap is as small as the noise
        return ours, "Google's client", google

    random = Random(7)
    answer = texts.marked(texts.mixed(random, 600))
    lab.new_home(follow=False)
    lab.serve("short", [*frames.streamed(answer), frames.trace(random, 8)[-1]])
    found = [*frames.queried(random), *frames.result(random, 30)]
    lab.serve("query", [*found, frames.said(texts.marked(texts.findings(random)))])
    lab.serve("linked", [*found, frames.said(answer)])
    work = "A whole `ask` of CES: text with links, and a trace"
    yield Row(work, *both(APP, "short", "google_ask.py"), "1x")
    for question, words in (("query", "a list with bold"), ("linked", "text with links")):
        work = f"A whole `ask` of a data agent: SQL, 30 rows, {words}"
        yield Row(work, *both(DATA_AGENT, question, "google_ask_data.py"), "1x")
