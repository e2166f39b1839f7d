"""Keys and clicks that arrive together, through a real terminal."""

import os
import random
import signal
import threading

import pytest
from textual import events
from textual.widgets import Static

from tests.support.command import CALLBOARD, run
from tests.support.screen import open_screen
from tests.support.terminal import Terminal
from tests.support.waiting import until
from tests.workbench.agent import burst
from tui.core.opening import SessionOpener

ESC, ENTER, TAB = "\x1b[27u", "\r", "\t"  # this form of Esc cannot merge with the next key
F1, F2, F3, F4, F9 = "\x1bOP", "\x1bOQ", "\x1bOR", "\x1bOS", "\x1b[20~"
ARROWS = ["\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D", "\x1b[Z", "\x1b[H", "\x1b[F"]
PAGE_UP, PAGE_DOWN = "\x1b[5~", "\x1b[6~"
CONTROLS = [chr(ord(letter) - 96) for letter in "nofrlskydetp"]
ALTS = [f"\x1b{key}" for key in "nptwa12"]
COMMANDS = ["profile", "theme", "rewind", "export", "tabs", "sessions", "fresh", "conversations"]
COMMANDS += ["sql SELECT * FROM t1", "queries", "compare", "feedback", "share"]
QUESTIONS = {
    "support": ["Where is order 1042?\r", "Show me some plants\r", "1\x13"],
    "analytics": ["\x1b1", "\x1b2", "Show the population of Europe\r"],
}
ROUNDS = int(os.environ.get("BURST_ROUNDS", "30"))


def click(x, y):
    return f"\x1b[<0;{x};{y}M\x1b[<0;{x};{y}m"


def drag(x, y, to_x, to_y):
    return f"\x1b[<0;{x};{y}M\x1b[<32;{to_x};{to_y}M\x1b[<0;{to_x};{to_y}m"


def any_input(chance, agent):
    x, y, to_x, to_y = (chance.randint(1, size) for size in (100, 30, 100, 30))
    spot, wheel = click(x, y), f"\x1b[<{chance.choice((64, 65))};{x};{y}M"
    kinds = [
        [ENTER, ENTER * 2, ENTER + ESC, ESC, TAB, F2 + ENTER, "\x1b[B" + ENTER],
        [F1, F2, F3, F4, F9, PAGE_UP, PAGE_DOWN, *ARROWS],
        CONTROLS + ALTS,
        [spot, spot * 2, wheel, drag(x, y, to_x, to_y)],
        [f"/{command}\r" for command in COMMANDS],
        QUESTIONS[agent],
        list("edtjk 1vbxyaur/"),
    ]
    return chance.choice(chance.choice(kinds))


def command_line(opening, agent):
    target = f"demo:{agent}"
    if opening == "replay":
        questions = "Refund order 1042", "Show me some plants", "Show the population of Europe"
        run("ask", target, *questions)
        return "replay", "last"
    return ("compare", target, target, "--yes") if opening == "compare" else ("chat", target)


@pytest.mark.parametrize("seed", range(int(os.environ.get("BURST_SEEDS", "2"))))
@pytest.mark.parametrize("opening", ["chat", "compare", "replay"])
@pytest.mark.parametrize("agent", QUESTIONS)
def test_no_burst_of_keys_and_clicks_crashes_the_app(agent, opening, seed):
    chance = random.Random(f"{agent}{opening}{seed}")
    settings = {"BROWSER": "true", "PATH": "/nowhere"}  # a click must start no other program
    flags = ["--present"] if seed % 2 and opening != "compare" else []
    command = CALLBOARD, *flags, *command_line(opening, agent)
    with Terminal(*command, size=(100, 30), env=settings) as terminal:
        terminal.wait_for("pause" if opening == "replay" else "Type a message")
        for _ in range(ROUNDS):
            if chance.random() < 0.1:
                terminal.resize(chance.randint(20, 160), chance.randint(6, 50))
            terminal.send("".join(any_input(chance, agent) for _ in range(chance.randint(1, 5))))
            for _ in range(chance.randint(1, 6)):  # the next burst meets a screen that is changing
                terminal.pump(0.05)
            if terminal.child.poll() is not None:
                break
        terminal.child.terminate()
        ending, printed = terminal.wait_for_exit(), terminal.output.decode(errors="replace")
    assert ending in (0, 143, -signal.SIGTERM), printed[-3000:]  # a key may have quit it first
    assert "fault of its own" not in printed, printed[-3000:]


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


def mouse(kind, x, y):
    return kind(None, x, y, 0, 0, 1, False, False, False)


async def test_a_page_key_waits_for_a_list_to_be_laid_out():
    async with open_screen() as screen:
        await screen.say("/theme")
        await screen.waits_for_a_dialog()
        options = screen.app.focused
        options.styles.height = 0
        options.set_options(["one", "two"]).highlighted = 0
        await until(lambda: not options.size)
        options.notify_style_update()
        await screen.press("pagedown", "escape")
        await screen.waits_for_a_dialog(False)


async def test_a_click_on_a_row_that_a_search_has_just_removed_does_nothing():
    async with open_screen() as screen:
        await screen.press("ctrl+p")
        place = await screen.aim_at("/export")
        options, click = screen.app.get_widget_at(*place)[0], mouse(events.Click, *place)
        click.style = screen.app.screen.get_style_at(*place)
        await screen.type("no such words")
        await screen.sees("No command matches.")
        options.post_message(click)
        await screen.press("escape")
        await screen.waits_for_a_dialog(False)


async def test_a_click_on_a_widget_that_has_just_been_removed_does_nothing():
    async with open_screen() as screen:
        await screen.app.main.mount(passing := Static("Passing"))
        place = await screen.aim_at("Passing")
        with screen.app.batch_update():  # which keeps it drawn
            await passing.remove()
            await screen.app.on_event(mouse(events.MouseDown, *place))
        await screen.type("alive")
        await screen.sees("> alive")


async def test_quitting_while_a_session_opens_is_no_fault(monkeypatch):
    began, may_open, open_agent = threading.Event(), threading.Event(), SessionOpener.open_agent

    def open_slowly(*arguments):
        began.set()
        may_open.wait(10)
        return open_agent(*arguments)

    async with open_screen() as screen:
        monkeypatch.setattr(SessionOpener, "open_agent", open_slowly)
        await screen.say("/new")
        await until(began.is_set)
        workers = list(screen.app.workers)
        monkeypatch.setattr(screen.app, "exit", lambda return_code: may_open.set())
        await screen.app.action_quit()
        await until(lambda: all(worker.is_finished for worker in workers))
        assert not screen.app.main.tabs.views
