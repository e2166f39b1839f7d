"""Resume, rewind, replay and presenting, by keys."""

import sqlite3
from contextlib import closing

from models.records import Record
from tests.support.command import run
from tests.support.frames import calls, ces, inputs_of, result, said, sql
from tests.support.screen import open_screen
from tests.support.server import APP, DATA_AGENT, Response
from tests.support.waiting import until
from tui.conversation.log import Log
from tui.core.continuing import cue
from tui.core.replay import Replayer
from tui.core.sources import read_source
from tui.services.translate import translator


def ask(server, target, *arguments):
    return run("ask", target, *arguments, "--endpoint", server.url)


def resumed(**options):
    return open_screen(opener=lambda opener: opener.resume("last"), **options)


def history_of(request):
    messages = request.json["config"].get("historicalContexts", [])
    return [chunk["text"] for message in messages for chunk in message["chunks"] if "text" in chunk]


async def test_a_call_that_waited_is_answered_in_the_same_session(server):
    server.reply(ces("One moment.", calls("stock")))
    server.reply(ces("In stock."))
    assert ask(server, APP, "Kettles?").returncode == 3
    async with resumed() as screen:
        await screen.sees("ctrl+s send")
        await screen.sees("One moment.")
        await screen.type("true")
        await screen.press("ctrl+s")
        await screen.sees("In stock.")
    assert server.turns[0].path == server.turns[1].path
    assert history_of(server.turns[1]) == []


async def test_a_lapsed_session_goes_on_from_its_history_and_shows_its_date(home, server):
    for text in ("Hello Ana.", "Still here.", "And again."):
        server.reply(ces(text))
    ask(server, APP, "I am Ana", "--var", "tier=gold")
    with closing(sqlite3.connect(home / "sessions.db")) as db, db:
        db.execute("UPDATE records SET at = 1700050000")
    async with resumed() as screen:
        await screen.sees("may have lapsed")
        assert "2023-11-15" in screen.text
        await screen.say("Hello?")
        await screen.say("Again")
        await screen.sees("And again.")
    old, new, later = server.turns
    assert old.path != new.path == later.path
    assert (history_of(new), history_of(later)) == (["I am Ana", "Hello Ana."], [])
    assert inputs_of(new) == [{"variables": {"tier": "gold"}}, {"text": "Hello?"}]


async def test_up_from_the_pickers_first_row_goes_to_its_last(server):
    for question in ("Oldest", "Middle", "Newest"):
        server.reply([said(f"{question} answer")])
        ask(server, DATA_AGENT, question)
    async with open_screen() as screen:
        await screen.press("ctrl+o")
        await screen.sees("Newest")
        await screen.press("up", "down", "up", "enter")
        await screen.sees("Oldest answer")


async def test_the_picker_finds_a_session_whose_history_is_resent(server):
    first = [said("東京は大きい"), result("cities", [{"n": 37}], n="INTEGER")]
    for body in (first, [said("Other")], [said("Osaka too.")]):
        server.reply(body)
    ask(server, DATA_AGENT, "Largest city?")
    ask(server, DATA_AGENT, "Unrelated")
    async with open_screen() as screen:
        await screen.press("ctrl+o")
        await screen.sees("Unrelated")
        await screen.type("東京")
        await screen.loses("Unrelated")
        await screen.press("enter")
        await screen.sees("cities")
        await screen.say("Next?")
        await screen.sees("Osaka too.")
    assert server.turns[2].json["messages"][1:3] == first


async def test_a_message_is_changed_in_a_new_session_and_the_original_stays(server):
    for text in ("Answer one.", "Answer two.", "Another two."):
        server.reply(ces(text))
    ask(server, APP, "one", "two")
    async with resumed() as screen:
        await screen.say("/rewind")
        await screen.sees("Which would you change?")
        await screen.press("enter")
        await screen.sees("not undone")
        await screen.press("down", "enter")
        await screen.sees("> two")
        await screen.loses("Answer two.")
        await screen.say(" but better")
        await screen.sees("Another two.")
        assert "reconstructed" in screen.text
        store = screen.app.main.workspace.store
        assert [len(store.search(word)) for word in ("one", "better")] == [2, 1]
    assert history_of(server.turns[2]) == ["one", "Answer one."]
    assert inputs_of(server.turns[2]) == [{"text": "two but better"}]


async def test_a_tool_answer_is_offered_again_when_its_call_recurs(server):
    for body in (calls("stock"), "Plenty.", calls("stock"), "The same."):
        server.reply(ces(body))
    ask(server, APP, "Kettles?", "--answer", 'stock={"left": 4711}')
    async with resumed() as screen:
        await screen.press("shift+tab", "up", "e")
        await screen.sees("This turn runs again")
        await screen.press("down", "enter")
        await screen.sees("4711")
        await screen.press("ctrl+s")
        await screen.sees("The same.")
    assert inputs_of(server.turns[2]) == [{"text": "Kettles?"}]
    assert server.turns[1].path != server.turns[3].path


