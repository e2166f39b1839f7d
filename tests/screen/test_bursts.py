"""Keys and clicks that arrive together, through a real terminal."""

import os
import random

import pytest

from tests.support.command import CALLBOARD, run
from tests.support.screen import open_screen
from tests.support.terminal import Terminal
from tests.workbench.agent import burst

ESC, ENTER, TAB = "\x1b[27u", "\r", "\t"  # this form of Esc cannot merge with the next key
F1, F2, F3, F4, F9 = "\x1bOP", "\x1bOQ", "\x1bOR", "\x1bOS", "\x1b[20~"
ARROWS = ["\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D", "\x1b[Z", "\x1b[5~", "\x1b[H", "\x1b[F"]
CONTROLS = [chr(ord(letter) - 96) for letter in "nofrlskydet"]
ALTS = [f"\x1b{key}" for key in "nptwa12"]
COMMANDS = ["profile", "theme", "rewind", "export", "tabs", "sessions", "fresh", "conversations"]
COMMANDS += ["sql SELECT * FROM t1", "queries", "compare", "feedback"]
QUESTIONS = {
    "support": ["Where is order 1042?\r", "Show me some plants\r", "1\x13"],
    "analytics": ["\x1b1", "\x1b2", "Show the population of Europe\r"],
}
ROUNDS = int(os.environ.get("BURST_ROUNDS", "30"))


def click(x, y):
    return f"\x1b[<0;{x};{y}M\x1b[<0;{x};{y}m"


def any_input(chance, agent):
    spot = click(chance.randint(1, 100), chance.randint(1, 30))
    kinds = [
        [ENTER, ENTER * 2, ENTER + ESC, ESC, TAB, F2 + ENTER, "\x1b[B" + ENTER],
        [F1, F2, F3, F4, F9, *ARROWS],
        CONTROLS + ALTS,
        [spot, spot * 2],
        [f"/{command}\r" for command in COMMANDS],
        QUESTIONS[agent],
        list("edtjk 1vbxyaur/"),
    ]
    return chance.choice(chance.choice(kinds))


@pytest.mark.parametrize("seed", range(int(os.environ.get("BURST_SEEDS", "2"))))
@pytest.mark.parametrize("agent", QUESTIONS)
def test_no_burst_of_keys_and_clicks_crashes_the_app(agent, seed):
    chance = random.Random(f"{agent}{seed}")
    settings = {"BROWSER": "true", "PATH": "/nowhere"}  # a click must start no other program
    flags = ["--present"] * (seed % 2)
    with Terminal(CALLBOARD, "demo", agent, *flags, size=(100, 30), env=settings) as terminal:
        terminal.wait_for("Type a message")
        for _ in range(ROUNDS):
            terminal.send("".join(any_input(chance, agent) for _ in range(chance.randint(1, 5))))
            for _ in range(chance.randint(1, 6)):  # the next burst meets a screen that is changing
                terminal.pump(0.05)
            if terminal.child.poll() is not None:
                break
        assert terminal.child.poll() is None, terminal.output[-3000:].decode(errors="replace")
        terminal.child.terminate()
        assert terminal.wait_for_exit() == 143, terminal.output[-3000:].decode(errors="replace")


@pytest.mark.parametrize("keys", [["enter", "enter"], ["enter", "escape"]])
@pytest.mark.parametrize("command", ["/profile", "/theme", "/tabs", "/sessions"])
async def test_a_picker_takes_one_choice(command, keys):
    run("ask", "demo:support", "Hello")
    async with open_screen() as screen:
        await screen.say(command)
        await screen.waits_for_a_dialog()
        await burst(screen, keys)
        await screen.waits_for_a_dialog(False)
        await screen.type("alive")
        await screen.sees("> alive")


async def test_renaming_and_resuming_together_do_one_of_them():
    run("ask", "demo:support", "Hello")
    async with open_screen() as screen:
        await screen.press("ctrl+o")
        await screen.sees("1 turn")
        await burst(screen, ["f2", "enter"])
        await screen.press("escape", "escape")
        await screen.waits_for_a_dialog(False)
        await screen.type("alive")
        await screen.sees("> alive")
