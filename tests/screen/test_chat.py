from contextlib import closing

import pytest
from textual import events

from tests.support.frames import buttons, calls, ces, inputs_of, paused, result, said, sql
from tests.support.screen import open_screen
from tests.support.server import DATA_AGENT
from tests.support.waiting import until
from tui.core.flags import Flags
from tui.core.workspace import Workspace
from tui.ui.app import Callboard


async def test_the_prompt_works_during_a_turn_and_queues(server, connect, gate):
    server.reply(paused(ces("Half **an"), gate, ces(" answer**.")))
    server.reply(ces("The second."))
    async with connect() as screen:
        await screen.say("one")
        await screen.sees("Half")
        await screen.say("two")
        await screen.sees("1 queued")
        assert len(server.turns) == 1
        gate.set()
        await screen.sees("The second.")
        assert "Half an answer." in screen.text


async def test_esc_stops_listening_and_gives_queued_text_back(server, connect, gate):
    server.reply(paused(ces("Partly"), gate))
    async with connect() as screen:
        await screen.say("one")
        await screen.sees("Partly")
        await screen.say("two")
        await screen.sees("1 queued")
        await screen.press("escape")
        await screen.sees("it may still run")
        await screen.sees("> two")
        assert "Partly" in screen.text
        assert len(server.turns) == 1


async def test_a_failed_turn_goes_again_only_on_its_key(server, connect):
    server.reply({"error": {"code": 429, "message": "Too many tokens."}}, status=429)
    server.reply(ces("Now it works."))
    async with connect() as screen:
        await screen.say("hello")
        await screen.sees("Too many tokens.")
        await screen.sees("Over quota: try again in")
        assert len(server.turns) == 1
        await screen.press("ctrl+r")
        await screen.sees("Now it works.")
        assert inputs_of(server.turns[1]) == [{"text": "hello"}]


async def test_several_lines_by_key_backslash_and_paste(server, connect):
    server.reply(ces("Got it."))
    async with connect() as screen:
        await screen.type("a")
        await screen.press("ctrl+j")
        await screen.say("b\\")
        screen.app.post_message(events.Paste("c\nd\n"))
        await screen.sees("> a")  # the prompt has grown, and its first line still shows
        await screen.say("e")
        await screen.sees("Got it.")
        assert [inputs_of(turn) for turn in server.turns] == [[{"text": "a\nb\nc\nd\ne"}]]


async def test_history_outlives_the_session_and_keeps_the_draft(server, connect):
    server.reply(ces("Yes."))
    async with connect() as screen:
        await screen.say("an old question")
        await screen.settled(1)
    async with connect() as screen:
        await until(lambda: screen.app.main.prompt.earlier)
        await screen.type("a draft")
        await screen.press("up")
        await screen.sees("> an old question")
        await screen.press("down")
        await screen.sees("> a draft")


async def test_choices_by_key_number_and_mouse_but_a_typed_number_is_text(server, connect):
    for _ in range(5):
        server.reply(ces(buttons("Red", "Green", "Blue")))
    async with connect(size=(80, 40)) as screen:
        await screen.say("colours")
        await screen.settled(1)
        await screen.press("alt+2")
        await screen.settled(2)
        await screen.press("1", "tab")
        await screen.settled(3)
        await screen.click("3 Blue")
        await screen.settled(4)
        await screen.say("2")
        await screen.settled(5)
    assert [inputs_of(t)[0]["text"] for t in server.turns[1:]] == ["Green", "Red", "Blue", "2"]


async def test_thoughts_fold_into_a_progress_line(server, connect, gate):
    thoughts = [said("Planning", "in private", kind="THOUGHT"), said("Running", kind="PROGRESS")]
    server.reply(paused(thoughts, gate, [said("Done.")]))
    async with connect(DATA_AGENT) as screen:
        await screen.say("why")
        await screen.sees("▸ Running")
        await screen.sees("working 0:0")
        gate.set()
        await screen.sees("▸ 2 steps")
        assert "in private" not in screen.text
        await screen.click("2 steps")
        await screen.sees("in private")


async def test_a_group_stands_together_and_a_long_result_opens_the_grid(server, connect):
    rows = result("many", [{"n": 1000 + n} for n in range(40)], n="INTEGER")
    server.reply(
        [said("Alpha", groupId=0), said("Other", groupId=1), sql("Omega", groupId=0), rows]
    )
    async with connect(DATA_AGENT, size=(140, 44)) as screen:
        await screen.say("go")
        await screen.sees("10 of 40 rows")
        await screen.sees("1020")
        chat = "\n".join(line[:70] for line in screen.text.split("\n"))
        rows = [chat.index(word) for word in ("Alpha", "Omega", "Other")]
        assert rows == sorted(rows)
        assert screen.app.main.prompt.has_focus


