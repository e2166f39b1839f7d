"""Folders, tags, jobs, repeats, quota and the stored run."""

import json
import re
import threading
import time
from collections import Counter
from itertools import cycle
from pathlib import Path

import pytest

from models.records import Record
from tests.scenarios.replies import calls, responses, result, says
from tests.support.frames import said
from tests.support.server import DATA_AGENT, Response
from tests.transport.frames import error
from tui.cli.common.status_line import StatusLine
from tui.storage.store import Store

HI = '[[turn]]\nsay = "Hi"\nexpect.contains = "ok"\n'


def sheet(*questions):
    return "question,answer\n" + "".join(f"{question},ok\n" for question in questions)


def over_quota(seconds):
    return Response(error(429, "Quota"), 429, {"Retry-After": str(seconds)})


def asked(server):
    return [request.json["inputs"][-1]["text"] for request in server.turns]


def test_a_folder_runs_all_that_it_holds_and_names_the_rest(check, write, agent):
    agent(lambda _: "OK")
    write("t/a.toml", HI + 'attach = "photo.csv"\n')
    write("t/deep/b.csv", sheet("B"))
    for name in ("photo.csv", "README.md", ".hidden/c.toml", "~$open.xlsx"):
        write(f"t/{name}", "not, a test")
    Path("t/deep/up").symlink_to("..")
    write("t/pyproject.toml", "[project]")
    done = check("t")
    assert (done.exit_code, done.stdout.splitlines()[-1]) == (0, "2 passed")
    assert "pyproject.toml" in done.stderr
    write("t/fragen.csv", "Frage;Antwort\n")
    done = check("t")
    assert (done.exit_code, "SKIP  fragen" in done.stdout) == (4, True)


def test_tags_choose_cases_and_a_run_of_none_is_refused(check, write, agent, server):
    agent(lambda _: "OK")
    write("t/q.csv", "question,answer,tags\nA,ok,Smoke\nB,ok,slow\nC,ok,slow; eu\n")
    write("t/sim.yaml", "scenario: {task: Haggle}")
    assert check("t", "--tag", "smoke", "--tag", "EU").exit_code == 0
    assert asked(server) == ["A", "C"]
    refused = check("t", "--tag", "smoky")
    assert (refused.exit_code, "smoke" in refused.stderr) == (2, True)


def test_a_turns_own_answer_outranks_the_shared_one(check, write, server):
    shared = 'variables.tier = "gold"\n[[answer]]\ntool = "lookup"\nresult.from = "file"\n'
    own = '[[turn.answer]]\ntool = "lookup"\nresult.from = "turn"\n'
    for reply in (calls({}), says("OK")) * 2:
        server.reply(reply)
    assert check(write("a.toml", shared + HI + HI + own)).exit_code == 0
    assert [responses(turn) for turn in server.turns[1::2]] == [
        [{"from": "file"}],
        [{"from": "turn"}],
    ]


def test_jobs_run_together_on_as_many_connections(check, write, agent):
    together, connections = threading.Barrier(4), set()

    def reply(_):
        connections.add(threading.current_thread())  # the server has one for each
        together.wait(20)
        return "OK"

    agent(reply)
    done = check(write("q.csv", sheet(*range(12))), "--jobs", 4, "--format", "json")
    assert [case["title"] for case in json.loads(done.stdout)["cases"]] == list(map(str, range(12)))
    assert (done.exit_code, len(connections)) == (0, 4)


@pytest.mark.parametrize(("rate", "code"), [("1", 1), ("0.75", 0), ("75%", 0), ("76%", 1)])
def test_flaky_is_told_from_failed(check, write, agent, rate, code):
    replies = cycle(["OK", "No", "OK", "OK"])
    agent(lambda _: next(replies))
    done = check(write("a.toml", HI), "--repeat", 4, "--min-pass", rate)
    assert (done.exit_code, done.stdout.splitlines()[-1]) == (code, "0 passed, 1 flaky")
    assert re.match(r"FLAKY .* passed 3 of 4", done.stdout)


def test_a_case_that_never_passes_fails_at_any_rate(check, write, agent):
    agent(lambda _: "No")
    done = check(write("a.toml", HI), "--repeat", 2, "--min-pass", 0)
    assert (done.exit_code, done.stdout[:4]) == (1, "FAIL")
    assert [check("a.toml", "--min-pass", rate).exit_code for rate in ("80", "nan")] == [2, 2]


def test_only_the_last_failures_run_again(check, write, agent, server):
    write("q.csv", sheet("A", "B", "C"))
    assert check("q.csv", "--failed").exit_code == 2
    for broken, code in (("BC", 1), ("C", 1), ("", 0), ("", 0)):
        agent(lambda text, broken=broken: "No" if text in broken else "OK")
        done = check("q.csv", *(["--failed"] if server.turns else []))
        assert done.exit_code == code
    assert "".join(asked(server)) == "ABC" + "BC" + "C"


def test_failures_are_summed_up_at_the_end(check, write, agent):
    agent(lambda text: "No" if text == "A" else "OK")
    ending = check(write("q.csv", sheet("A", "B"))).stdout.partition("\n\n")[2]
    assert re.fullmatch(r"fail   A\n +Turn 1: expected .*\n\n1 passed, 1 failed\n", ending)


