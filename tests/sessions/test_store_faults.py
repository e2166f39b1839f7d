"""The store on a full disk, in a network folder and with an old SQLite."""

import errno
import json
import sqlite3
import subprocess
from contextlib import closing

import pytest

from models.outbox import Outbox
from models.records import Record
from tests.sessions.test_store import START, keep
from tests.support.command import run
from tests.support.waiting import until
from tui.conversation import log as log_module
from tui.conversation.log import Log
from tui.services.translate import translator
from tui.storage import search_index
from tui.storage.store import Store


@pytest.fixture
def small_disk(home):
    """Mounts a disk of 2 MB as the home, and gives a function that fills it."""

    def fill():
        with pytest.raises(OSError, match=f"Errno {errno.ENOSPC}"):
            (home / "filler").write_bytes(bytes(3 << 20))

    mount = f"mount -t tmpfs -o size=2m tmpfs '{home}'"
    if subprocess.run(mount, shell=True, capture_output=True).returncode:
        pytest.skip("mounting a disk needs root on Linux")
    yield fill
    subprocess.run(["umount", "--lazy", home], check=True)


def test_on_a_full_disk_sessions_are_listed_exported_and_deleted(home, small_disk):
    store = Store(home / "sessions.db")
    large = keep(store, "xyzzy " * 10_000)
    large.release()
    keep(store, "kettles").release()
    store.database.close()
    small_disk()
    assert "kettles" in run("sessions", "kett").stdout
    assert "kettles" in run("export", "last", "--format", "txt").stdout
    assert "is full" in run("doctor", "demo:support").stdout
    assert run("sessions", "--delete", large.id).returncode == 0
    assert b"xyzzy" not in (home / "sessions.db").read_bytes()
    assert run("ask", "demo:support", "Hello").stderr == ""  # the deletion made room
    assert [s["title"] for s in json.loads(run("sessions", "--format", "json").stdout)] == [
        "Hello",
        "kettles",
    ]


def test_a_session_can_be_deleted_when_the_disk_filled_while_it_was_written(home, small_disk):
    store = Store(home / "sessions.db")
    stored = keep(store, "kettles")
    stored.append([Record(3, "note", "x" * 400_000)], [])
    small_disk()
    stored.release()
    assert run("sessions", "--delete", stored.id).returncode == 0
    keep(store, "toasters").release()
    assert [summary.title for summary in store.search()] == ["toasters"]
    store.database.close()


async def test_saving_restarts_by_itself_and_misses_nothing(store, monkeypatch):
    def allow_pages(pages):
        with store.database.reading() as db:
            db.execute(f"PRAGMA max_page_count = {pages}")

    monkeypatch.setattr(log_module, "RETRY_SECONDS", 0.01)
    log = Log([START], translator, store.begin([START], []))
    errors = []
    log.listeners.append(lambda events: errors.append(log.store_error))
    allow_pages(1)
    for text in ("first " * 5000, "second"):
        log.add("sent", {"inputs": [{"text": text}]})
        log.save_outbox(Outbox(text[:5]))
        await log.flush()
    assert "is full" in errors[-1]
    assert log.conversation.turn.number == 2
    allow_pages(1_000_000)
    await until(lambda: errors[-1] == "")
    (found,) = store.search("first second")
    stored = store.open(found.id)
    assert (stored.read(), stored.outbox(), found.turns) == (log.recent(), Outbox("secon"), 2)


def test_processes_share_a_folder_that_allows_no_shared_memory(home):
    (home / "sessions.db-shm").symlink_to(home / "nowhere" / "shm")
    first, second = Store(home / "sessions.db"), Store(home / "sessions.db")
    stored = keep(first, "kettles")
    keep(second, "toasters")
    stored.append([Record(3, "note", "more")], [])
    assert [summary.title for summary in second.search()] == ["kettles", "toasters"]


@pytest.mark.parametrize("made_by", ["the old SQLite", "a newer one"])
def test_sessions_are_saved_and_found_without_trigrams(store, monkeypatch, made_by):
    if made_by == "the old SQLite":
        monkeypatch.setattr(search_index, "create", lambda db: None)
    keep(store, "kettles", "A Crè", "me one.")
    store.database.close()
    with closing(sqlite3.connect(store.database.path)) as db, db:
        db.execute("PRAGMA writable_schema = ON")
        db.execute("UPDATE sqlite_master SET sql = replace(sql, 'trigram', 'unknown')")
    later = keep(store, "toasters", "Creme 東京")
    assert [summary.title for summary in store.search("crem")] == ["toasters", "kettles"]
    assert [summary.title for summary in store.search("京 oast")] == ["toasters"]
    later.release()
    store.delete(later.id)
    assert store.search("oast") == []


def test_doctor_opens_the_store(home):
    (home / "sessions.db").write_bytes(b"not a database" * 100)
    done = run("doctor", "demo:support")
    assert (done.returncode, "problem  store" in done.stdout) == (1, True)
