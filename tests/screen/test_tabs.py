"""Several sessions at once."""

import asyncio

from tests.support.frames import calls, ces, inputs_of, paused, result, said
from tests.support.server import DATA_AGENT
from tests.support.waiting import until
from tests.workbench.agent import burst


async def test_a_new_session_opens_beside_a_busy_one_and_each_keeps_its_own(server, connect, gate):
    lines = said("\n\n".join(f"Line {number}" for number in range(80)))
    table = result("sales", [{"n": "1"}], n="INTEGER")
    server.reply(paused([table, lines], gate, [said("Slow answer.")]))
    server.reply([said("Quick answer.")])
    async with connect(DATA_AGENT) as screen:
        await screen.say("Slow?")
        await screen.sees("Line ")
        assert "1 Slow?" not in screen.text
        await screen.press("f3")
        screen.app.main.focus_home()
        screen.view.transcript.action_first()
        screen.view.transcript.scroll_lines(40)
        await screen.sees("Line 20")
        await screen.type("first draft")
        await screen.press("ctrl+n")
        await screen.sees("1 Slow? working")
        assert not any(text in screen.text for text in ("first draft", "Line 20", "fill  close"))
        await screen.say("Quick?")
        await screen.sees("Quick answer.")
        await screen.type("second draft")
        gate.set()
        await screen.sees("1 Slow? answered")
        await screen.press("alt+p")
        for text in ("> first draft", "Line 20", "fill  close"):
            await screen.sees(text)
        await screen.click("2 Quick?")
        await screen.sees("> second draft")
        await screen.press("alt+w")
        await screen.loses("2 Quick?")
        await screen.sees("> first draft")
        drafts = {one.title: one.draft for one in screen.app.main.workspace.store.search()}
    assert drafts == {"Slow?": "first draft", "Quick?": "second draft"}
    assert [len(turn.json["messages"]) for turn in server.turns] == [1, 1]


async def test_a_call_behind_shows_in_the_strip_and_leaves_the_keys_alone(server, connect, gate):
    server.reply(paused(ces("Looking"), gate, ces(calls("stock"))))
    server.reply(ces("In stock."))
    async with connect(size=(80, 24)) as screen:
        await screen.say("Kettles?")
        await screen.sees("Looking")
        await screen.press("ctrl+n")
        await screen.sees("1 Kettles? working")
        await screen.say("/rename Second thoughts")
        await screen.sees("2 Second thoughts")
        gate.set()
        await screen.sees("1 Kettles? waiting")
        assert screen.app.main.prompt.has_focus
        await screen.press("alt+n")
        await screen.sees("Send ^s")
        await burst(screen, "3", ["ctrl+s"])
        await screen.sees("In stock.")


async def test_an_automatic_answer_needs_no_pane_and_no_place_in_front(home, server, connect, gate):
    (home / "config.toml").write_text(
        '[profiles.shop]\ntarget = "projects/p/locations/us/apps/a"\n'
        'tools.stock = {answers.some = {n = 3}, automatic = "some"}',
        "utf-8",
    )
    server.reply(paused(ces("Looking"), gate, ces(calls("stock"))))
    server.reply(ces("In stock."))
    async with connect("shop") as screen:
        await screen.say("Kettles?")
        await screen.sees("Looking")
        await screen.press("ctrl+n")
        gate.set()
        await screen.sees("1 Kettles? answered")
        assert not screen.app.main.tabs.views[0].side.panes
    assert len(server.turns) == 2


async def test_keys_in_one_burst_reach_the_session_that_they_were_typed_for(server, connect, gate):
    for _ in range(3):
        server.reply(paused(ces("Wait"), gate))
    async with connect() as screen:
        await burst(screen, "one", ["enter", "ctrl+n"], "two", ["enter"], "/new", ["enter"])
        await burst(screen, "three", ["enter"], "four")
        await until(lambda: len(server.turns) == 3, explain=lambda: screen.text)
        await screen.sees("3 three working")
        assert screen.app.main.prompt.text == "four"
    assert sorted(inputs_of(turn)[0]["text"] for turn in server.turns) == ["one", "three", "two"]
    assert len({turn.path for turn in server.turns}) == 3


async def test_the_strip_counts_the_tabs_that_do_not_fit(server, connect):
    server.reply(ces(calls("stock")))
    async with connect(size=(80, 24)) as screen:
        await screen.say("Kettles?")
        await screen.sees("Send ^s")
        for number in range(2, 13):
            await screen.press("alt+t")
            await screen.sees(f" {number} help")
        await screen.click("‹ 1 waiting")
        await screen.sees("Open sessions")
        await screen.press("enter")
        await screen.sees("more ›")
        await screen.press("alt+w")
        await until(lambda: len(screen.app.main.tabs.views) == 11)


async def test_quitting_while_a_tab_closes_keeps_its_draft(connect):
    async with connect() as screen:
        store = screen.app.main.workspace.store
        await screen.press("alt+t")
        await screen.sees(" 2 help")
        await screen.type("unsent")
        tabs = screen.app.main.tabs
        await asyncio.gather(tabs.close(screen.view, "unsent"), screen.app.main.leave())
        assert [one.draft for one in store.search()] == ["unsent"]


async def test_a_stored_session_that_is_open_is_shown_and_not_opened_again(server, connect, gate):
    server.reply(paused(ces("Looking"), gate))
    async with connect() as screen:
        await screen.say("Kettles?")
        await screen.sees("Looking")
        await screen.press("ctrl+n")
        await screen.loses("Looking")
        await screen.press("ctrl+o")
        await screen.sees("1 turn")
        await screen.press("enter")
        await screen.sees("Looking")
        assert len(screen.app.main.tabs.views) == 2