def test_after_a_wait_for_quota_a_ces_case_starts_again_in_a_new_session(check, write, cli, server):
    server.reply(says("OK"))
    server.reply(error(429, "Quota"), status=429, headers={"Retry-After": "0"})
    server.reply(says("OK"))
    server.reply(says("OK"))
    assert check(write("a.toml", HI + HI.replace("Hi", "Pay"))).exit_code == 0
    assert asked(server) == ["Hi", "Pay", "Hi", "Pay"]
    assert list(Counter(request.path for request in server.turns).values()) == [2, 2]
    assert len(json.loads(cli("sessions", "--format", "json").stdout)) == 1


def test_a_data_agent_gets_only_the_refused_question_again(check, write, server):
    server.reply([said("OK")])
    server.reply(error(429, "Quota"), status=429, headers={"Retry-After": "0"})
    server.reply([said("OK")])
    assert check(write("a.toml", HI + HI.replace("Hi", "More")), target=DATA_AGENT).exit_code == 0
    assert server.turns[1].json["messages"] == server.turns[2].json["messages"]


def test_all_jobs_share_one_wait(check, write, agent, monkeypatch):
    """Only A is refused. B and C finish during its wait, and their jobs must wait too."""
    together, waiting, times = threading.Barrier(3), threading.Event(), []
    count_down = StatusLine.count_down
    monkeypatch.setattr(StatusLine, "count_down", lambda *a: (count_down(*a), waiting.set()))

    def reply(text):
        times.append(time.monotonic())
        if not waiting.is_set():
            together.wait(20)
            if text == "A":
                return over_quota(1)
            waiting.wait(20)
        return "OK"

    agent(reply)
    done = check(write("q.csv", sheet(*"ABCDE")), "--jobs", 3)
    assert (done.exit_code, done.stderr.count("Over quota")) == (0, 1)
    assert times[3] - times[2] >= 1


def test_a_quota_that_never_frees_is_an_error(check, write, agent, server):
    agent(lambda _: over_quota(0))
    done = check(write("q.csv", sheet(*range(20))))
    assert (done.exit_code, done.stdout.count("ERROR")) == (1, 20)
    assert len(server.turns) <= 20 + 10


def test_a_run_is_one_entry_and_its_cases_go_with_it(check, write, agent, cli):
    agent(lambda text: "Walrus" if text == "A" else "OK")
    ids = re.findall(r"callboard replay (\w+)", check(write("q.csv", sheet("A", "B"))).stdout)
    (run,) = json.loads(cli("sessions", "--format", "json").stdout)
    assert run["title"] == "Check: 1 passed, 1 failed"
    assert ids[0] in cli("export", "last", "--format", "txt").stdout
    assert "Walrus" in cli("export", ids[0], "--format", "txt").stdout
    assert run["id"] in cli("sessions", "walrus").stdout
    assert cli("sessions", "--delete", run["id"]).exit_code == 0
    assert [cli("export", id, "--format", "txt").exit_code for id in ids] == [2, 2]
    assert cli("sessions", "walrus").stdout == ""


def test_no_save_leaves_nothing_on_the_disk(check, write, agent, home):
    agent(lambda _: "No")
    assert "2 failed" in check(write("q.csv", sheet("A", "B")), "--no-save").stdout
    assert list(home.iterdir()) == []


def test_the_command_line_gives_each_case_variables_and_answers(check, write, server, cli):
    server.reply(calls({}))
    server.reply(says("OK"))
    done = check(write("q.csv", sheet("A")), "--var", "tier=gold", "--answer", 'lookup={"n": 1}')
    assert (done.exit_code, responses(server.turns[1])) == (0, [{"n": 1}])
    assert server.turns[0].json["inputs"][0]["variables"] == {"tier": "gold"}
    assert len(json.loads(cli("sessions", "--format", "json").stdout)) == 1


def test_an_answer_that_is_not_whole_does_not_pass(check, write, server):
    write("a.toml", '[[turn]]\nsay = "Hi"\nexpect.lacks = "sorry"\n')
    server.reply([said("Thinking", kind="THOUGHT")])
    server.reply([*result(*({"n": n} for n in range(5000))), said("Here they are.")])
    silent, capped = (check("a.toml", target=DATA_AGENT) for _ in range(2))
    assert (silent.exit_code, "gave no answer" in silent.stdout) == (1, True)
    assert (capped.exit_code, "may be incomplete" in capped.stdout) == (4, True)


def test_a_case_that_is_talked_on_in_outlives_its_run(check, write, agent, cli, home):
    agent(lambda _: "OK")
    first, _ = re.findall(r"callboard replay (\w+)", check(write("q.csv", sheet("A", "B"))).stdout)
    store = Store(home / "sessions.db")
    (run,) = store.search()
    store.open(first).append([Record(time.time(), "note", "Resumed.")], [])
    store.delete(run.id)
    assert [summary.id for summary in store.search()] == [first]
    store.database.close()