async def test_remote_text_is_never_markup_or_a_control_sequence(server, connect):
    hostile = {"payload": {"[/x]": "[@click=app.quit]z[/] \x1b[2J"}}
    server.reply(ces("[bold]a[/ \x1b", "]0;title\x07 <script>", hostile, {"text": 5}, "Still here"))
    async with connect() as screen:
        await screen.say("[/oops]")
        await screen.sees("Still here")
        for literal in ("[/oops]", "[bold]a[/ ␛]0;title␇ <script>", "[@click=app.quit]z[/]"):
            assert literal in screen.text
        assert "\x1b" not in screen.text


async def test_a_call_leaves_the_focus_with_a_draft_and_a_message_asks(server, connect, gate):
    server.reply(paused(ces("Hold on"), gate, ces(calls("stock"))))
    server.reply(ces("No stock then."))
    server.reply(ces("Something else."))
    async with connect() as screen:
        await screen.say("hi")
        await screen.type("never mind")
        gate.set()
        await screen.sees("Tools 1")
        await screen.settled(1)
        assert screen.app.main.prompt.has_focus
        await screen.press("enter")
        await screen.sees("The agent waits for 1 tool answer.")
        await screen.press("escape")
        await screen.sees("> never mind")
        await screen.press("enter")
        await screen.sees("Answer with an error")
        await screen.press("down", "enter")
        await screen.sees("Something else.")
    (answer,) = inputs_of(server.turns[1])[0]["toolResponses"]["toolResponses"]
    assert "error" in answer["response"]
    assert inputs_of(server.turns[2]) == [{"text": "never mind"}]


async def test_a_message_between_the_calls_and_the_end_of_their_response_asks(
    server, connect, gate
):
    server.reply(paused(ces(calls("stock")), gate))
    async with connect() as screen:
        await screen.say("hi")
        await screen.sees("▸ stock(")
        screen.app.main.focus_home()
        await screen.say("never mind")
        gate.set()
        await screen.sees("The agent waits for 1 tool answer.")


async def test_after_the_end_a_message_is_kept_and_a_key_starts_anew(server, connect):
    server.reply(ces({"endSession": {"metadata": {"reason": "resolved"}}}))
    server.reply(ces("Hello again."))
    async with connect(no_save=True) as screen:
        await screen.say("bye")
        await screen.sees("The session ended: resolved")
        await screen.say("wait")
        await screen.sees("> wait")
        await screen.press("ctrl+n")
        await screen.loses("resolved")
        await screen.press("enter")
        await screen.sees("Hello again.")
    assert server.turns[0].path != server.turns[1].path


async def test_a_message_at_a_dialog_survives_quitting(server, connect):
    server.reply(ces(calls("stock")))
    async with connect() as screen:
        await screen.say("hi")
        await screen.sees("ctrl+s send")
        await screen.settled(1)
        await screen.press("escape")
        await screen.say("precious words")
        await screen.sees("The agent waits")
        await screen.press("ctrl+c")
        await until(lambda: screen.app.return_code == 0)
    async with open_screen(opener=lambda opener: opener.resume("last")) as screen:
        await screen.sees("> precious words")


@pytest.mark.parametrize("place", ["1 queued", "The agent waits"])
async def test_a_message_on_its_way_survives_a_crash(server, connect, gate, place):
    at_dialog = place == "The agent waits"
    server.reply(ces(calls("stock")) if at_dialog else paused(ces("So far"), gate))
    with pytest.raises(ZeroDivisionError):
        async with connect() as screen:
            await screen.say("hi")
            await screen.sees("ctrl+s send" if at_dialog else "So far")
            screen.app.main.focus_home()
            await screen.say("precious words")
            await screen.sees(place)
            screen.app.call_later(lambda: 1 / 0)
            await until(lambda: screen.app.crash)
    async with open_screen(opener=lambda opener: opener.resume("last")) as screen:
        await screen.sees("> precious words")


async def test_keys_in_a_burst_open_one_session_and_one_dialog(connect):
    async with connect() as screen:
        first = screen.view
        for key in ["ctrl+n"] * 3:
            screen.app.simulate_key(key)
        await until(lambda: screen.view not in (None, first) and not screen.app.workers)
        for key in ["ctrl+o"] * 2:
            screen.app.simulate_key(key)
        await screen.sees("No stored session")
        assert (len(screen.app.main.query("SessionView")), len(screen.app.screen_stack)) == (1, 2)


@pytest.mark.parametrize("keys", [["ctrl+c"], ["enter", "ctrl+c"]])
async def test_text_is_kept_when_the_user_leaves_before_the_session_opens(server, gate, keys):
    flags = Flags()
    flags.endpoint = server.url
    with closing(Workspace(flags)) as workspace:
        app = Callboard(workspace, lambda opener: gate.wait() and opener.open(DATA_AGENT))
        async with app.run_test() as pilot:
            await pilot.press(*"early", *keys)
            await until(lambda: app.main._leaving)
            gate.set()
            await until(lambda: app.return_code is not None)
        assert workspace.store.find("last").draft == "early"
    assert not server.turns
