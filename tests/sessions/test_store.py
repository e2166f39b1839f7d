import asyncio
import json
import random
import re
import resource
import sqlite3
import stat
import subprocess
import time
from contextlib import closing

import pytest

from models.errors import CallboardError
from models.events import Completed, Sent, Text
from models.inputs import Answer, Attach, Dtmf, Say, SetVariables, ToolCall, Trigger
from models.outbox import AnswerText, KeptAnswer, Outbox
from models.records import Record
from tests.support.command import CALLBOARD, run
from tests.support.frames import calls, ces
from tests.support.screen import open_screen
from tests.support.server import APP
from tests.support.terminal import Terminal
from tui.conversation.log import Log
from tui.services.ces.history import historical_contexts
from tui.services.translate import translator
from tui.storage.saved_answers import NamedAnswers

START = Record(1, "start", {"service": "ces", "label": "Help"})


def keep(store, question, *deltas):
    stored = store.begin([START], [])
    for event in (Sent((Say(question),)), *(Text(text, True) for text in deltas), Completed()):
        kind = "received" if isinstance(event, Text) else "note"
        stored.append([Record(2, kind, question)], [event])
    return stored


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("東京", ["weather"]),
        ("京", ["weather"]),
        ("京東", []),
        ("KETT", ["kettles again", "kettles"]),
        ("creme", ["kettles"]),
        ("kettles refund", ["kettles again"]),
        ("refund weather", []),
        ("q3", ["kettles"]),
        ('"refund* OR', []),
        ("%", []),
    ],
)
def test_search(store, query, titles):
    keep(store, "kettles", "A Crè", "me one, in Q3.")
    keep(store, "weather", "明日の東", "京は晴れ")
    keep(store, "kettles again", "A ref", "und.")
    assert [summary.title for summary in store.search(query)] == titles


def test_sessions_are_listed_renamed_and_deleted_without_a_trace(home, store):
    stored = keep(store, "xyzzyplugh", "words")
    answer = KeptAnswer("stock", "1", AnswerText("xyzzy"), sent=True)
    stored.append([], [], Outbox("xyzzy", staged=(Attach("a/b", b"xyzzy"),), answers=(answer,)))
    stored.release()
    (home / "verbose.log").write_text("POST xyzzy")
    id = stored.id
    keep(store, "another")
    assert run("sessions", "--rename", id[:6], "Kettle\x1b talk").returncode == 0
    (found,) = json.loads(run("sessions", "kettle", "--format", "json").stdout)
    assert (found["id"], found["turns"], found["agent"]) == (id, 1, "Help")
    assert "Kettle␛ talk" in run("sessions").stdout
    assert run("sessions", "--delete", id).returncode == 0
    assert [summary.title for summary in store.search()] == ["another"]
    assert not any(b"xyzzy" in path.read_bytes() for path in home.iterdir())


def test_one_holder_at_a_time_writes_to_a_session(home, store):
    first = keep(store, "shared")
    second = store.open(first.id)
    assert not second.claim()
    with pytest.raises(CallboardError, match="open in another"):
        second.append([Record(3, "note", "second")], [])
    first.append([Record(3, "note", "first")], [])
    first.release()
    first.release()
    assert second.claim()
    assert second.read()[-1].data == "first"
    second.release()
    assert not list(home.glob("*.claim"))


ODD = "half \ud83d of a pair"
OUTBOX = Outbox(
    ODD,
    ((Say(ODD), Attach("image/png", b"\0\xff", ODD)), (Trigger("go"), Dtmf("1#"))),
    (SetVariables({ODD: [2**70, 0.1, None]}), Attach("text/plain", b"")),
    (Answer(ToolCall("stock", {"a": ODD}, "1", {"tool": "t"}), {"n": 1}),),
    (KeptAnswer(ODD, "1", AnswerText(ODD, True)), KeptAnswer("stock", "2", AnswerText("2"), True)),
)


def test_an_outbox_comes_back_exactly(store):
    stored = store.begin([START], [])
    stored.append([], [], OUTBOX)
    assert store.open(stored.id).outbox() == OUTBOX
    assert store.kept_answers("", "stock") == (None, AnswerText("2"))
    assert store.kept_answers("another", "stock") == (None, None)


@pytest.mark.parametrize("resumed", [False, True])
def test_a_session_with_only_a_draft_goes_when_that_is_erased(store, resumed):
    stored = store.begin([START], [])
    stored.append([], [], Outbox("x"))
    if resumed:
        stored.release()
        stored = store.open(store.find("last").id)
        assert stored.claim()
    stored.append([], [], Outbox())
    assert store.search() == []
    stored.append([], [], Outbox("y"))
    again = store.open(store.find("last").id)
    assert (again.read(), again.outbox()) == ([START], Outbox("y"))


