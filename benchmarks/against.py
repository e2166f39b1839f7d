"""Callboard beside another build of itself, with no peer. Each figure must be about as good."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from random import Random

from benchmarks import frames, headless, history, launch, resources, sound, streaming, tables, texts
from benchmarks.figures import NO_WORSE, Figure, Row, interleave
from tests.support.server import DATA_AGENT

OTHER = "the other build"


def _rows(works, ours, theirs, unit="s"):
    if isinstance(works, str):
        works, ours, theirs = [works], [ours], [theirs]
    for work, mine, other in zip(works, ours, theirs, strict=True):
        yield Row(work, mine, OTHER, other, NO_WORSE, unit=unit)


def _in_turns(labs, measure, runs=None):
    return interleave(runs or labs[0].runs, *(partial(measure, lab) for lab in labs))


def launches(*labs):
    def measure(lab):
        return *launch.echo_and_session(lab), launch.first_answer(lab.chat)

    for lab in labs:
        lab.new_home(follow=False)
        measure(lab)  # a first launch compiles modules and creates files
    yield from _rows(launch.WORKS, *_in_turns(labs, measure, 2 * labs[0].runs - 1))


def stream(*labs):
    for size in streaming.KILOBYTES:
        labs[0].serve("long", streaming.answer(size))
        figures = _in_turns(labs, lambda lab: streaming.seconds(lab, lab.chat))
        yield from _rows(streaming.STREAM.format(size), *figures)


def echo(*labs):
    labs[0].serve("paced", streaming.answer(20))
    labs[0].serve("chart", frames.chart(Random(3), 5000))

    def paced(lab):
        return streaming.delays(lab, lab.chat, "hello", "paced", texts.LAST)

    def chart(lab):
        chat = partial(lab.chat, DATA_AGENT)
        return streaming.delays(lab, chat, "greet", "chart", frames.CHARTED)

    for work, measure in ((streaming.ECHO, paced), (streaming.CHART, chart)):
        yield from _rows((f"{work}, median", f"{work}, worst"), *_in_turns(labs, measure, 3))


def messages(*labs):
    earlier = history.long_session(labs[0])
    ours, theirs = _in_turns(labs, lambda lab: history.use_session(lab, earlier))
    yield from _rows(history.TIMES, ours[:-1], theirs[:-1])
    yield from _rows(history.MEMORY, ours[-1], theirs[-1], "MB")


def rows(*labs):
    tables.serve_rows(labs[0])
    yield from _rows(tables.WORKS, *_in_turns(labs, tables.open_and_receive))


def decode(*labs):
    tables.serve_rows(labs[0])
    yield from _rows(headless.DECODE, *_in_turns(labs, headless.own_decoding))


def sessions(*labs):
    with ThreadPoolExecutor() as threads:
        list(threads.map(partial(history.fill_store, number=10_000), labs))
    ours, theirs = _in_turns(labs, history.search_store)
    found = _rows(history.SEARCHES, ours, theirs)
    yield from (row for row in found if history.RARE not in row.work)


def sounds(*labs):
    ours, theirs = (resources.sound_delays(lab) for lab in labs)
    yield from _rows(resources.DELAYS, ours, theirs)
    for lab in labs:
        lab.new_home()
    ours, theirs = (Figure(sound.memory(lab)[1]) for lab in labs)
    yield from _rows(resources.MEMORY, ours, theirs, "MB")


def idle(*labs):
    yield from _rows(resources.IDLE, *resources.idle_shares(*labs), resources.SHARE)


BENCHMARKS = {
    "launch": launches,
    "stream": stream,
    "echo": echo,
    "messages": messages,
    "rows": rows,
    "decode": decode,
    "sessions": sessions,
    "sound": sounds,
    "idle": idle,
}
