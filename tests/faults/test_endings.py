"""Signals, a closed terminal, a closed pipe and a full disk, in real processes."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.faults.running import stored_kinds
from tests.support.command import CALLBOARD
from tests.support.frames import calls, ces, paused
from tests.support.processes import has_child, is_alive
from tests.support.server import APP
from tests.support.terminal import Terminal
from tests.support.waiting import until
from tests.voice.switchboard import Switchboard, output
from tui.services.transport.credentials import _in_time

ENDINGS = {
    "ctrl+c": (lambda terminal: terminal.send("\x03"), 130),
    "SIGTERM": (lambda terminal: terminal.child.terminate(), 143),
    "hang up": (Terminal.hang_up, 129),
}


async def end(terminal, ending):
    children = terminal.process.children(recursive=True)
    act, code = ENDINGS[ending]
    act(terminal)
    assert await asyncio.to_thread(terminal.wait_for_exit) == code
    await until(lambda: not any(map(is_alive, children)))
    assert b'File "' not in terminal.output
    assert ending == "hang up" or terminal.mode == terminal.first_mode


@pytest.mark.parametrize(
    ("front", "ending"), [("ask", "ctrl+c"), ("check", "SIGTERM"), ("chat", "hang up")]
)
async def test_an_ending_stops_a_tools_command(server, configure, tmp_path, front, ending):
    began = tmp_path / "began"
    slow = json.dumps(["sh", "-c", 'touch "$0"; sleep 60', str(began)])
    tool = f"[profiles.agent.tools.stock]\ncommand = {slow}\nautomatic = true\nconfirm = false"
    configure(APP, tool)
    scenario = tmp_path / "scenario.toml"
    scenario.write_text('[[turn]]\nsay = "Hi"\nexpect.contains = "left"', encoding="utf-8")
    server.reply(ces(calls("stock")))
    argument = {"ask": "Hi", "check": scenario, "chat": "--event=welcome"}[front]
    with Terminal(CALLBOARD, front, "agent", argument) as terminal:
        await until(lambda: began.exists() and "done" in stored_kinds())
        await end(terminal, ending)
    assert len(server.turns) == 1
    assert sorted(stored_kinds()) == ["command", "done", "received", "sent", "start"]


async def test_the_screen_leaves_a_closed_terminal_even_if_no_signal_comes(server, configure):
    configure(APP)
    script = f'trap "" HUP; "{CALLBOARD}" chat agent <&1 & wait $!'
    with Terminal("sh", "-c", script) as terminal:
        terminal.wait_for("Type a message")
        (screen,) = terminal.process.children()
        terminal.hang_up()
        await until(lambda: not is_alive(screen))


async def test_an_ending_does_not_wait_for_a_chart(server, configure):
    configure(APP)
    endless = {"data": {"sequence": {"start": 0, "stop": 1e7}}, "mark": "point"}
    server.reply(ces(f"Here.\n\n```vega-lite\n{json.dumps(endless)}\n```\n\nAfter it."))
    with Terminal(CALLBOARD, "ask", "agent", "Hi") as terminal:
        await until(lambda: has_child(terminal.process, "charts"))
        await end(terminal, "SIGTERM")
    assert "Callboard is closing" in terminal.text
    assert (terminal.text.count("Here."), terminal.text.count("After it.")) == (1, 1)


async def test_an_ending_hangs_up_a_call_and_prints_what_was_said():
    async with Switchboard() as board:
        with Terminal(CALLBOARD, "ask", APP, "Hi", "--voice", "--endpoint", board.url) as terminal:
            line = await board.line()
            await line.send(output(text="So far"))
            await until(lambda: "received" in stored_kinds())
            await end(terminal, "SIGTERM")
    assert "So far" in terminal.text
    assert (line.socket.close_code, stored_kinds()[-2:]) == (1000, ["stop", "note"])


async def test_a_stop_is_not_lost_when_it_meets_the_end_of_signing_in():
    token = asyncio.get_running_loop().create_future()
    signing_in = asyncio.create_task(_in_time(token))
    await asyncio.sleep(0)
    token.set_result("token")
    signing_in.cancel()
    await asyncio.wait([signing_in])
    assert signing_in.cancelled()


def test_a_closed_pipe_stops_the_turn_in_the_store(server, configure, gate):
    configure(APP)
    server.reply(paused(ces("So far"), gate))
    command = [CALLBOARD, "ask", "agent", "Hi", "--format", "jsonl"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.close()
        assert child.stderr.read() == b""
    assert stored_kinds() == ["start", "sent", "received", "stop"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_behind_stdout_is_named(server, configure):
    configure(APP)
    server.reply(ces("Words"))
    with Path("/dev/full").open("wb") as full:
        command = [CALLBOARD, "ask", "agent", "Hi"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, timeout=60)
    assert done.returncode
    assert done.stderr.startswith(b"Callboard stopped: No space left")


def test_ctrl_c_during_the_first_imports_is_quiet():
    code = """
import runpy, signal, sys
signal.signal(2, signal.default_int_handler)  # as at a terminal
sys.addaudithook(lambda e, a: (e, a[:1]) == ("import", ("click",)) and signal.raise_signal(2))
runpy.run_path(sys.argv[1], run_name="__main__")
"""
    ended = subprocess.run([sys.executable, "-P", "-c", code, CALLBOARD], capture_output=True)
    assert (ended.returncode, ended.stderr) == (130, b"")
