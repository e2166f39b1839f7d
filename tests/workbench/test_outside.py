"""Tool calls through the installed command: with no screen, in a replay, and with an editor."""

import shlex
import sys

from tests.support.command import CALLBOARD, run
from tests.support.screen import open_screen
from tests.support.terminal import Terminal
from tests.workbench.agent import calls, command, responses, says, write_profile
from tui.core.answering import AUTOMATIC_ROUNDS

AUTOMATIC = "[profiles.shop.tools.stock]\nautomatic = true\n"


def test_ask_answers_calls_together_and_names_the_flag_for_one_it_cannot(home, server):
    write_profile(home, server, AUTOMATIC + command("print(3)"))
    server.reply(calls("lookup", "stock"))
    server.reply(calls("refund", amount=12))
    done = run("ask", "shop", "Hello", "--answer", 'lookup={"status": "lost"}')
    assert responses(server.turns[1]) == [{"status": "lost"}, {"output": 3}]
    assert done.returncode == 3
    assert 'refund({"amount":12})' in done.stderr and "--answer refund=JSON" in done.stderr


def test_ask_stops_an_endless_loop(home, server):
    write_profile(home, server)
    for _ in range(AUTOMATIC_ROUNDS + 5):
        server.reply(calls("lookup"))
    done = run("ask", "shop", "Hello", "--answer", "lookup=1")
    assert (done.returncode, len(server.turns)) == (3, AUTOMATIC_ROUNDS + 1)
    assert f"limit of {AUTOMATIC_ROUNDS} rounds" in done.stderr


async def test_a_replay_only_shows_its_calls(home, server):
    write_profile(home, server)
    server.reply(calls("stock"))
    async with open_screen("shop") as screen:
        await screen.say("Hello")
        await screen.settled(1)
    mark = home / "ran"
    write_profile(home, server, AUTOMATIC + command(f"open({str(mark)!r}, 'x')"))
    async with open_screen(opener=lambda opener: opener.replay("last")) as screen:
        await screen.sees("stock(")
        await screen.press("f2")
        await screen.sees("Tools 1")
        await screen.press("1", "ctrl+s")
        assert "Send ^s" not in screen.text
    assert not mark.exists() and len(server.turns) == 1


def test_an_answer_is_written_in_the_users_editor(home, server):
    write_profile(home, server)
    server.reply(calls("lookup"))
    server.reply(says("Thanks"))
    editor = shlex.join([sys.executable, "-c", "import sys; open(sys.argv[1], 'a').write(', 77]')"])
    with Terminal(CALLBOARD, "chat", "shop", env={"EDITOR": editor}) as terminal:
        for wanted, keys in (("draft", "Hello\r"), ("Send ^s", "[1\x07"), ("[1, 77]", "\x13")):
            terminal.wait_for(wanted)
            terminal.send(keys)
        terminal.wait_for("Thanks")
    assert responses(server.turns[1]) == [{"output": [1, 77]}]
