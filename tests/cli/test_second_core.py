"""`ask` gives the same answer wherever its log is translated."""

import os
import subprocess
import sys
import threading

import psutil
import pytest

from tests.support.command import CALLBOARD, run
from tests.support.frames import paused, result, said, sql
from tests.support.server import DATA_AGENT
from tests.support.waiting import until
from tui.cli.second_core import MAX_BYTES, MAX_RECORDS

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="`ask` does not fork here"
)

FIRST = [sql("SELECT 41"), result("first", [{"n": 1}], n="INTEGER")]
REPEAT = [sql("SELECT 41"), said("Finished.")]  # only a translator that saw FIRST withholds the SQL


def shows_the_query_once(printed):
    return (printed.count("SELECT 41"), printed.count("Finished.")) == (1, 1)


@pytest.mark.parametrize(
    "between",
    [[], [said("step", kind="THOUGHT")] * MAX_RECORDS, [said("x" * MAX_BYTES, kind="THOUGHT")]],
    ids=["short", "many", "large"],
)
def test_a_long_log_is_taken_back_with_all_that_came_before(server, between):
    server.reply([*FIRST, *between, *REPEAT])
    assert shows_the_query_once(run("ask", DATA_AGENT, "Hi", "--endpoint", server.url).stdout)


@pytest.fixture
def half_answered(server):
    gate = threading.Event()
    server.reply(paused(FIRST, gate, REPEAT))
    command = CALLBOARD, "ask", DATA_AGENT, "Hi", "--endpoint", server.url
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as ask:
        try:
            begun = ask.stdout.readline()
            (child,) = psutil.Process(ask.pid).children()
            yield ask, child, gate, begun
        finally:
            gate.set()


async def test_the_answer_outlives_the_child(half_answered):
    ask, child, gate, begun = half_answered
    child.kill()
    await until(lambda: child.status() == psutil.STATUS_ZOMBIE)
    gate.set()
    assert shows_the_query_once(begun + ask.stdout.read())
    assert ask.wait() == 0


def test_the_child_does_not_outlive_a_killed_ask(half_answered):
    ask, _, _, begun = half_answered
    ask.kill()
    printed = begun + ask.stdout.read()  # it ends only once the child has let go of the pipe too
    assert "SELECT 41" in printed


def ask_after(preparation, server):
    code = f"import os, signal, tui.__main__\n{preparation}\ntui.__main__.main()"
    command = sys.executable, "-P", "-c", code, "ask", DATA_AGENT, "Hi", "--endpoint", server.url
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def test_a_signal_during_the_fork_is_obeyed(server):
    hook = "os.register_at_fork(after_in_parent=lambda: signal.raise_signal(signal.SIGTERM))"
    done = ask_after(hook, server)
    assert (done.returncode, done.stderr, server.turns) == (143, "", [])


def test_the_answer_comes_where_no_process_can_be_had(server):
    server.reply([*FIRST, *REPEAT])
    done = ask_after("def refuse(): raise BlockingIOError\nos.fork = refuse", server)
    assert shows_the_query_once(done.stdout)
