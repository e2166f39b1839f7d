"""The keys, while many sessions are open and some of them stream."""

from functools import partial
from random import Random
from statistics import median

from benchmarks import frames, texts
from benchmarks.figures import Row, interleave
from benchmarks.lab import GREETED, warmed

OPEN, STREAMING = 20, 5
NEW_TAB = "\x1bt"


def echo(lab):
    lab.serve("slow", frames.streamed(texts.marked(texts.mixed(Random(5), 3000))))
    ((usual, worst),) = interleave(min(lab.runs, 3), partial(_delays, lab))
    work = f"Key echo with {OPEN} sessions open, {STREAMING} streaming 20 chunks a second"
    yield Row(f"{work}, median", usual, required="10 ms")
    yield Row(f"{work}, worst", worst, required="100 ms")


def _delays(lab):
    lab.new_home()
    with lab.chat() as screen:
        warmed(screen)
        for number in range(2, OPEN + 1):
            screen.press(NEW_TAB, f" {number} help")
            if number <= OPEN - STREAMING:
                screen.ask("hello", GREETED)
            else:
                screen.ask("slow", "working")
        _, delays = screen.type_until(texts.LAST, screen.send(""), cap=40)
        return median(delays), max(delays)
