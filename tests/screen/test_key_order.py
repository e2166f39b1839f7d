"""Keys that arrive in one read, as over a slow link, act in the order that they were pressed."""

from tests.support.command import CALLBOARD
from tests.support.frames import ces, inputs_of, result
from tests.support.server import APP, DATA_AGENT
from tests.support.terminal import Terminal

BACKSPACE, LEFT, F3 = "\x7f", "\x1b[D", "\x1bOR"


def test_a_message_is_sent_as_it_was_corrected(server):
    server.reply(ces("Paid."))
    with Terminal(CALLBOARD, "chat", APP, "--endpoint", server.url) as terminal:
        terminal.wait_for("Type a message")
        terminal.send(f"Pay 500{BACKSPACE * 2}1 now{LEFT * 3}euros \r")
        terminal.wait_for("Paid.")
    assert inputs_of(server.turns[0]) == [{"text": "Pay 51 euros now"}]


def test_a_filter_is_kept_as_it_was_corrected(server):
    server.reply([result("sizes", [{"n": n} for n in (1, 7, 60)], n="INTEGER")])
    with Terminal(CALLBOARD, "chat", DATA_AGENT, "--endpoint", server.url) as terminal:
        terminal.wait_for("Type a message")
        terminal.send("Sizes?\r")
        terminal.wait_for("sizes")
        terminal.send(F3)
        terminal.wait_for("/ filter")
        terminal.send(f"/n > 55{BACKSPACE}\r")
        terminal.wait_for("of 2 (from 3)")
