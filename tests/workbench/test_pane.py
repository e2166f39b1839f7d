import sqlite3
import threading
from contextlib import closing

import pytest
from textual.events import Paste

from models.inputs import Say
from models.values import to_json_bytes
from tests.support.screen import open_screen
from tests.support.sending import send
from tests.support.server import APP
from tests.support.waiting import until
from tests.workbench.agent import (
    STATUS,
    answered,
    asked,
    burst,
    calls,
    command,
    describe,
    editing,
    says,
    write_profile,
)
from tui.core.answering import AUTOMATIC_ROUNDS

TOOL = "[profiles.shop.tools.lookup]\n"
AUTOMATIC = TOOL + 'answers.fine = { ok = true }\nautomatic = "fine"\n'


async def choose(screen, label):
    await screen.press("ctrl+k")
    await screen.click(label)


async def test_with_no_schema_invalid_json_is_pointed_at_and_remote_text_stays_text(home, server):
    server.reply(calls("lookup", note="[/b]\x1b[2J"))
    async with asked(home, server) as screen:
        await screen.sees('note="[/b]\\u001b[2J"')
        await burst(screen, '{"a": 1 "b": 2}', ["ctrl+s"])
        await screen.sees("line 1, column 9")
        assert len(server.turns) == 1
        await burst(screen, ",", ["ctrl+s", "ctrl+s"])
        assert await answered(server) == [{"a": 1, "b": 2}]
        await screen.sees("did not get through")  # the server has no more replies
        await editing(screen)
        assert len(server.turns) == 2
        server.reply(says("Thanks"))
        await screen.press("ctrl+s")
        assert await answered(server, 2) == [{"a": 1, "b": 2}]
        await screen.sees("▏ a: 1")


async def test_a_late_schema_leaves_typed_text_alone(home, server):
    describe(server, "lookup", STATUS, gate := threading.Event())
    server.reply(calls("lookup"))
    async with asked(home, server, target=f"{APP}/deployments/live") as screen:
        await screen.type('{"extra": [1')
        gate.set()
        await screen.sees("The schema is the draft's. Finds [/it]")
        await screen.type("]}")
        await screen.sees("status is required.")
        await screen.press("ctrl+d")
        await screen.sees("status *")
        await screen.press("ctrl+d")
        await screen.sees('{"extra": [1]}')
        await screen.press("ctrl+s")
        assert await answered(server) == [{"extra": [1]}]


async def test_a_wide_form_scrolls_undoes_and_objects_once(home, server):
    fields = {f"field_{n}": {"type": "INTEGER"} for n in range(200)}
    describe(server, "lookup", {"properties": fields, "required": ["field_150"]})
    server.reply(calls("lookup"))
    async with asked(home, server, size=(80, 24)) as screen:
        await screen.sees("field_1 ")
        await burst(screen, "7", ["ctrl+x", "ctrl+z", "ctrl+s"])
        await screen.sees("field_150 is required. ctrl+s again")
        await screen.sees("field_149")
        await screen.press("ctrl+s")
        assert await answered(server) == [{"field_0": 7}]


async def test_pasted_json_fills_an_untouched_form(home, server):
    describe(server, "lookup", STATUS)
    server.reply(calls("lookup"))
    async with asked(home, server) as screen:
        await screen.sees("status *")
        screen.app.post_message(Paste('{\r\n\t"status": "lost"\r\n}'))
        await screen.sees('"status": "lost"')
        await screen.press("escape", "ctrl+s")  # from the prompt
        assert await answered(server) == [{"status": "lost"}]


async def test_an_answer_too_long_to_show_is_sent_whole(home, server):
    numbers = list(range(20_000))
    server.reply(calls("lookup"))
    async with asked(home, server) as screen:
        await screen.type('{"n": ')
        screen.app.post_message(Paste(f"{numbers}}}"))
        await screen.sees("characters are here")
        await burst(screen, "x", ["ctrl+z", "ctrl+z", "ctrl+s"])
        assert await answered(server) == [{"n": numbers}]


async def test_undoing_a_paste_that_overflowed_the_editor(home, server):
    server.reply(calls("lookup"))
    async with asked(home, server, size=(80, 24)) as screen:
        screen.app.post_message(Paste("[" + "1,\n" * 40 + "2]"))
        await screen.sees("2]")
        await screen.press("ctrl+z")
        await screen.sees("The result, as JSON")
        await screen.press("ctrl+shift+z", "ctrl+s")
        assert await answered(server) == [{"output": [1] * 40 + [2]}]


async def test_a_rewind_offers_the_old_answer_for_editing(home, server):
    for reply in (calls("lookup"), says("Thanks"), calls("lookup")):
        server.reply(reply)
    async with asked(home, server) as screen:
        await burst(screen, "41", ["ctrl+s"])
        await screen.sees("Thanks")
        await screen.say("/rewind")
        await screen.sees("Which would you change?")
        await screen.press("enter")
        await screen.sees("This turn runs again")
        await screen.press("down", "enter")
        await editing(screen)
        await burst(screen, ["backspace"], "2", ["ctrl+s"])
        assert await answered(server, 3) == [{"output": 42}]


