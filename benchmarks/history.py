"""A long session, and a store of many."""

import copy
import json
from functools import partial
from itertools import chain
from random import Random

from benchmarks import frames, stores, texts
from benchmarks.figures import Row, interleave
from benchmarks.lab import warmed
from benchmarks.screen import F2
from benchmarks.usage import peak_megabytes

RARE = "Search for three rarer words (the small store has under 50)"
QUERIES = {
    "List sessions": "",
    "Search for a common word": "order",
    "Search for two common words": "order your",
    RARE: "refund customer invoice",
    "Search for a missing word": "zeppelin",
}
SEARCHES = [
    f"{work}, first 50 of 10,000"
    for work in (*QUERIES, "`callboard sessions WORD` with its launch")
]
TIMES = [f"{verb} 1,000 messages" for verb in ("Open", "Append to", "Resize")]
MEMORY = "Peak memory with 1,000 messages"


def messages(lab):
    earlier = long_session(lab)

    def stock():
        (lab.home / "messages.json").write_text(json.dumps([*chain(*earlier)]), "utf-8")
        with lab.stock_chat() as screen:
            return _use(warmed(screen), F2)

    figures = interleave(lab.runs, partial(use_session, lab, earlier), stock)
    *times, memory = zip(*figures, strict=True)
    against = "a Markdown widget each"
    for work, (mine, theirs) in zip(TIMES, times, strict=True):
        yield Row(work, mine, against, theirs, "50x", "200x")
    yield Row(MEMORY, memory[0], against, memory[1], "5x", unit="MB")


def long_session(lab):
    """Return a session's questions and answers, and serve one more."""
    random = Random(4)
    earlier = [*stores.exchanges(random, 499), ("Is that all?", f"Yes. {texts.LAST}")]
    lab.serve("more", [frames.output(text=f"{texts.mixed(random, 400)}\n\nAPPENDED")])
    return earlier


def use_session(lab, earlier):
    lab.new_home()
    lab.fill([earlier])
    with lab.chat() as screen:
        warmed(screen).prepare("/sessions Is that all", "\r")
        return _use(screen, "\r")


def _use(screen, opening_key):
    opened = screen.press(opening_key, texts.LAST)
    screen.settle()
    appended = screen.ask("more", "APPENDED")
    return opened, appended, screen.resized(100, 36), peak_megabytes(screen.process)


def sessions(lab):
    labs = {10_000: lab, 100: copy.copy(lab)}
    for number, one in labs.items():
        fill_store(one, number)
    figures = interleave(lab.runs, *(partial(search_store, one) for one in labs.values()))
    for work, many, few in zip(SEARCHES, *figures, strict=True):
        yield Row(work, many, "100 sessions", few, "" if RARE in work else "≤ 2x")


def fill_store(lab, number):
    lab.new_home(follow=False)
    random = Random(5)
    lab.fill(stores.exchanges(random, 2) for _ in range(number))


def search_store(lab):
    seconds = lab.own_code("search", list(QUERIES.values()))
    return *seconds, lab.run(lab.program, "sessions", "order")[0]