def test_several_run_at_once_in_a_private_file(home, store):
    command = [CALLBOARD, "ask", "demo:support", "Hello"]
    children = [subprocess.Popen(command, stderr=subprocess.PIPE) for _ in range(3)]
    assert [child.communicate()[1] for child in children] == [b""] * 3
    assert len(store.search()) == 3
    assert {stat.S_IMODE(path.stat().st_mode) for path in home.iterdir()} == {0o600}


def test_no_save_leaves_the_disk_alone(home):
    assert run("ask", "demo:support", "Hello", "--no-save").returncode == 0
    assert run("sessions", "--format", "json").stdout == "[]\n"
    assert list(home.iterdir()) == []


@pytest.mark.parametrize("fault", ["damaged", "newer"])
async def test_a_store_that_cannot_be_used_is_left_as_it_is(home, store, fault):
    path = home / "sessions.db"
    keep(store, "old")
    store.database.close()
    if fault == "damaged":
        path.write_bytes(b"not a database" * 100)
    else:
        with closing(sqlite3.connect(path)) as db:
            db.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    async with open_screen() as screen:
        await screen.say("Hello")
        await screen.settled(1)
        await screen.sees("Not being saved")
        assert fault in screen.session.log.store_error
    assert path.read_bytes() == before


def test_a_full_disk_is_said_and_the_chat_goes_on(server):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    server.reply(ces("word " * 100_000))
    server.reply(ces("Still here."))
    done = run("ask", APP, "one", "two", "--endpoint", server.url, preexec_fn=fill_disk)
    assert (done.returncode, done.stdout[-12:]) == (0, "Still here.\n")
    assert done.stderr.count("not being saved") == 1


@pytest.mark.parametrize("seed", range(3))
def test_a_killed_process_loses_nothing_that_it_showed(server, store, seed):
    def endless():
        for number in range(20_000):
            yield (b"," if number else b"[") + json.dumps(ces(f"w{number}. ")[0]).encode()
            time.sleep(0.001)

    def numbers(text):
        return [int(number) for number in re.findall(r"w(\d+)\.", text)]

    moment = random.Random(seed).randrange(400)
    server.reply(endless())
    with Terminal(CALLBOARD, "chat", APP, "--endpoint", server.url) as terminal:
        terminal.wait_for("Type a message")
        terminal.send("go\r")
        terminal.wait_for(lambda text: max(numbers(text), default=-1) >= moment)
        terminal.child.kill()
        terminal.wait_for_exit()
        shown = max(numbers(terminal.text))
    assert store.search(f"w{shown}") == store.search()
    kept = numbers(run("export", "last", "--format", "txt").stdout)
    assert kept[: shown + 1] == list(range(shown + 1))


async def test_no_save_keeps_drafts_and_tool_answers_off_the_disk_too(home, server):
    server.reply(ces(calls("stock")))
    server.reply(ces(calls("stock")))
    async with open_screen(APP, endpoint=server.url, no_save=True) as screen:
        await screen.say("hi")
        await screen.sees("ctrl+s send")
        await screen.type("4711")
        await screen.press("ctrl+s")
        await screen.sees("answered")
        await screen.sees("ctrl+s send")
        await screen.press("ctrl+y")
        await screen.sees("4711")
        await screen.press("escape")
        await screen.type("a draft")
    assert list(home.iterdir()) == []


async def test_last_is_not_exported_when_it_has_no_turn():
    run("ask", "demo:support", "Hello")
    (asked,) = json.loads(run("sessions", "--format", "json").stdout)
    async with open_screen() as screen:
        await screen.type("only a draft")
    done = run("export", "last", "--format", "recording")
    assert (done.returncode, done.stdout) == (2, "")
    assert f"has no turn. The latest with one is {asked['id']}." in done.stderr


def test_an_empty_name_and_a_live_session_are_not_deleted(store):
    live = keep(store, "kettles")
    for name, cause in (("", "empty"), (" ", "empty"), ("last", "is open")):
        done = run("sessions", "--delete", name)
        assert (done.returncode, cause in done.stderr) == (2, True)
    assert store.find("last").id == live.id


def test_a_kill_frees_a_session_and_verbose_log_holds_no_message(home, store, server):
    server.reply(ces("Plugh."))
    with Terminal(CALLBOARD, "chat", APP, "--endpoint", server.url, "--verbose") as terminal:
        terminal.wait_for("Type a message")
        terminal.send("xyzzy\r")
        terminal.wait_for("Plugh.")
        stored = store.open(store.find("last").id)
        assert not stored.claim()
        terminal.child.kill()
        terminal.wait_for_exit()
    assert stored.claim()
    logged = (home / "verbose.log").read_text()
    assert ("POST" in logged, "xyzzy" in logged, "Plugh" in logged) == (True, False, False)


