import base64
import json
import sqlite3
import subprocess
import threading
from contextlib import closing

import pytest

from tests.support.command import CALLBOARD, run
from tests.support.frames import calls, ces, inputs_of, paused, result, said, sql
from tests.support.server import APP, DATA_AGENT
from tests.support.terminal import Terminal
from tui.conversation.log import AUDIO_KEPT_BYTES

LONG = "a cell that is far too long for any terminal " * 8
ROWS = [{"year": 2024, "id": 2**63 + 1, "note": LONG}, {"year": 2025, "id": None, "note": "=1+1"}]
SALES = result("sales", ROWS, year="INTEGER", id="INTEGER", note="STRING")


@pytest.fixture
def ask(server):
    return lambda *arguments, **options: run("ask", "--endpoint", server.url, *arguments, **options)


def test_text_is_the_whole_answer_without_thoughts_or_colour(server, ask):
    thought = said("Musing", "secretly", kind="THOUGHT")
    server.reply([thought, said("Sales **rose**."), sql("SELECT 1"), SALES], chunk_size=7)
    done = ask(DATA_AGENT, "How are sales?")
    assert (done.returncode, done.stderr) == (0, "")
    for part in ("Sales rose.", "SELECT 1", "2024", str(2**63 + 1), LONG.strip()):
        assert part in done.stdout
    assert "secretly" not in done.stdout
    assert "\x1b" not in done.stdout


def test_each_text_is_a_turn_of_one_session_and_a_dash_reads_stdin(server, ask):
    server.reply(ces("One", " and one"))
    server.reply(ces("Two"))
    done = ask(APP, "first", "-", "--var", "n=3", "--var", "who=Ana", input="\ufeffa\r\nb\r\n")
    assert done.stdout == "One and one\n\nTwo\n"
    first, second = server.turns
    assert first.path == second.path
    assert inputs_of(first) == [{"variables": {"n": 3, "who": "Ana"}}, {"text": "first"}]
    assert inputs_of(second) == [{"text": "a\nb"}]


def test_jsonl_is_each_frame_as_received(server, ask):
    frames = [said("a\u2028b\x9b\ud800"), {"novelty": {"n": 10**30}}]
    server.reply(frames)
    lines = ask(DATA_AGENT, "Hi", "--format", "jsonl").stdout.splitlines()
    assert [json.loads(line) for line in lines] == frames


def test_csv_is_the_last_real_result_and_names_the_others(server, ask):
    samples = result("brand_sample_values", [{"b": "x"}], b="STRING")
    server.reply([result("earlier", [{"a": 1}], a="INTEGER"), SALES, samples, said("Done.")])
    done = ask(DATA_AGENT, "Hi", "--format", "csv")
    assert done.stdout.splitlines() == ["year,id,note", f"2024,{2**63 + 1},{LONG}", "2025,,'=1+1"]
    assert "earlier, brand_sample_values" in done.stderr


def test_csv_fails_if_the_final_turn_has_no_result(server, ask):
    server.reply([SALES])
    server.reply([said("No table.")])
    done = ask(DATA_AGENT, "One", "Two", "--format", "csv")
    assert (done.returncode, done.stdout) == (1, "")


def test_a_call_is_answered_from_the_flag(server, ask):
    server.reply(ces(calls("stock")))
    server.reply(ces("Thanks."))
    done = ask(APP, "Hi", "--answer", "stock=[1, 2]")
    assert (done.returncode, done.stdout) == (0, "Thanks.\n")
    (answer,) = inputs_of(server.turns[1])[0]["toolResponses"]["toolResponses"]
    assert (answer["id"], answer["response"]) == ("id-stock", {"output": [1, 2]})


def test_an_unanswered_call_exits_with_3(server, ask):
    server.reply(ces("Wait.", calls("stock")))
    done = ask(APP, "Hi", "Never sent")
    assert (done.returncode, done.stdout, len(server.turns)) == (3, "Wait.\n", 1)
    assert "--answer stock=JSON" in done.stderr


