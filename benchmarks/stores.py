"""Fills a store with seeded sessions, through Callboard's own writer."""

import time

from msgspec import to_builtins

from benchmarks import frames, texts
from models.records import Record, Start
from tests.support.server import APP
from tui.services.translate import translator
from tui.storage.store import Store


def exchanges(random, number):
    """Questions, each with its answer."""
    return [
        (texts.words(random, random.randint(4, 14)), texts.mixed(random, random.randint(80, 700)))
        for _ in range(number)
    ]


def fill(lab, sessions):
    store = Store(lab.home / "sessions.db")
    start = Start("ces", APP, label="help", remote_id="benchmark", endpoint=lab.url)
    for session in sessions:
        facts = [("start", to_builtins(start))]
        for question, answer in session:
            facts += [
                ("sent", {"inputs": [{"text": question}]}),
                ("received", frames.output(text=answer, turnCompleted=True)),
                ("done", None),
            ]
        records, translate = [Record(time.time(), *fact) for fact in facts], translator()
        events = [event for record in records for event in translate(record)]
        stored = store.begin(records[:1], events[:1])
        stored.append(records[1:], events[1:])
        stored.release()
    return store
