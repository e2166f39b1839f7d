import subprocess
import sys

from tests.sessions.test_store import keep
from tests.support.command import run

COUNT_UP = """
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tui.storage.locks import lock_store

store, count = map(Path, sys.argv[1:])

def add_one(_):
    with lock_store(store):
        count.write_text(str(int(count.read_text()) + 1))

list(ThreadPoolExecutor(3).map(add_one, range(150)))
"""


def test_threads_of_several_processes_take_turns_at_the_stores_lock(tmp_path):
    count = tmp_path / "count"
    count.write_text("0")
    command = [sys.executable, "-c", COUNT_UP, tmp_path / "store" / "sessions.db", count]
    children = [subprocess.Popen(command) for _ in range(3)]
    assert [child.wait() for child in children] == [0, 0, 0]
    assert count.read_text() == "450"
    assert [path.stat().st_size for path in (tmp_path / "store").iterdir()] == [0]


def test_a_claim_outlasts_the_other_claims_of_its_process(store):
    live, other = keep(store, "kettles"), keep(store, "toasters")
    assert not store.open(live.id).claim()
    other.release()
    refused = run("sessions", "--delete", live.id)
    assert (refused.returncode, "is open" in refused.stderr) == (2, True)
    assert run("sessions", "--delete", other.id).returncode == 0