@pytest.mark.parametrize(("texts", "code"), [(["Bye"], 0), (["Bye", "More"], 1)])
def test_an_ending_fails_only_with_turns_unsent(server, ask, texts, code):
    server.reply(ces({"endSession": {"metadata": {"reason": "farewell"}}}))
    done = ask(APP, *texts)
    assert (done.returncode, len(server.turns)) == (code, 1)
    assert "farewell" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["demo:suport", "Hi"], "demo:support"),
        (["projects/p/apps/a", "Hi"], "Expected projects/P/locations/L"),
        (["bq:onlyone", "Hi"], "PROJECT.DATASET.TABLE"),
        ([APP], "Give a TEXT"),
        ([APP, " "], "empty"),
        ([APP, "Hi", "--answer", "stock={"], "not JSON"),
        ([DATA_AGENT, "Hi", "--var", "a=1"], "CES agent"),
    ],
)
def test_wrong_usage_exits_with_2_and_sends_nothing(server, ask, arguments, words):
    done = ask(*arguments)
    assert (done.returncode, done.stdout, server.requests) == (2, "", [])
    assert words in done.stderr


def test_a_terminal_sees_finished_paragraphs_while_the_answer_streams(server):
    gate = threading.Event()
    spoken = {"Root": "First **part**.\n\nSecond\n\n", "Billing": "Third."}
    messages = [{"role": role, "chunks": [{"text": text}]} for role, text in spoken.items()]
    rest = ces("ird.", {"diagnosticInfo": {"messages": messages}})  # which divides the reply
    server.reply(paused(ces(spoken["Root"] + "Th"), gate, rest))
    with Terminal(CALLBOARD, "ask", APP, "Hi", "--endpoint", server.url) as terminal:
        terminal.wait_for("First part.")
        gate.set()
        assert terminal.wait_for_exit() == 0
        assert terminal.text.split() == ["First", "part.", "Second", "Third."]


def test_a_closed_pipe_ends_it_quietly(server):
    server.reply(ces("word " * 100_000))
    command = [CALLBOARD, "ask", APP, "Hi", "--endpoint", server.url]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.close()
        assert child.stderr.read() == b""


def test_it_works_beside_someone_elses_modules(tmp_path):
    (tmp_path / "models.py").write_text("raise SystemExit('theirs')", encoding="utf-8")
    (tmp_path / "tui").mkdir()
    (tmp_path / "tui" / "__init__.py").write_text("raise SystemExit('theirs')", encoding="utf-8")
    done = run("ask", "demo:analytics", "Which countries live longest?", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Chart of" in done.stdout
    assert "Chart not drawn" not in done.stdout


def test_jsonl_loses_no_sound_that_piles_up_behind_a_slow_store(server, ask, home):
    frames = ces(*[{"audio": base64.b64encode(b"\1\0" * 50_000).decode()}] * 200)
    assert AUDIO_KEPT_BYTES < 200 * 100_000

    def while_the_store_is_locked():
        with closing(sqlite3.connect(home / "sessions.db")) as db:
            db.execute("BEGIN IMMEDIATE")
            yield json.dumps(frames).encode()

    server.reply(while_the_store_is_locked())
    assert ask(APP, "Hi", "--format", "jsonl").stdout.count("\n") == len(frames)


@pytest.mark.parametrize(("redirection", "code"), [("Hi >&-", 0), ("Hi <&-", 0), ("- <&-", 2)])
def test_a_closed_stream_is_an_empty_one(server, redirection, code):
    server.reply(ces("Hello."))
    script = f'"$0" ask {APP} --endpoint {server.url} {redirection}'
    done = subprocess.run(["sh", "-c", script, CALLBOARD], capture_output=True)
    assert (done.returncode, b"fault" in done.stderr) == (code, False)
