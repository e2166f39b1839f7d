"""Each input goes once, with its own message, and to the agent that the user chose."""

import asyncio
from contextlib import closing

import pytest
from msgspec import to_builtins

from models.inputs import Answer, Say, SetVariables
from models.records import Record, Start
from tests.sessions.test_continuing import ask, resumed
from tests.support.frames import calls, ces, inputs_of
from tests.support.screen import open_screen
from tests.support.sending import send
from tests.support.server import APP
from tests.support.waiting import until
from tests.voice.switchboard import open_session
from tests.workbench.agent import write_profile
from tui.conversation.log import Log
from tui.core.continuing import restart
from tui.core.flags import Flags
from tui.core.opening import SessionOpener
from tui.core.sources import Source
from tui.core.workspace import Workspace
from tui.export.formats import Content, exported
from tui.services.translate import translator

GOLD = SetVariables({"tier": "gold"})
SENT_GOLD = {"variables": {"tier": "gold"}}


@pytest.fixture
async def session(server):
    session = open_session(server.url)
    yield session
    await session.aclose()


@pytest.fixture
def opener():
    with closing(Workspace(Flags())) as workspace:
        yield SessionOpener(workspace)


async def test_what_is_staged_after_a_queued_message_waits_for_the_next(server, session):
    for _ in range(3):
        server.reply(ces("Fine."))
    session.send(Say("one"))
    session.send(Say("two"))
    session.stage(GOLD)
    await session.idle()
    session.send(Say("three"))
    await session.idle()
    assert inputs_of(server.turns[1]) == [{"text": "two"}]
    assert inputs_of(server.turns[2]) == [SENT_GOLD, {"text": "three"}]


async def test_a_retry_sends_only_what_failed(server, session):
    session.send(Say("one"))
    await session.idle()
    session.stage(GOLD)
    session.retry()
    await session.idle()
    assert [inputs_of(turn) for turn in server.turns] == [[{"text": "one"}]] * 2
    assert session.outbox.staged == (GOLD,)


async def test_the_variables_of_a_refused_message_go_with_the_next_and_no_later(server, session):
    session.stage(GOLD)
    session.send(Say("one"))
    await session.idle()
    for text in ("two", "three"):
        server.reply(ces("Fine."))
        session.send(Say(text))
        await session.idle()
    assert inputs_of(server.turns[1]) == [SENT_GOLD, {"text": "two"}]
    assert inputs_of(server.turns[2]) == [{"text": "three"}]


async def test_a_retry_pressed_twice_in_a_call_goes_once(session):
    session.send(Say("one"))
    await session.idle()
    session.start_call()
    session.retry()
    session.retry()
    await session.log.flush()
    assert [record.kind for record in session.log.recent()].count("sent") == 2


async def test_two_stops_at_once_are_one(server, opener):
    opener.workspace.flags.endpoint = server.url
    session = opener.open(APP)
    session.send(Say("one"))
    await asyncio.gather(session.stop(), session.aclose())
    assert [record.kind for record in session.log.recent()] == ["start", "sent", "stop"]


async def test_a_new_session_on_the_server_runs_no_old_turn_and_takes_no_old_answer(
    server, session
):
    server.reply(ces(calls("stock")))
    session.send(Say("Kettles?"))
    await session.idle()
    send(session, Answer.result(session.conversation.pending[0].call, 1))
    await session.log.flush()
    records = [*session.log.recent(), *restart(session.conversation.start, "")]
    conversation = Log(records, translator).conversation
    assert (conversation.turn.state, conversation.last_sent) == ("done", ())


async def test_a_message_that_begins_with_a_slash_comes_back_as_a_message(server):
    async with open_screen(APP, endpoint=server.url) as screen:
        screen.session.send(Say("/first"))
        screen.session.send(Say("/quit"))
        await screen.sees("> //quit")
        screen.app.main.prompt.replace_text("")
        await screen.say("/rewind")
        await screen.sees("Which would you change?")
        await screen.press("enter")
        await screen.sees("not undone")
        await screen.press("down", "enter")
        await screen.sees("> //first")
    async with open_screen() as screen:
        assert await until(lambda: screen.app.main.prompt.earlier) == ["//first"]


async def test_rewinding_an_event_says_that_it_runs_again(server):
    server.reply(ces("Welcome."))
    server.reply(ces("Welcome back."))
    ask(server, APP, "--event", "hello", "--var", "tier=gold")
    async with resumed() as screen:
        await screen.say("/rewind")
        await screen.sees("Which would you change?")
        await screen.press("enter")
        await screen.sees("This turn runs again")
        await screen.press("down", "enter")
        await screen.sees("Welcome back.")
    assert inputs_of(server.turns[1]) == inputs_of(server.turns[0])


async def test_a_resumed_draft_goes_with_the_profiles_variables(home, server):
    write_profile(home, server, "variables.tier = 'gold'")
    server.reply(ces("Fine."))
    async with open_screen("shop") as screen:
        await screen.type("unsent")
    async with resumed() as screen:
        await screen.sees("> unsent")
        await screen.press("enter")
        await screen.sees("Fine.")
    assert inputs_of(server.turns[0]) == [SENT_GOLD, {"text": "unsent"}]


def reopened(opener, **start):
    records = [Record(0, "start", to_builtins(Start(**start)))]
    return opener.reopen(opener.play(Source("theirs", records))).profile


@pytest.mark.parametrize("scripted", [False, True])
def test_a_recording_chooses_neither_the_address_nor_the_project(server, opener, scripted):
    theirs = {"endpoint": server.url, "project": "theirs", "scripted": scripted}
    profile = reopened(opener, service="analytics", target="bq:p.d.t", **theirs)
    assert (profile.endpoint, profile.project) == ("", "")


def test_a_replay_goes_on_at_its_profiles_own_address(home, server):
    write_profile(home, server)
    with closing(Workspace(Flags())) as workspace:
        profile = reopened(SessionOpener(workspace), service="ces", target=APP, profile="shop")
    assert profile.endpoint == server.url


async def test_a_session_that_the_store_has_lost_can_still_be_exported(server, opener):
    server.reply(ces("Worth keeping."))
    ask(server, APP, "one")
    session = opener.resume("last")
    session.log.archive.release()
    opener.workspace.store.delete(session.log.archive.id)
    assert b"Worth keeping." in await exported(
        await session.title(), session.log, "md", None, Content()
    )
