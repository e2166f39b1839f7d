"""A long session, and a store of many."""

import json
from functools import partial
from itertools import chain
from random import Random
from statistics import median
from timeit import repeat

from benchmarks import frames, stores, texts
from benchmarks.figures import Row, interleave
from benchmarks.lab import warmed
from benchmarks.screen import F2
from benchmarks.usage import peak_megabytes
from tests.support.command import CALLBOARD

QUERIES = {
    "List sessions": "",
    "Search for a common word": "order",
    "Search for two common words": "order your",
    "Search for three rarer words (the small store has under 50)": "refund customer invoice",
    "Search for a missing word": "zeppelin",
}


def messages(lab):
    random = Random(4)
    earlier = [*stores.exchanges(random, 499), ("Is that all?", f"Yes. {texts.LAST}")]
    lab.serve("more", [frames.output(text=f"{texts.mixed(random, 400)}\n\nAPPENDED")])

    def ours():
        lab.new_home()
        stores.fill(lab, [earlier]).database.close()
        with lab.chat() as screen:
            warmed(screen).prepare("/sessions Is that all", "\r")
            return _use(screen, "\r")

    def stock():
        (lab.home / "messages.json").write_text(json.dumps([*chain(*earlier)]), "utf-8")
        with lab.stock_chat() as screen:
            return _use(warmed(screen), F2)

    *times, memory = zip(*interleave(lab.runs, ours, stock), strict=True)
    against = "a Markdown widget each"
    for verb, (mine, theirs) in zip(("Open", "Append to", "Resize"), times, strict=True):
        yield Row(f"{verb} 1,000 messages", mine, against, theirs, "50x", "200x")
    yield Row("Peak memory with 1,000 messages", memory[0], against, memory[1], "5x", unit="MB")


def _use(screen, opening_key):
    opened = screen.press(opening_key, texts.LAST)
    screen.settle()
    appended = screen.ask("more", "APPENDED")
    return opened, appended, screen.resized(100, 36), peak_megabytes(screen.process)


def sessions(lab):
    def use(home, store):
        lab.home = home
        searches = (partial(store.search, query, 50) for query in QUERIES.values())
        seconds = [median(repeat(search, number=1, repeat=3)) for search in searches]
        return *seconds, lab.run(CALLBOARD, "sessions", "order")[0]

    sides = []
    for number in (10_000, 100):
        lab.new_home()
        random = Random(5)
        store = stores.fill(lab, (stores.exchanges(random, 2) for _ in range(number)))
        sides.append(partial(use, lab.home, store))
    works = [*QUERIES, "`callboard sessions WORD` with its launch"]
    for work, many, few in zip(works, *interleave(lab.runs, *sides), strict=True):
        yield Row(f"{work}, first 50 of 10,000", many, "100 sessions", few, "≤ 2x")
