"""From the launch until the program can be used."""

import sys
from functools import partial

from benchmarks import peers
from benchmarks.figures import Row, interleave
from benchmarks.lab import GREETED, PROGRAMS

SESSION_READY = "draft"  # the header names the app's version once there is a session
WORKS = (
    "Launch until a key echoes",
    "Launch until the session is ready",
    "Launch until a first answer shows",
)


def launch(lab):
    def echo(*command):
        with lab.screen(*command) as screen:
            return screen.first_echo()

    lab.new_home(follow=False)
    sides = (
        partial(echo_and_session, lab),
        partial(echo, sys.executable, PROGRAMS / "bare_app.py"),
        partial(echo, peers.program("elia", "elia")),
        partial(first_answer, lab.chat),
        partial(first_answer, lab.stock_chat),
    )
    interleave(1, *sides)  # a first launch compiles modules and creates files
    (ours, ready), bare, elia, answered, stock = interleave(2 * lab.runs - 1, *sides)
    yield Row(WORKS[0], ours, "bare Textual app", bare, "≤ 1.5x", "≤ 1.2x")
    yield Row(WORKS[0], ours, "elia", elia, "2x")
    yield Row(WORKS[1], ready, "elia's first echo", elia)
    yield Row(WORKS[2], answered, "stock chat", stock)


def echo_and_session(lab):
    with lab.chat() as screen:
        return screen.first_echo(), screen.shown(SESSION_READY, screen.started)


def first_answer(open_chat):
    with open_chat() as screen:
        screen.shown("Type a message", screen.started)
        screen.send("hello\r")
        return screen.shown(GREETED, screen.started)
