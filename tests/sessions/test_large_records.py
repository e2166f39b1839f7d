"""Messages of many megabytes are stored whole, and in little memory."""

import tracemalloc

import pytest

from models.events import Completed, Text
from models.records import Record
from tui.storage.database import DiskFullError
from tui.storage.search_words import INDEXED_CHARACTERS

START = Record(1, "start", {"service": "ces", "label": "Help"})


def test_large_and_small_records_come_back_in_their_order(store):
    records = [Record(2, "received", {"text": "é" * size}) for size in (5, 900_000, 7, 300_000)]
    stored = store.begin([START], [])
    stored.append(records, [])
    assert store.open(stored.id).read() == [START, *records]


def test_a_large_record_that_met_a_full_disk_is_written_later(store):
    stored, record = store.begin([START], []), Record(2, "received", "x" * 2_000_000)
    with store.database.reading() as db:
        db.execute("PRAGMA max_page_count = 200")
    with pytest.raises(DiskFullError):
        stored.append([record], [])
    db.execute("PRAGMA max_page_count = 100000")
    stored.append([], [])
    assert store.open(stored.id).read() == [START, record]


def test_a_huge_message_is_found_by_its_start_and_copied_only_once(store):
    start = " ".join(f"word{number}" for number in range(INDEXED_CHARACTERS // 11))
    text = f"{start} needle {'ab ' * 7_000_000}"
    stored = store.begin([START], [])
    tracemalloc.start()
    try:
        stored.append([Record(2, "received", text)], [Text(text, True), Completed()])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 2 * len(text)
    for word in ("needle", *start.split()[2340:2350]):  # these lie around the first stretch's end
        assert [found.id for found in store.search(word)] == [stored.id]
