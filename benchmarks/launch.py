"""From the launch until the program can be used."""

import sys
from functools import partial

from benchmarks import peers
from benchmarks.figures import Row, interleave
from benchmarks.lab import GREETED, PROGRAMS

SESSION_READY = "draft"  # the header names the app's version once there is a session


def launch(lab):
    def echo(*command):
        with lab.screen(*command) as screen:
            return screen.first_echo()

    def echo_and_session():
        with lab.chat() as screen:
            return screen.first_echo(), screen.shown(SESSION_READY, screen.started)

    def answer(open_chat):
        with open_chat() as screen:
            screen.shown("Type a message", screen.started)
            screen.send("hello\r")
            return screen.shown(GREETED, screen.started)

    lab.new_home(follow=False)
    sides = (
        echo_and_session,
        partial(echo, sys.executable, PROGRAMS / "bare_app.py"),
        partial(echo, peers.program("elia", "elia")),
        partial(answer, lab.chat),
        partial(answer, lab.stock_chat),
    )
    interleave(1, *sides)  # a first launch compiles modules and creates files
    (ours, ready), bare, elia, answered, stock = interleave(2 * lab.runs - 1, *sides)
    yield Row("Launch until a key echoes", ours, "bare Textual app", bare, "≤ 1.5x", "≤ 1.2x")
    yield Row("Launch until a key echoes", ours, "elia", elia, "2x")
    yield Row("Launch until the session is ready", ready, "elia's first echo", elia)
    yield Row("Launch until a first answer shows", answered, "stock chat", stock)