async def test_an_answer_is_held_until_the_stream_has_brought_every_call(home, server):
    gate = threading.Event()
    first = calls("lookup", template_id="cesm_mcq")[0]
    del first["outputs"][0]["turnCompleted"]
    server.reply(
        iter([b"[" + to_json_bytes(first), gate, b"," + to_json_bytes(calls("other")[0]) + b"]"])
    )
    async with asked(home, server, waits=False) as screen:
        await editing(screen, response_open=True)
        await screen.press("ctrl+s")
        await screen.sees("Ready.")
        gate.set()
        await screen.sees("› 2/2 other")
        await burst(screen, "2", ["ctrl+s"])
        assert await answered(server) == [{"status": "success"}, {"output": 2}]


async def test_typing_survives_the_agent_moving_on_and_the_last_answer_a_restart(home, server):
    for reply in (
        calls("lookup"),
        says("Never mind"),
        calls("lookup"),
        says("Ok"),
        calls("lookup"),
    ):
        server.reply(reply)
    async with asked(home, server) as screen:
        await screen.type("[1, 2")
        send(screen.session, Say("Something else"))
        await screen.sees("Kept for this tool's next call")
        await screen.settled(2)
        await screen.press("escape")
        await screen.say("Again")
        await editing(screen)
        await burst(screen, ["ctrl+y"], "]", ["ctrl+s"])
        assert await answered(server, 3) == [{"output": [1, 2]}]
    async with asked(home, server) as screen:
        await screen.press("ctrl+y", "ctrl+s")
        assert await answered(server, 5) == [{"output": [1, 2]}]


async def test_answers_come_from_a_file_a_name_and_the_profile(home, server):
    (home / "a.json").write_bytes(b'\xef\xbb\xbf{\r\n"from": "disk"}\r\n')
    server.reply(calls("lookup", "lookup"))
    async with asked(home, server, TOOL + 'answers.outage = { error = "down" }') as screen:
        await choose(screen, "Load a file")
        await screen.sees("Load a JSON file")
        await screen.say(str(home / "a.json"))
        await screen.sees('"from": "disk"')
        await choose(screen, "Save this answer under")
        await screen.sees("Save this answer as")
        await screen.say("mine")
        await screen.sees("Saved mine")
        await choose(screen, "outage")
        await screen.sees("Result ^e")
        await screen.press("ctrl+s")
        await choose(screen, "mine     ")
        await screen.sees('"from": "disk"')
        await screen.press("ctrl+s")
        assert await answered(server) == [{"error": "down"}, {"from": "disk"}]


async def test_a_command_runs_only_when_confirmed_and_its_output_waits(home, server):
    mark = home / "ran"
    server.reply(calls("lookup"))
    tools = TOOL + command(f"open({str(mark)!r}, 'x'); print(6 * 7007)")
    async with asked(home, server, tools) as screen:
        await choose(screen, "Run ")
        await screen.sees("Run it")
        assert not mark.exists()
        await screen.click("Run it")
        await screen.sees("42042")
        assert len(server.turns) == 1
        await screen.press("ctrl+s")
        assert await answered(server) == [{"output": 42042}]


async def test_a_failing_automatic_command_hands_the_call_to_the_user(home, server):
    server.reply(calls("lookup", "broken"))
    broken = "[profiles.shop.tools.broken]\nautomatic = true\n" + command("exit('unplugged')")
    async with asked(home, server, AUTOMATIC + broken) as screen:
        await screen.sees("unplugged")
        await burst(screen, "null", ["ctrl+s"])
        assert await answered(server) == [{"ok": True}, {"output": None}]


async def test_automatic_answers_stop_at_the_limit(home, server):
    for _ in range(AUTOMATIC_ROUNDS + 5):
        server.reply(calls("lookup"))
    async with asked(home, server, AUTOMATIC) as screen:
        await screen.sees("Stopped at the limit")
        assert len(server.turns) == AUTOMATIC_ROUNDS + 1


async def test_an_automatic_answer_opens_nothing_and_is_never_resent(home, server):
    for reply in (calls("lookup"), says("Thanks"), calls("lookup")):
        server.reply(reply)
    async with asked(home, server, AUTOMATIC, waits=False) as screen:
        await screen.sees("Thanks")
        assert not screen.view.side.current
        await screen.say("Again")
        await screen.sees("did not get through")
        await until(lambda: not screen.session.busy)
        assert len(server.turns) == 4


async def test_a_command_that_needs_no_confirming_runs_but_its_output_waits(home, server):
    server.reply(calls("lookup"))
    async with asked(
        home, server, TOOL + "confirm = false\n" + command("print(6 * 7007)")
    ) as screen:
        await screen.sees("42042")
        assert len(server.turns) == 1
        await screen.press("ctrl+s")
        assert await answered(server) == [{"output": 42042}]


@pytest.mark.parametrize("setting", ["confirm = false\n", "automatic = true\n"])
@pytest.mark.parametrize(("age", "runs"), [(0, True), (61, False)])
async def test_a_resumed_call_runs_its_command_only_while_fresh(home, server, setting, age, runs):
    mark = home / "ran"
    server.reply(calls("lookup"))
    async with asked(home, server):
        write_profile(home, server, TOOL + setting + command(f"open({str(mark)!r}, 'x'); print(1)"))
    with closing(sqlite3.connect(home / "sessions.db")) as db, db:
        db.execute("UPDATE records SET at = at - ?", (age,))
    async with open_screen(opener=lambda opener: opener.resume("last")) as screen:
        if runs:
            await until(mark.exists)
        else:
            await editing(screen)
            await until(lambda: not screen.app.workers)
            assert (mark.exists(), len(server.turns)) == (False, 1)
