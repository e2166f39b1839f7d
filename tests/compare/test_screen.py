"""The comparison's screen, by its keys."""

import json
import re
import sys
import threading
from base64 import b64decode
from contextlib import asynccontextmanager, closing
from itertools import pairwise

from models.inputs import Answer, Say
from tests.charts.gallery import amounts, chart
from tests.charts.test_by_keys import agents_chart
from tests.scenarios.replies import calls, responses, says
from tests.support.screen import Screen, open_screen
from tests.support.server import DATA_AGENT
from tests.support.waiting import until
from tests.transport.frames import error, output
from tui.compare.opening import find_side, open_comparison
from tui.core.flags import Flags
from tui.core.workspace import Workspace
from tui.export.page.comparison import to_comparison_page
from tui.ui.compare.app import CompareApp


@asynccontextmanager
async def comparing(*names, size=(140, 40), confirmed=True):
    with closing(Workspace(Flags(), attended=True)) as workspace:
        comparison = open_comparison([find_side(name, workspace) for name in names], workspace)
        app = CompareApp(workspace.config, comparison, confirmed)
        async with app.run_test(size=size, notifications=True) as pilot:
            yield Screen(app, pilot)


async def test_the_answers_stream_in_columns_and_stack_when_narrow(agents):
    release = threading.Event()
    start = b"[" + json.dumps(output(text="Within 14")).encode()
    rest = b"," + json.dumps(output(text=" days.", turnCompleted=True)).encode() + b"]"
    agents.reply(says("In 30 days."), iter([start, release, rest]))
    async with comparing("old", "new") as screen:
        await screen.say("When?")
        await screen.sees("Within 14")
        await screen.sees("In 30 days.")
        assert screen.place_of("In 30")[1] == screen.place_of("Within")[1]
        assert "Differs" not in screen.text
        release.set()
        await screen.sees("▸ Differs: the headline, 30 against 14")
        await screen.press("shift+tab", "enter")
        await screen.sees("Time and tokens")
        await screen.click("Differs")
        await screen.loses("Time and tokens")
        await screen.pilot.resize_terminal(80, 24)
        await until(lambda: "Within" in screen.text and screen.place_of("Within")[0] == 2)
        assert screen.place_of("In 30")[1] < screen.place_of("Within")[1]


async def test_a_typed_answer_is_shared_only_with_the_same_call(agents):
    for server, second in ((agents.old, 8), (agents.new, 9)):
        for reply in (calls({"id": 7}), calls({"id": second}), says("Done.")):
            server.reply(reply)
    async with comparing("old", "new") as screen:
        await screen.say("Hi")
        for number in (1, 2, 3):
            await screen.sees("waits for an answer")
            await screen.pilot.pause()
            if number == 1:
                await screen.sees("Each side waits")
                await screen.press("escape")
                await screen.sees("tab answer")
                await screen.press("tab")
            await screen.type(f'{{"n": {number}}}')
            await screen.press("ctrl+s")
            sent = number + 3
            await until(lambda sent=sent: len(agents.old.turns + agents.new.turns) == sent)
        await screen.sees("Differs: the arguments of lookup: id")
    assert responses(agents.old.turns[1]) == responses(agents.new.turns[1]) == [{"n": 1}]
    assert responses(agents.old.turns[2]) != responses(agents.new.turns[2])


async def test_a_failed_side_can_be_sent_again_or_passed_over(agents):
    for text in ("One.", "Two.", "Three."):
        agents.old.reply(says(text))
    for text in ("One.", "Three."):
        agents.new.reply(error(500, "Broken"), status=500)
        agents.new.reply(says(text))
    async with comparing("old", "new") as screen:
        await screen.say("First")
        await screen.sees("1 turn: 1 not compared")
        await screen.press("ctrl+r")
        await screen.sees("1 turn: 1 same")
        await screen.say("Second")
        await screen.sees("2 turns: 1 same, 1 not compared")
        await screen.say("Third")
        await screen.sees("3 turns: 2 same, 1 not compared")
    assert (len(agents.old.turns), len(agents.new.turns)) == (3, 4)


async def test_a_session_is_run_again_once_confirmed_and_a_side_is_saved(agents, folder):
    agents.reply(says("In 30 days."), says("In 14 days."))
    async with open_screen("old") as screen:
        await screen.say("When?")
        await screen.settled(1)
        screen.session.log.add("table", {"name": "my_own", "columns": [], "rows": []})
        await screen.sees("my_own")
        await screen.say("/compare new")
        await screen.sees("Server-side tools")
        await screen.press("enter")
        await screen.sees("Type a message, or /")
        assert not agents.new.turns
        await screen.say("/compare new")
        await screen.sees("Server-side tools")
        await screen.press("down", "enter")
        await screen.sees("Differs: the headline")
        assert "my_own" not in screen.text
        await screen.press("n")
        await screen.sees("Time and tokens")
        await screen.press("s")
        await screen.click("new, as a scenario")
        await screen.sees("scenario.toml")
        await screen.press("enter")
        await screen.sees("Saved")
        await screen.press("alt+w")
        await screen.sees("Type a message, or /")
    assert "expect.numbers = [14]" in (folder / "scenario.toml").read_text()


async def test_what_was_typed_and_not_sent_is_kept(agents):
    async with comparing("old", "new") as screen:
        await screen.type("Half a thought")
        await screen.sees("Half a thought")
    async with open_screen(opener=lambda sessions: sessions.resume("last")) as screen:
        await screen.sees("Half a thought")


