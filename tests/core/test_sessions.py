"""What a session keeps, and never does twice, across quits, kills and second windows."""

import json
import os
import signal

import pytest

from models.inputs import Say
from tests.support.command import CALLBOARD, run
from tests.support.frames import ces, inputs_of, paused
from tests.support.screen import open_screen
from tests.support.server import APP
from tests.support.terminal import Terminal
from tests.support.waiting import until
from tests.voice.switchboard import open_session
from tests.workbench import agent
from tests.workbench.agent import answered, asked, calls, command, says, write_profile
from tui.services.ces.service import CesService
from tui.storage.store import Store


def resumed(**options):
    return open_screen(opener=lambda opener: opener.resume("last"), **options)


@pytest.fixture
def slow_command(home, server, tmp_path):
    """A profile whose automatic command notes its start, and then waits for the file `go`."""
    runs, go = tmp_path / "runs", tmp_path / "go"
    code = (
        f"import os, time; print('run', file=open({str(runs)!r}, 'a'), flush=True)\n"
        f"while not os.path.exists({str(go)!r}): time.sleep(0.02)\n"
        "print(1)"
    )
    write_profile(home, server, f"[profiles.shop.tools.refund]\n{command(code)}automatic = true\n")
    server.reply(calls("refund"))
    yield runs, go
    go.touch()


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
async def test_a_command_that_may_have_run_is_not_run_again(server, slow_command, ending):
    runs, _ = slow_command
    with Terminal(CALLBOARD, "chat", "shop") as terminal:
        terminal.wait_for("Type a message")
        terminal.send("Refund it\r")
        await until(runs.exists)
        terminal.child.send_signal(ending)
        terminal.wait_for_exit()
    async with resumed() as screen:
        await screen.sees("may have run")
        assert [pending.state for pending in screen.session.tools.pending] == ["open"]
    assert (runs.read_text("utf-8"), len(server.turns)) == ("run\n", 1)


async def test_a_second_window_goes_on_in_a_copy_and_runs_nothing(server, slow_command):
    runs, go = slow_command
    server.reply(says("Refunded."))
    server.reply(says("In the copy."))
    with Terminal(CALLBOARD, "chat", "shop") as first:
        first.wait_for("Type a message")
        first.send("Refund it\r")
        await until(runs.exists)
        async with resumed() as second:
            await second.sees("open elsewhere")
            go.touch()
            first.wait_for("Refunded.")
            await second.say("And now?")
            await second.sees("In the copy.")
    original, answer, copy = server.turns
    assert runs.read_text("utf-8") == "run\n"
    assert original.path == answer.path != copy.path


async def test_queued_messages_and_staged_inputs_come_back_unsent_after_a_kill(
    home, server, gate, tmp_path
):
    write_profile(home, server)
    server.reply(paused(ces("Thinking"), gate))
    server.reply(ces("All here."))
    (tmp_path / "note.txt").write_bytes(b"hi")
    with Terminal(CALLBOARD, "chat", "shop") as terminal:
        terminal.wait_for("Type a message")
        terminal.send("one\r")
        terminal.wait_for("Thinking")
        terminal.send("two\r/event ring\rthree\r/var tier=gold\r/file note.txt\rfour")
        store = Store(home / "sessions.db")
        await until(lambda: store.find("last").draft == "four")
        await until(lambda: len(store.open(store.find("last").id).outbox().staged) == 2)
        store.database.close()
    async with resumed() as screen:
        await screen.sees("3 inputs for the next message")
        assert (screen.app.main.prompt.text, len(server.turns)) == ("two\nthree\nfour", 1)
        await screen.press("enter")
        await screen.sees("All here.")
    assert inputs_of(server.turns[1]) == [
        {"event": {"event": "ring"}},
        {"variables": {"tier": "gold"}},
        {"blob": {"mimeType": "text/plain", "data": "aGk="}},
        {"text": "two\nthree\nfour"},
    ]


async def test_messages_keep_their_order_when_a_call_is_left_unanswered(home, server, gate):
    server.reply(paused(ces("Looking"), gate, calls("stock")))
    server.reply(says("After two."))
    server.reply(says("After three."))
    async with asked(home, server, waits=False) as screen:
        await screen.say("two")
        await screen.sees("1 queued")
        gate.set()
        await agent.editing(screen)
        await screen.press("escape")
        await screen.say("three")
        await screen.sees("The agent waits for 1 tool answer.")
        await screen.press("down", "down", "enter")
        await screen.sees("After three.")
    assert [inputs_of(turn) for turn in server.turns[1:]] == [
        [{"text": "two"}],
        [{"text": "three"}],
    ]


def test_a_session_is_not_resumed_without_the_profile_that_limits_it(home, server):
    write_profile(home, server, 'project = "p"\nmax_billed_bytes = 5', target="bq:p.d.t")
    run("ask", "shop", "Hi")
    (home / "config.toml").unlink()
    with Terminal(CALLBOARD, "resume") as terminal:
        assert terminal.wait_for_exit() == 2
        assert b"the profile shop" in terminal.output
    assert run("export", "last", "--format", "txt").returncode == 0


