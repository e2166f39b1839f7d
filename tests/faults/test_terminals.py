"""Where terminals, clipboards and locales differ."""

import os
import re
from pathlib import Path

import pytest

import tui
from tests.support.command import CALLBOARD, run
from tests.support.frames import ces, inputs_of, result
from tests.support.screen import open_screen
from tests.support.server import APP, DATA_AGENT
from tests.support.terminal import Terminal


@pytest.mark.parametrize(("status", "words"), [(0, "Copied the"), (1, "Sent the")])
async def test_a_copy_takes_both_routes_and_claims_only_what_it_saw(
    tmp_path, monkeypatch, status, words
):
    program = tmp_path / "wl-copy"
    program.write_text(f'#!/bin/sh\n/bin/cat > "$0.got"\nexit {status}', encoding="utf-8")
    program.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("WAYLAND_DISPLAY", "none")
    async with open_screen() as screen:
        screen.app.copy_to_clipboard("語 \ud800")
        await screen.sees(words)
        assert screen.app.clipboard == program.with_suffix(".got").read_text("utf-8") == "語 ?"


def test_composed_text_arrives_whole_and_is_exported_under_an_ascii_locale(server, configure):
    configure(APP)
    server.reply(ces("Grüße"))
    with Terminal(CALLBOARD, "chat", "agent") as terminal:
        terminal.wait_for("Type a message")
        terminal.send("日本\x1b[32;;35486:35441u\r")  # the second pair as Kitty's protocol has it
        terminal.wait_for("Grüße")
    assert inputs_of(server.turns[0]) == [{"text": "日本語話"}]
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    exported = run("export", "last", "--format", "md", env=os.environ | locale).stdout
    assert "日本語話" in exported
    assert "Grüße" in exported


def test_the_interface_has_no_emoji():
    emoji = re.compile("[\U0001f300-\U0001faff\ufe0f]")
    sources = Path(tui.__file__).parent.rglob("*.py")
    assert [source for source in sources if emoji.search(source.read_text("utf-8"))] == []


def test_csv_is_exact_in_a_pipe_and_harmless_in_a_terminal(server, configure):
    configure(DATA_AGENT)
    for _ in range(2):
        server.reply([result("notes", [{"note": "kept\x1b[2Kend"}], note="STRING")])
    arguments = "ask", "agent", "Notes?", "--format", "csv"
    assert "kept\x1b[2Kend" in run(*arguments).stdout
    with Terminal(CALLBOARD, *arguments) as terminal:
        terminal.wait_for("end")
        assert "kept" in terminal.text