async def test_two_targets_are_sent_nothing_until_the_user_has_agreed_once(agents):
    for text in ("One.", "Two."):
        agents.reply(says(text), says(text))
    async with comparing("old", "new", confirmed=False) as screen:
        await screen.sees("Each message goes to both agents")
        await screen.say("First")
        await screen.sees("Server-side")
        await screen.press("enter")
        await screen.sees("> First")
        assert not (agents.old.turns or agents.new.turns)
        await screen.press("enter")
        await screen.sees("Server-side")
        await screen.press("down", "enter")
        await screen.sees("1 turn: 1 same")
        await screen.say("Second")
        await screen.sees("2 turns: 2 same")
        assert "Each message goes" not in screen.text


async def test_data_agents_need_no_agreement_and_a_long_answer_rests_at_its_start():
    async with comparing(
        "demo:analytics", "demo:analytics@staging", size=(80, 24), confirmed=False
    ) as screen:
        await screen.say("Tell me about Japan")
        await screen.sees("Same behaviour")
        assert screen.place_of("Tell me about Japan")[1] < 3
        assert screen.place_of("Same behaviour")[1] == 23
        await screen.press("ctrl+end")
        await screen.sees("1 turn: 1 same")
        await screen.sees("▸ Same behaviour")


async def test_a_toast_covers_nothing_and_ctrl_c_copies_what_is_marked(agents):
    agents.reply(says("In 30 days."), says("In 30 days."))
    async with comparing("old", "new") as screen:
        await screen.say("When?")
        await screen.sees("1 turn: 1 same")
        x, y = screen.place_of("In 30")
        await screen.pilot.mouse_down(offset=(x, y))
        await screen.pilot.hover(offset=(x + 4, y))
        await screen.pilot.mouse_up(offset=(x + 4, y))
        await screen.press("ctrl+c", "ctrl+p")
        await screen.say("/nothing")
        await screen.sees("A comparison has /retry")
        await screen.sees("> /nothing")
        await screen.sees("1 turn: 1 same")
        assert screen.app.clipboard.startswith("In 3")


async def test_a_commands_output_that_a_person_sends_is_not_shared(agents):
    command = json.dumps([sys.executable, "-c", "print('[4711]')"])
    agents.configure(old=f"tools.lookup = {{ command = {command}, confirm = false }}")
    agents.reply(calls({}), calls({}))
    agents.old.reply(says("Done."))
    async with comparing("new", "old") as screen:
        await screen.say("Hi")
        tools = screen.app.screen.comparison.sides[1].session.tools
        await until(lambda: tools.open_calls)
        (pending,) = tools.open_calls
        tools.answer(pending, Answer.result(pending.call, json.loads(pending.proposal.text)))
        await screen.sees("Done.")
        await screen.sees("new waits for an answer")
    assert len(agents.new.turns) == 1


async def test_a_call_that_the_source_left_unanswered_is_left_again(agents):
    for reply in (calls({}), says("Bye.")):
        agents.reply(reply, reply)
    async with open_screen("old") as screen:
        await screen.say("Hi")
        await screen.settled(1)
        screen.session.send(Say("Never mind"))
        screen.session.skip_calls()
        await screen.settled(2)
    async with comparing("last", "new") as screen:
        await screen.sees("2 turns")
    assert agents.new.turns[1].json["inputs"] == [{"text": "Never mind"}]


async def test_an_empty_session_stands_for_its_agent(agents):
    agents.reply(says("In 30 days."), says("In 14 days."))
    async with open_screen("old") as screen:
        await screen.say("/compare new")
        await screen.sees("old against new")
        await screen.say("When?")
        await screen.click("Send to both")
        await screen.sees("Differs: the headline, 30 against 14")


async def test_help_lists_only_the_keys_and_commands_of_a_comparison(agents):
    async with comparing("old", "new") as screen:
        await screen.sees("f1 help")
        await screen.press("f1")
        await screen.sees("Next difference")
        assert "/save" in screen.text
        assert "voice call" not in screen.text
        await screen.press("escape")
        await screen.loses("Next difference")


def coloured_by_name(**values):
    return [agents_chart(chart(amounts(values), "bar", x="amount:Q", color="name:N"))]


async def test_a_category_has_one_colour_on_both_sides(agents):
    agents.configure(DATA_AGENT)
    agents.reply(coloured_by_name(figs=1, pears=2), coloured_by_name(pears=2, plums=3))
    async with comparing("old", "new") as screen:

        def legend():
            """Return each entry's name, and the colour of the swatch before it."""
            strips = screen.app.screen._compositor.render_strips()
            runs = [run for strip in strips for run in strip if run.text.strip()]
            return [
                (name.text.strip(), swatch.style.color)
                for swatch, name in pairwise(runs)
                if name.text.strip() in ("figs", "pears", "plums")
            ]

        await screen.say("Which fruit?")
        await until(lambda: (len(legend()), len(set(legend()))) == (4, 3), explain=legend)
        assert len({colour for _, colour in legend()}) == 3
        page = await to_comparison_page(screen.app.screen.comparison, screen.app.screen._charts)
    drawn = [b64decode(data).decode() for data in re.findall('<img src="[^,]*,([^"]*)', page)]
    left, right = (set(re.findall(r'fill="(#\w{6})"', svg)) for svg in drawn)
    assert len(left - right) == len(right - left) == 1