@pytest.mark.parametrize("in_a_call", [False, True])
async def test_an_unexpected_exception_fails_one_turn_and_the_next_works(
    server, monkeypatch, in_a_call
):
    def broken(*_):
        raise KeyError("s3cret")

    server.reply(ces("Fine."))
    session = open_session(server.url)
    with monkeypatch.context() as patched:
        patched.setattr(CesService, "config", broken)
        if in_a_call:
            session.start_call()
        session.send(Say("one"))
        await session.until(lambda: not (session.working or session.voice_call))
    failed = session.conversation.turn
    session.send(Say("two"))
    await session.idle()
    await session.aclose()
    assert failed.state == "failed" and "KeyError" in str(failed.entries)
    assert "s3cret" not in str(failed.entries)
    assert session.conversation.turn.state == "done"


async def test_prepared_lines_and_variables_outlast_the_rehearsal(server):
    for text in ("Rehearsed.", "Live."):
        server.reply(ces(text))
    run("ask", APP, "Hello", "--endpoint", server.url)

    def on_stage(opener):
        given = {"lines": ["Hello"], "variables": {"tier": "gold"}}
        return opener.open_agent(opener.workspace.find_agent(APP).adjusted(**given))

    async with open_screen(opener=on_stage, endpoint=server.url, present=True) as screen:
        await screen.press("ctrl+t")
        await screen.sees("Rehearsed.")
        await screen.press("ctrl+n")
        await screen.loses("Rehearsed.")
        await screen.press("ctrl+l")
        await screen.sees("> Hello")
        await screen.press("enter")
        await screen.sees("Live.")
    assert inputs_of(server.turns[1]) == [{"variables": {"tier": "gold"}}, {"text": "Hello"}]


@pytest.mark.parametrize("at_once", [False, True])
async def test_sending_one_answer_from_the_prompt_moves_the_keys_to_the_next(home, server, at_once):
    agent.describe(server, "lookup", agent.STATUS)
    server.reply(calls("lookup", "lookup"))
    async with asked(home, server) as screen:
        await screen.sees("status")
        await screen.press(*"one", "tab")
        await until(lambda: screen.app.main.prompt.has_focus)
        if at_once:
            await agent.burst(screen, ["ctrl+s"], "two", ["ctrl+s"])
        else:
            await screen.press("ctrl+s", *"two", "ctrl+s")
        assert await answered(server) == [{"status": "one"}, {"status": "two"}]


async def test_an_answer_is_offered_only_to_its_agent_and_goes_with_its_session(home, server):
    async def offered(target):
        server.reply(calls("lookup"))
        async with asked(home, server, target=target) as screen:
            await screen.press("ctrl+y")
            await until(lambda: "4242" in screen.text or "no answer yet" in screen.text)
            found, id = "4242" in screen.text, screen.session.id
        assert run("sessions", "--delete", id).returncode == 0
        return found

    server.reply(calls("lookup"))
    server.reply(says("Thanks."))
    async with asked(home, server) as screen:
        await agent.burst(screen, "4242", ["ctrl+s"])
        await screen.sees("Thanks.")
    assert await offered(f"{APP}/deployments/live")
    assert not await offered("projects/other/locations/us/apps/help")
    assert run("sessions", "--delete", "last").returncode == 0
    assert not await offered(APP)


async def test_an_unsent_answer_is_back_in_the_editor_after_a_resume(home, server):
    server.reply(calls("lookup"))
    async with asked(home, server) as screen:
        await screen.type('{"half": ')
    async with resumed() as screen:
        await screen.sees('{"half":')


async def test_a_character_that_was_typed_and_erased_leaves_no_session(home):
    async with open_screen() as screen:
        store = screen.app.main.workspace.store
        await screen.type("x")
        await until(store.search)
        await screen.press("backspace")
    assert json.loads(run("sessions", "--format", "json").stdout) == []


def test_a_command_gets_the_users_environment(home, server):
    code = "import json, os; print(json.dumps(dict(os.environ)))"
    write_profile(home, server, f"[profiles.shop.tools.env]\n{command(code)}automatic = true\n")
    server.reply(calls("env"))
    server.reply(says("Seen."))
    own = {k: v for k, v in os.environ.items() if k != "PYDANTIC_DISABLE_PLUGINS"}
    assert run("ask", "shop", "Hi", env=own | {"TEXTUAL_FPS": "12"}).returncode == 0
    (seen,) = agent.responses(server.turns[1])
    assert (seen["TEXTUAL_FPS"], seen.get("PYDANTIC_DISABLE_PLUGINS")) == ("12", None)


async def test_a_theme_file_that_is_not_text_gives_the_default_theme(home):
    (home / "theme").write_bytes(b"\xff\xfe\x00")
    async with open_screen() as screen:
        assert screen.app.theme == "callboard-dark"