async def test_a_replay_steps_goes_back_and_sends_nothing(server):
    server.reply(ces("First reply."))
    server.reply(ces("Second reply."))
    ask(server, APP, "a", "b")

    def stepping(opener):
        return opener.play(read_source("last", opener.workspace), stepping=True)

    async with open_screen(opener=stepping) as screen:
        await screen.sees("Paused 1/2")
        assert "First reply." in screen.text
        assert "Second reply." not in screen.text
        await screen.press("right")
        await screen.sees("End 2/2")
        await screen.sees("Second reply.")
        await screen.press("left")
        await screen.sees("Paused 1/2")
        assert "Second reply." not in screen.text
        await screen.press("plus", "space")
        await screen.sees("End 2/2 1.5x")
    assert len(server.turns) == 2


async def test_a_presentation_hides_detail_and_falls_back_on_its_rehearsal(home, server):
    (home / "config.toml").write_text(
        f'[profiles.talk]\ntarget = "{DATA_AGENT}"\nlines = ["First?", "Second?"]', "utf-8"
    )
    job = {"systemMessage": {"data": {"bigQueryJob": {"projectId": "shop", "jobId": "j-1"}}}}
    server.reply([said("Rehearsed one.")])
    server.reply([said("Rehearsed two.")])
    server.reply([said("Live one."), sql("SELECT 1 FROM `shop.a.b`"), job])
    server.reply({"error": {"code": 503, "message": "Project shop is down."}}, status=503)
    ask(server, "talk", "First?", "Second?")
    async with open_screen("talk", endpoint=server.url, present=True) as screen:
        await screen.press("x", "ctrl+l")
        await screen.sees("Send or clear what is in the prompt first.")
        await screen.press("backspace")
        screen.app.clear_notifications()
        for number, line in enumerate(("First?", "Second?"), 1):
            await screen.press("ctrl+l")
            await screen.sees(f"> {line}")
            await screen.press("enter")
            await screen.settled(number)
        await screen.sees("ctrl+t rehearsal")
        assert "▸ Details" in screen.text
        assert not any(word in screen.text for word in ("shop", "j-1", "sales"))
        await screen.press("ctrl+t")
        await screen.sees("Rehearsed two.")
        assert "replay" in screen.text


async def test_a_conversation_on_the_server_is_opened_and_continued(server):
    name = "projects/shop/locations/global/conversations/c1"
    listed = {"name": name, "agents": [DATA_AGENT], "title": "From yesterday"}
    stored = [{"message": said("It was 12.")}, {"message": {"userMessage": {"text": "How many?"}}}]
    server.routes["/conversations"] = Response({"conversations": [listed]})
    server.routes["/c1/messages"] = Response({"messages": stored})
    server.reply([said("Now 13.")])
    async with open_screen(DATA_AGENT, endpoint=server.url) as screen:
        await screen.say("/conversations")
        await screen.sees("From yesterday")
        await screen.press("enter")
        await screen.sees("It was 12.")
        await until(lambda: screen.app.main.prompt.has_focus)
        await screen.say("And now?")
        await screen.sees("Now 13.")
    body = server.turns[0].json
    assert (body["conversationReference"]["conversation"], len(body["messages"])) == (name, 1)


def test_a_spoken_turn_falls_back_by_its_number():
    def spoken(*turns):
        frames = [frame for words, reply in turns for frame in (heard(words), *reply)]
        start = Record(0, "start", {"service": "ces"})
        return [start, *(Record(1, "received", frame) for frame in frames)]

    def heard(words):
        return {"recognitionResult": {"transcript": words}}

    reply = [{"sessionOutput": {"text": "Yes.", "turnCompleted": True}}]
    replayer = Replayer(spoken(("one", reply), ("two", reply)), translator)
    for live in (spoken(("won", reply)), spoken(("won", reply), ("too", []))):
        position = replayer.position_of(cue(Log(live, translator).conversation, ""))
        assert replayer.records[position].data == heard("two")


async def test_a_rewind_opens_the_parallel_call_that_was_chosen(server):
    def orders(*numbers):
        listed = [{"id": f"{n}", "displayName": "order", "args": {"number": n}} for n in numbers]
        return ces({"toolCalls": {"toolCalls": listed}})

    for body in (orders(1042, 1043), ces("Both found."), orders(1042, 1043), ces("Again.")):
        server.reply(body)
    ask(server, APP, "Orders?", "--answer", 'order={"status": "sent"}')
    async with resumed(size=(140, 40)) as screen:
        await screen.say("/rewind")
        await screen.sees('order(number=1043) → {"status"')
        await screen.press("enter")
        await screen.sees("This turn runs again")
        await screen.press("down", "enter")
        await screen.sees("› 2/2 order number=1043")