def test_typing_does_not_rewrite_an_attachment(store):
    staged = (Attach("image/png", bytes(5 << 20)),)
    stored = store.begin([START], [])
    stored.append([], [], Outbox(staged=staged))
    with store.database.reading() as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    stored.append([], [], Outbox("a", staged=staged))
    assert store.database.path.with_name("sessions.db-wal").stat().st_size < 100_000
    assert store.open(stored.id).outbox() == Outbox("a", staged=staged)


async def test_the_outbox_and_the_records_of_one_step_are_one_commit(store, monkeypatch):
    if eager := getattr(asyncio, "eager_task_factory", None):  # as under Textual
        asyncio.get_running_loop().set_task_factory(eager)
    stored, commits = store.begin([START], []), []
    monkeypatch.setattr(stored, "append", lambda new, _, outbox: commits.append((len(new), outbox)))
    log = Log([START], translator, stored)
    log.save_outbox(Outbox("a"))
    log.add("note", "sent")
    log.save_outbox(Outbox("b"))
    await log.flush()
    assert commits == [(1, Outbox("b"))]


def test_prompts_searches_and_answers_are_one_agents(store):
    for target, text in ((APP, "a1"), (f"{APP}/deployments/web", "a2"), (f"{APP}2", "a3")):
        stored = store.begin([Record(1, "start", {"service": "ces", "target": target})], [])
        outbox = Outbox(answers=(KeptAnswer("stock", "1", AnswerText(text)),))
        stored.append([Record(2, "note", "")], [Sent((Say(f"{text} kettles"),))], outbox)
    assert store.prompts(APP) == ["a1 kettles", "a2 kettles"]
    for query in ("", "kettles"):
        assert [summary.title for summary in store.search(query, 1, APP)] == ["a2 kettles"]
    assert store.kept_answers(APP, "stock") == (AnswerText("a2"), None)
    NamedAnswers(APP).save("stock", "plenty", AnswerText("9"))
    assert NamedAnswers(APP).read("stock") == {"plenty": AnswerText("9")}
    assert NamedAnswers(f"{APP}2").read("stock") == {}


async def test_spoken_turns_that_interrupt_are_counted_and_rebuilt_as_the_chat_shows_them(store):
    log = Log([START], translator, store.begin([START], []))
    talk = [("Hi you", "Hello there."), ("I need help", "How can I help?"), ("A refund", "Done.")]
    for heard, reply in talk:
        for frame in (
            {"recognitionResult": {"transcript": heard[:3]}},
            {"interruptionSignal": {"bargeIn": True}},
            {"recognitionResult": {"transcript": heard}},
            {"sessionOutput": {"text": reply[:3]}},
            {"sessionOutput": {"text": reply[3:]}},
        ):
            log.add("received", frame)
            await log.flush()
    log.add("received", {"interruptionSignal": {}})
    log.add("received", {"sessionOutput": {"text": "Bye.", "turnCompleted": True}})
    log.add("start", START.data | {"reconstructed": True})
    await log.flush()
    assert (store.find("last").turns, store.find("last").title) == (3, "Hi you")
    history = [
        chunk
        for message in historical_contexts(log.recent(), log.translator())
        for chunk in message["chunks"]
    ]
    talk[-1] = "A refund", "Done.\nBye."
    assert history == [c for heard, text in talk for c in ({"transcript": heard}, {"text": text})]


def test_the_search_index_keeps_no_letters_of_a_deleted_session(home, store):
    def on_the_disk():  # the index holds three letters at a time, and shortens the first
        return any("ъэ".encode() in path.read_bytes() for path in home.iterdir())

    stored = keep(store, "щъэ")
    stored.release()
    keep(store, "another")
    assert on_the_disk()
    store.delete(stored.id)
    assert not on_the_disk()


def test_a_session_that_went_on_elsewhere_is_not_written_over(store):
    first = keep(store, "one")
    stale = store.open(first.id)
    first.append([Record(3, "note", "two")], [])
    first.release()
    with pytest.raises(CallboardError, match="has been continued in another Callboard"):
        stale.append([Record(3, "note", "other")], [])
    assert store.open(first.id).read()[-1].data == "two"


def test_a_new_data_folder_is_for_the_user_alone(home, monkeypatch):
    monkeypatch.setenv("CALLBOARD_HOME", str(folder := home / "new"))
    NamedAnswers("agent").save("stock", "none", AnswerText("0"))
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (folder, folder / "answers.json")]
    assert modes == [0o700, 0o600]
