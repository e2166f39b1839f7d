"""However a session is reached, it is the same session."""

import asyncio
import json
import os
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.inputs import Answer, Say
from tests.support.command import run
from tests.support.frames import buttons, calls, ces, result, said, sql
from tests.support.sending import send
from tests.support.server import APP, DATA_AGENT, Server
from tui.conversation.log import Log
from tui.core.flags import Flags
from tui.core.replay import Replayer
from tui.core.sources import read_source
from tui.core.workspace import Workspace
from tui.render.entries import Look, entry_lines
from tui.services.translate import translator
from tui.storage.recording import to_recording

TEXT = st.text(st.sampled_from("ab *`\n|-日\x1b\u2028\ud800é"), max_size=20)
OUTPUTS = st.one_of(
    TEXT,
    st.sampled_from([calls("a", "b"), buttons("Yes"), {"audio": "AAECAw=="}, {"text": 1}]),
    st.builds(lambda n: {"payload": {"n": n}}, st.integers()),
).map(lambda output: ces(output)[0])
MESSAGES = st.one_of(
    st.builds(said, TEXT, kind=st.sampled_from(["FINAL_RESPONSE", "THOUGHT"])),
    st.builds(sql, TEXT, groupId=st.integers(0, 1)),
    st.builds(lambda n: result("r", [{"n": n}], n="FLOAT"), st.floats(-1e30, 1e30)),
)


def sessions_of(target, frames):
    body = st.tuples(st.lists(frames, max_size=5), st.booleans())
    return st.tuples(st.just(target), st.lists(body, min_size=1, max_size=3))


def transcript(log):
    look = Look(60, unfolded=True)
    return [
        (
            turn.state,
            turn.seconds,
            [entry_lines(e, look) for e in filter(None, (turn.utterance, *turn.entries))],
        )
        for turn in log.conversation.turns
    ]


class Nobody:
    def typed(self, text):
        pass

    async def wait_for_sound(self, seconds):
        pass


async def converse(session, count):
    for _ in range(count):
        answers = [Answer.result(waiting.call, 1) for waiting in session.conversation.pending]
        send(session, *answers or [Say("Why?")])
        await session.idle()
    await session.aclose()


async def replayed(records):
    replayer = Replayer(records, translator, speed=1e6)
    await replayer.play(Nobody())
    await replayer.log.flush()
    return replayer.log


@settings(max_examples=40)
@given(sessions_of(APP, OUTPUTS) | sessions_of(DATA_AGENT, MESSAGES))
def test_live_resumed_replayed_and_imported_agree(plan):
    target, bodies = plan
    flags = Flags()
    with Server() as server, closing(Workspace(flags)) as workspace:
        flags.endpoint = server.url
        for frames, cut in bodies:
            server.reply(json.dumps(frames).encode()[: -3 if cut else None], chunk_size=13)
        session = workspace.new_session(workspace.find_agent(target))
        asyncio.run(converse(session, len(bodies)))
        stored = read_source(session.log.archive.id, workspace).records
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "r.jsonl")).write_bytes(to_recording("t", stored))
            imported = read_source(str(path), workspace).records
    live = transcript(session.log)
    assert len(live) > 1
    assert transcript(Log(stored, translator)) == live
    assert transcript(Log(imported, translator)) == live
    assert transcript(asyncio.run(replayed(imported))) == live


BODY = [said("Größe 日本"), sql("SELECT 1"), said("The last words.")]


def exported(path, data, format="txt"):
    path.write_bytes(data)
    return run("export", path, "--format", format)


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + json.dumps(BODY, indent=2).replace("\n", "\r\n").encode() + b"\r\n\r\n",
        "\n\n".join(json.dumps(frame, ensure_ascii=False) for frame in BODY).encode(),
        json.dumps(BODY, ensure_ascii=False).encode("utf-16"),
    ],
    ids=["from Windows", "JSON Lines", "from PowerShell"],
)
def test_a_saved_body_reads_the_same_however_it_was_saved(tmp_path, saved):
    clean = exported(tmp_path / "réponse.json", json.dumps(BODY).encode()).stdout
    assert "Größe 日本" in clean
    assert exported(tmp_path / "réponse.json", saved).stdout == clean


def test_a_cut_file_gives_what_it_holds(tmp_path):
    done = exported(tmp_path / "cut.json", json.dumps(BODY).encode()[:-20])
    assert (done.returncode, "SELECT 1" in done.stdout) == (4, True)
    assert "cut short" in done.stderr


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"<html>", "not JSON"),
        (b'{"name": "x"}', "CES"),
        (b"HTTP/2 200 \r\nvary: Origin\r\n\r\n[]", "HTTP headers"),
        ("HTTP/1.1 200 OK\r\n\r\n[]".encode("utf-16"), "HTTP headers"),
        (b"\xff\xfe\x00\xdc[\x00", "not text"),
        (b'{"callboard_recording": 99}\n{}\n', "newer"),
        (b'{"callboard_recording": 1}\n{"at": 1, "kind": "odd"}\n', "line 2"),
    ],
)
def test_any_other_file_is_refused_with_its_cause(tmp_path, data, cause):
    done = exported(tmp_path / "other.json", data)
    assert done.returncode == 2
    assert "other.json" in done.stderr
    assert cause in done.stderr


def test_a_recording_survives_windows_and_alone_holds_the_variables(tmp_path):
    run("ask", "demo:support", "Hello", "--var", "pin=hush-hush")
    recording = run("export", "last", "--format", "recording")
    assert "holds everything" in recording.stderr
    assert "hush-hush" in recording.stdout
    saved = b"\xef\xbb\xbf" + recording.stdout.replace("\n", " \r\n\r\n").encode()
    assert exported(tmp_path / "r.jsonl", saved, "recording").stdout == recording.stdout
    assert 'pin="hush-hush"' in run("export", "last", "--format", "txt", "--traces").stdout
    assert "pin=" not in run("export", "last", "--format", "txt").stdout


def test_export_never_replaces_a_file_unasked(tmp_path):
    (source := tmp_path / "body.json").write_text(json.dumps(BODY), encoding="utf-8")
    (target := tmp_path / "out.md").write_text("mine", encoding="utf-8")
    command = ("export", source, "--format", "md", "-o", target)
    assert (run(*command).returncode, target.read_text(encoding="utf-8")) == (2, "mine")
    assert run(*command, "--force").returncode == 0
    assert "The last words." in target.read_text(encoding="utf-8")


def test_export_writes_into_a_pipe_and_leaves_it_a_pipe(tmp_path):
    (source := tmp_path / "body.json").write_text(json.dumps(BODY), encoding="utf-8")
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        assert run("export", source, "--format", "txt", "-o", pipe).returncode == 0
        assert b"The last words." in reader.read()
    assert pipe.is_fifo()
