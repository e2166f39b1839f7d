"""The terminal's side: /share, the visitors' tabs, and their feedback."""

import asyncio
import csv
import io
import json
import sys
import tomllib
from pathlib import Path

import pytest
from websockets.exceptions import InvalidStatus

from tests.share.serving import configure, open_socket, serving, share, visiting
from tests.support.command import CALLBOARD, run
from tests.support.frames import calls, ces
from tests.support.screen import open_screen
from tests.support.server import APP
from tests.support.terminal import Terminal
from tests.support.waiting import until
from tui.share.feedback import gather, save_scenario


async def test_watch_opens_alone_shows_no_detail_and_stays_on_its_session():
    async with open_screen() as screen:
        watch, trying = await share(screen)
        assert not trying
        async with visiting(watch) as page:
            await screen.sees("Shared: 1 watching")
            for type, fields in (("send", {"text": "Hi"}), ("call", {"on": True})):
                assert "only for watching" in await page.refusal(type, **fields)
            await page.ask("listen", on=True)
            await screen.say("Refund order 1042")
            await screen.settled(1)
            await page.sees("Refund order 1042")
            await until(lambda: len(page.sound) > 3)
            watched = screen.session
            await screen.say("/new")
            await screen.sees("1 watching another tab")
            await screen.say("When are you open?")
            await screen.settled(1)
            assert not watched.closed
            assert "Saturday" not in page.received
            assert "verify" not in page.received
            await share(screen, "watch")
            await page.sees("Saturday")
            assert "Refund order 1042</p>" not in page.html
        staying = await open_socket(watch)
    await asyncio.wait_for(staying.wait_closed(), 10)
    assert staying.close_code == 4000  # the link has ended with the app


async def test_watch_goes_on_with_the_rehearsal_which_is_never_a_visitors(server):
    for reply in (ces("From the rehearsal."), ces("Said to a visitor.")):
        server.reply(reply)
    await asyncio.to_thread(run, "ask", APP, "Hello", "--endpoint", server.url)
    async with open_screen(APP, endpoint=server.url) as screen:
        watch, trying = await share(screen, "try")
        async with visiting(watch) as page, visiting(trying) as visitor:
            await visitor.say("Hello", "Said to a visitor.")
            store = screen.session.store
            assert [one.title for one in store.search()] == ["Visitor 1: Hello", "Hello"]
            assert (store.find("last").title, store.prompts()) == ("Hello", ["Hello"])
            await screen.say("Hello")
            await page.sees("The agent did not answer.")
            await screen.press("ctrl+t")
            await page.sees("From the rehearsal.")
            assert page.state["replay"]
            await screen.press("home")
            await until(lambda: not page.nodes)
            await screen.press("end")
            await page.sees("From the rehearsal.")
            assert "Said to a visitor." not in page.received


async def test_the_dialog_warns_before_try_opens_and_revokes_each_link_alone():
    async with open_screen(size=(80, 24)) as screen:
        await screen.say("/share")
        await screen.sees("█▀▀▀▀▀█")
        await screen.press("down")
        await screen.sees("Visitors act with your credentials, data access and quota.")
        await screen.press("enter")
        await screen.sees("200 turns left")
        watch, trying = (word for word in screen.text.split() if word.startswith("http://"))
        async with visiting(watch) as watcher, visiting(trying) as visitor:
            await screen.press("r")
            await asyncio.wait_for(visitor.connection.wait_closed(), 10)
            with pytest.raises(InvalidStatus, match="404"):
                await open_socket(trying)
            assert await watcher.ask("listen", on=False) == {}
            await screen.press("enter")
            await screen.sees("200 turns left")
            assert trying not in screen.text
            await screen.press("escape")
            await screen.say("/share stop")
            await screen.loses("Shared:")
        with pytest.raises(ConnectionRefusedError):
            await open_socket(watch)


