"""Answers as they arrive, and the keys meanwhile."""

from functools import partial
from random import Random
from statistics import median

from benchmarks import frames, texts
from benchmarks.figures import Row, interleave
from benchmarks.lab import warmed
from tests.support.server import DATA_AGENT

STOCK = "`Markdown.get_stream`"
KILOBYTES = {20: ("10x", "20x"), 200: ("50x", "150x")}  # with their goals
STREAM = "Stream {} KB of Markdown in 20-character chunks"
ECHO = "Key echo at 200 chunks a second"
CHART = "Key echo while a chart of 5,000 points is laid out"


def stream(lab):
    for size, goals in KILOBYTES.items():
        lab.serve("long", answer(size))
        ours, stock = interleave(lab.runs, *(partial(seconds, lab, c) for c in _chats(lab)))
        yield Row(STREAM.format(size), ours, STOCK, stock, *goals)


def seconds(lab, open_chat):
    lab.new_home()
    with open_chat() as screen:
        return warmed(screen).ask("long", texts.LAST)


def echo(lab):
    lab.serve("paced", answer(20))
    sides = (partial(delays, lab, chat, "hello", "paced", texts.LAST) for chat in _chats(lab))
    (ours, our_worst), (stock, stock_worst) = interleave(lab.runs, *sides)
    yield Row(f"{ECHO}, median", ours, required="25 ms", aim="10 ms")
    yield Row(f"{ECHO}, median", ours, STOCK, stock, "8x")
    yield Row(f"{ECHO}, worst", our_worst, STOCK, stock_worst, "100 ms")


def chart(lab):
    lab.serve("chart", frames.chart(Random(3), 5000))
    chat = partial(lab.chat, DATA_AGENT)
    side = partial(delays, lab, chat, "greet", "chart", frames.CHARTED)
    ((usual, worst),) = interleave(lab.runs, side)
    yield Row(f"{CHART}, median", usual)
    yield Row(f"{CHART}, worst", worst, required="100 ms")


def _chats(lab):
    return lab.chat, lab.stock_chat


def answer(kilobytes):
    return frames.streamed(texts.marked(texts.mixed(Random(kilobytes), kilobytes * 1000)))


def delays(lab, open_chat, greeting, question, last_word):
    lab.new_home()
    with open_chat() as screen:
        warmed(screen, greeting).prepare(question)
        since = screen.send("\r")
        screen.shown("Type a message", since)  # the prompt has been emptied
        _, echoes = screen.type_until(last_word, since, cap=40)
        return median(echoes), max(echoes)
