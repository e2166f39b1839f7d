"""The installed command in a real pty."""

import signal
import sys

import psutil
import pytest

from tests.support.command import CALLBOARD, run
from tests.support.frames import calls, ces, inputs_of
from tests.support.processes import is_alive
from tests.support.server import APP
from tests.support.terminal import Terminal

LEAVE_SCREEN, SHOW_CURSOR = b"\x1b[?1049l", b"\x1b[?25h"


def test_a_question_a_tool_answer_by_keys_and_the_reply(server):
    server.reply(ces("Let me look.", calls("stock")))
    server.reply(ces("Three are left."))
    with Terminal(CALLBOARD, "chat", APP, "--endpoint", server.url, size=(80, 24)) as terminal:
        terminal.wait_for("Type a message")
        terminal.send("Any kettles?\r")
        terminal.wait_for("ctrl+s send")
        terminal.send('{"left": 3}\x13')
        terminal.wait_for("Three are left.")
        assert b"\x07" in terminal.output
    assert inputs_of(server.turns[0]) == [{"text": "Any kettles?"}]
    (answer,) = inputs_of(server.turns[1])[0]["toolResponses"]["toolResponses"]
    assert answer["response"] == {"left": 3}


def test_a_message_is_kept_when_enter_and_quit_come_together(server):
    server.reply(ces("Hello."))
    with Terminal(CALLBOARD, "chat", APP, "--endpoint", server.url) as terminal:
        terminal.wait_for("Type a message")
        terminal.send("parting words")
        terminal.wait_for("parting words")
        terminal.send("\r\x03")
        assert terminal.wait_for_exit() == 0
    assert "parting words" in run("sessions").stdout


@pytest.mark.parametrize("ending", ["ctrl+c", "SIGTERM", "hang up"])
def test_any_ending_keeps_the_draft_and_leaves_nothing_behind(ending):
    with Terminal(CALLBOARD, "demo", "analytics", size=(120, 70)) as terminal:
        terminal.wait_for("scripted")
        terminal.send("\x1b1")
        terminal.wait_for("Chart of")
        terminal.send("half a thought")
        terminal.wait_for("half a thought")
        children = terminal.process.children(recursive=True)
        assert children
        if ending == "ctrl+c":
            terminal.send("\x03")
        elif ending == "SIGTERM":
            terminal.child.send_signal(signal.SIGTERM)
        else:
            terminal.hang_up()
        terminal.wait_for_exit()
        _, alive = psutil.wait_procs(children, timeout=10)
        assert not any(map(is_alive, alive))
        if ending != "hang up":
            assert terminal.mode == terminal.first_mode
            assert LEAVE_SCREEN in terminal.output[-400:]
            assert SHOW_CURSOR in terminal.output[-400:]
            assert b"Traceback" not in terminal.output
    with Terminal(CALLBOARD, "resume") as terminal:
        terminal.wait_for("> half a thought")


def test_no_arguments_open_the_demo_and_no_color_is_obeyed():
    with Terminal(CALLBOARD, env={"NO_COLOR": "1"}) as terminal:
        terminal.wait_for("scripted demo")
        terminal.wait_for("Where is order")
        assert terminal.colours() == set()


def test_the_editor_writes_the_message(tmp_path):
    editor = tmp_path / "editor.py"
    editor.write_text(
        "import sys\nwith open(sys.argv[1], 'a') as file: file.write(' and edited\\n')", "utf-8"
    )
    with Terminal(CALLBOARD, env={"EDITOR": f"{sys.executable} {editor}"}) as terminal:
        terminal.wait_for("scripted demo")
        terminal.send("typed")
        terminal.wait_for("> typed")
        terminal.send("\x07")
        terminal.wait_for("> typed and edited")


def test_a_crash_report_shows_no_values():
    broken = (
        "import os, tui.core.session, tui.cli.main\n"
        "def send(self, *inputs):\n"
        "    token = os.environ['CALLBOARD_ACCESS_TOKEN']\n"
        "    raise ValueError(token)\n"
        "tui.core.session.Session.send = send\n"
        "tui.cli.main.main()"
    )
    with Terminal(sys.executable, "-c", broken, env={"CALLBOARD_ACCESS_TOKEN": "s3cr3t"}) as shown:
        shown.wait_for("scripted demo")
        shown.send("hello\r")
        assert shown.wait_for_exit() == 1
        assert b"ValueError" in shown.output
        assert b"s3cr3t" not in shown.output


def test_the_screen_refuses_a_pipe():
    done = run("demo")
    assert done.returncode == 2
    assert "callboard ask" in done.stderr


@pytest.mark.parametrize("key", ["\x03", "\x1c"])
def test_a_key_that_ends_the_editor_keeps_what_it_saved(tmp_path, key):
    editor = tmp_path / "editor.py"
    editor.write_text(
        "import pathlib, resource, sys, time\n"
        "resource.setrlimit(resource.RLIMIT_CORE, (0, 0))\n"
        "pathlib.Path(sys.argv[1]).write_bytes(b'caf\\xe9 saved')\n"
        "print('waiting', flush=True)\n"
        "time.sleep(60)",
        "utf-8",
    )
    with Terminal(CALLBOARD, env={"EDITOR": f"{sys.executable} {editor}"}) as terminal:
        terminal.wait_for("scripted demo")
        terminal.send("\x07")
        terminal.wait_for("waiting")
        terminal.send(key)
        terminal.wait_for("> caf\ufffd saved")
        terminal.send(" and more")
        terminal.wait_for("saved and more")


def test_what_is_typed_before_the_screen_is_up_arrives(server):
    server.reply(ces("Heard you."))
    with Terminal(CALLBOARD, "chat", APP, "--endpoint", server.url) as terminal:
        terminal.send("early bird\rand more")
        terminal.wait_for("Heard you.")
        terminal.wait_for("> and more")
    assert inputs_of(server.turns[0]) == [{"text": "early bird"}]