async def test_a_visitors_call_waits_in_their_tab_and_closing_that_ends_their_session(server):
    command = json.dumps([sys.executable, "-c", "open('ran', 'w')"])
    tool = f"command = {command}\nconfirm = false"
    configure(f'[profiles.p]\ntarget = "{APP}"\n[profiles.p.tools.look]\n{tool}')
    server.reply(ces(calls("look")))
    async with open_screen("p", endpoint=server.url) as screen:
        _, trying = await share(screen, "try")
        async with visiting(trying) as page:
            await page.ask("send", text="[b]Look\x1b[2J")
            await screen.sees("Visitor 1 waiting")
            await screen.press("alt+n")
            await screen.sees("[b]Look␛[2J")
            assert page.state["working"]
            assert not screen.session.tools.pending[0].exchange.command_started
            await screen.app.main.run_command("share", "watch").wait()
            await screen.sees("for the host alone")
            await screen.press("alt+w")
            await screen.sees("still in use")
            await screen.press("down", "enter")
            await until(lambda: page.state["ended"] and not page.state["working"])
            assert "has ended" in await page.refusal("send", text="Hello?")
    assert not Path("ran").exists()


async def test_feedback_is_stored_listed_and_made_into_a_scenario_that_does_not_pass():
    reports = []
    async with serving(reports=reports) as url, visiting(url) as page:
        assert "refused" in await page.ask("rate", turn=1, verdict="good", comment="")
        await page.say("Show me some plants", 'class="card"')
        await page.say("When are you open?", "Saturday")
        await page.say("How many points do I have?", 'data-turn="3"')
        assert "no such answer" in await page.refusal("rate", turn=4, verdict="good", comment="")
        assert "2,000" in await page.refusal("rate", turn=1, verdict="", comment="x" * 2001)
        for turn, verdict, comment in [
            (3, "good", ""),
            (3, "", ""),
            (1, "good", ""),
            (2, "wrong", ""),
            (2, "", ""),
            (2, "wrong", "=We open on [b]Sunday\x1b"),
        ]:
            assert await page.ask("rate", turn=turn, verdict=verdict, comment=comment) == {}
    assert reports.count("Visitor 1 marked an answer as wrong.") == 1
    rows = list(csv.DictReader(io.StringIO(run("feedback", "demo:support").stdout)))
    assert [(row["verdict"], row["comment"], row["question"]) for row in rows] == [
        ("wrong", "'=We open on [b]Sunday\x1b", "When are you open?"),
        ("good", "", "Show me some plants"),
    ]
    assert "Saturday" in rows[0]["answer"]

    mine, saved = (Path(f"feedback_When_are_you_open{end}.toml") for end in ("", "_2"))
    mine.write_text("# edited by hand", "utf-8")
    async with open_screen() as screen:
        await screen.say("/feedback")
        await screen.sees("Wrong  =We open on [b]Sunday␛")
        store = screen.session.store
        await screen.press("s")
        await screen.sees(f"Saved {saved}")
        await screen.press("enter")
        await screen.sees("A replay")
        await screen.app.main.run_command("share").wait()
        await screen.sees("for the host alone")
        screen.app.main.run_command("feedback")
        await screen.sees("Wrong  =We open")
        assert screen.text.count("Wrong  ") == 1
        assert save_scenario(gather(store)[0]) == saved  # and not a third file
    assert mine.read_text("utf-8") == "# edited by hand"
    first, wrong = tomllib.loads(saved.read_text("utf-8"))["turn"]
    assert "meaning" not in first["expect"]
    assert list(wrong["expect"]) == ["meaning"]
    assert "We open on [b]Sunday" in wrong["expect"]["meaning"]
    assert run("check", "demo:support", saved).returncode == 4  # it has no judge


async def test_feedback_is_listed_when_nothing_is_stored(home):
    async with open_screen(no_save=True) as screen:
        _, trying = await share(screen, "try")
        async with visiting(trying) as page:
            await page.say("When are you open?", "Saturday")
            await page.ask("rate", turn=1, verdict="wrong", comment="Not so")
            await screen.sees("Visitor 1 marked an answer as wrong.")
            await screen.say("/feedback")
            await screen.sees("Wrong  Not so")
            await screen.press("enter")
            await screen.sees("Saturday")
    assert not (home / "sessions.db").exists()


def test_the_command_opens_both_links_on_the_screen_and_says_whose_quota_they_spend():
    with Terminal(CALLBOARD, "share", "demo:support", "--max-turns", "7") as terminal:
        terminal.wait_for("7 turns left")
        assert terminal.text.count("http://127.0.0.1:") == 2
        assert "Visitors act with your credentials" in terminal.text
        terminal.send("\x03")
        assert terminal.wait_for_exit() == 0


def test_a_missing_rehearsal_is_reported_before_the_demo_begins():
    done = run("share", "demo:support", "--rehearsal", "lost.jsonl")
    assert (done.returncode, "lost.jsonl" in done.stderr) == (2, True)
