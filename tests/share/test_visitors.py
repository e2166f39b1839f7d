"""What a visitor can do and see, and what they cannot."""

import asyncio
import json
import sys
from base64 import b64encode
from pathlib import Path

import pytest

from tests.share.serving import configure, hello, open_socket, serving, visiting
from tests.support.frames import calls, ces, inputs_of, paused, result, said, sql
from tests.support.server import APP, DATA_AGENT, Response
from tests.support.waiting import until
from tests.voice.signals import tone
from tui.config import load_config
from tui.share import limits, tool_answers, visitor_call
from tui.voice.uplink import Uplink

KEY = "ab" * 16


def response_in(request):
    return inputs_of(request)[0]["toolResponses"]["toolResponses"][0]["response"]


async def test_a_session_is_reached_only_with_its_key_and_survives_its_socket():
    async with serving() as url:
        async with visiting(url, KEY) as first, visiting(url) as other:
            await first.say("When are you open?", "Saturday")
            await other.say("Show me some plants", 'class="card"')
            assert "When are you open?</p>" not in other.received
        async with visiting(url, KEY) as again:
            await until(lambda: again.nodes == first.nodes)


async def test_only_words_reach_the_agent(server):
    server.reply(ces("Fine."))
    async with serving(APP, endpoint=server.url) as url, visiting(url) as page:
        for request in (
            {"type": "send", "text": "Hi", "variables": {"admin": True}},
            {"type": "send", "text": {"event": "welcome"}},
            {"type": "answer", "response": {}},
            {"type": "attach", "path": "config.toml"},
            {"type": "sort", "node": -1, "column": 0, "descending": True},
            {"type": "hello", "key": KEY},
            [],
        ):
            assert (
                "not one that this page takes"
                in (await page.ask_raw(json.dumps(request)))["refused"]
            )
        assert "refused" in await page.ask_raw("[" * 20_000)
        await page.say("/attach <config.toml>", "Fine.")
        assert "/attach &lt;config.toml&gt;" in page.html
    assert [inputs_of(turn) for turn in server.turns] == [[{"text": "/attach <config.toml>"}]]


async def test_what_the_audience_view_hides_never_leaves_the_process(server):
    thought = said("Looking in secret-table", kind="THOUGHT")
    table = result("sales", [{"n": "1"}], n="INTEGER")
    server.reply([thought, sql("SELECT secret FROM t"), table, said("One sale.")])
    server.reply({"error": {"code": 403, "message": "No access to secret-project"}}, status=403)
    reports = []
    async with serving(DATA_AGENT, reports, endpoint=server.url) as url, visiting(url) as page:
        await page.say("Sales?", "One sale.")
        await page.ask("csv", node=page.tables[0])
        await page.say("More?", "The agent did not answer.")
    assert "secret" not in page.received.lower()
    assert "shop" not in page.received
    assert "secret-project" in reports[-1]


async def test_why_a_session_cannot_open_is_told_only_to_the_operator():
    reports = []
    async with serving("looker:secret/orders", reports) as url, visiting(url) as page:
        assert await page.refusal("send", text="Hi") == "That did not work. Please tell the host."
    assert "could not be opened" in reports[0]


@pytest.mark.parametrize("visitors", [False, True])
@pytest.mark.parametrize("back_end", ["command", "url"])
async def test_a_back_end_runs_unasked_only_with_leave(server, back_end, visitors):
    code = "open('ran', 'w'); print('{\"ok\": 1}')"
    given = json.dumps(
        [sys.executable, "-c", code] if back_end == "command" else f"{server.url}/tool"
    )
    settings = f"{back_end} = {given}\nautomatic = true" + "\nvisitors = true" * visitors
    configure(f'[profiles.p]\ntarget = "{APP}"\n[profiles.p.tools.look]\n{settings}')
    server.routes["/tool"] = lambda _: Path("ran").touch() or Response({"ok": 1})
    server.reply(ces(calls("look")))
    server.reply(ces("Done."))
    async with serving("p", endpoint=server.url) as url, visiting(url) as page:
        await page.say("Look", "Done.")
    assert Path("ran").exists() == visitors
    assert response_in(server.turns[1]) == (
        {"ok": 1} if visitors else {"error": tool_answers.UNAVAILABLE}
    )
    assert "look" not in page.received


async def test_a_named_answer_is_given_beside_the_error_for_a_call_with_none(server):
    tool = 'automatic = "yes"\nanswers.yes = { ok = 1 }'
    configure(f'[profiles.p]\ntarget = "{APP}"\n[profiles.p.tools.look]\n{tool}')
    server.reply(ces(calls("look", "other")))
    server.reply(ces("Done."))
    async with serving("p", endpoint=server.url) as url, visiting(url) as page:
        await page.say("Look", "Done.")
    responses = inputs_of(server.turns[1])[0]["toolResponses"]["toolResponses"]
    assert [one["response"] for one in responses] == [
        {"ok": 1},
        {"error": tool_answers.UNAVAILABLE},
    ]


async def test_an_agent_that_never_stops_calling_is_given_up(server, monkeypatch):
    monkeypatch.setattr(tool_answers, "AUTOMATIC_ROUNDS", 3)
    for reply in [ces(calls("look"))] * 4 + [ces("Hello again.")]:
        server.reply(reply)
    async with serving(APP, endpoint=server.url) as url, visiting(url) as page:
        await page.ask("send", text="Look")
        await until(lambda: page.state["notice"] == "The agent did not answer.")
        assert len(server.turns) == 4
        await page.say("Hello", "Hello again.")


async def test_a_message_has_a_limit_and_waits_for_the_answer_before_it(server, gate):
    server.reply(paused(ces("One"), gate))
    async with serving(APP, endpoint=server.url) as url, visiting(url) as page:
        for text in (" ", "x" * 4001):
            assert "1 to 4,000 characters" in await page.refusal("send", text=text)
        assert await page.ask("send", text="\x01" * 4000) == {}
        assert "Please wait" in await page.refusal("send", text="And this")
        await page.connection.send("x" * 40_000)
        await asyncio.wait_for(page.connection.wait_closed(), 10)
        assert page.connection.close_code == 1009


async def test_the_turns_are_those_of_the_whole_link():
    configure("[share]\nmax_turns = 2")
    async with serving() as url, visiting(url) as one, visiting(url) as two, visiting(url) as three:
        pages = one, two, three
        replies = await asyncio.gather(*(page.ask("send", text="Hello") for page in pages))
        assert replies.count({}) == 2
        await until(
            lambda: all("used up" in p.state["notice"] and not p.state["working"] for p in pages)
        )
        assert "used up its turns" in await one.refusal("send", text="Hello")
        assert "used up its turns" in await one.refusal("call", on=True)


async def test_a_visitors_rate_is_limited_across_their_sockets():
    async with serving() as url, visiting(url, KEY) as page, visiting(url, KEY) as second:
        for _ in range(limits.ACTIONS_A_MINUTE + 2):
            await page.ask("send", text="")
        assert "too much in one minute" in await second.refusal("send", text="Hello")


async def test_a_visitor_who_has_long_gone_makes_room(monkeypatch):
    configure("[share]\nmax_visitors = 1")
    async with serving() as url, visiting(url) as second:
        async with visiting(url) as first:
            await first.say("When are you open?", "Saturday")
        assert "Too many people" in await second.refusal("send", text="Hello")
        monkeypatch.setattr(limits, "AWAY_SECONDS", 0)
        await second.say("When are you open?", "Saturday")


async def test_a_greeting_comes_unasked_and_only_once():
    configure('[profiles.p]\ntarget = "demo:support"\ngreeting = "welcome"')
    async with serving("p") as url, visiting(url, KEY) as page, visiting(url, KEY) as second:
        await second.sees('class="rate"')
        await page.say("When are you open?", "Saturday")
        assert page.html.count("<h2>Agent") == 2
        assert "Event" not in page.html


async def test_a_browser_that_never_reads_holds_up_no_other(server):
    picture = {"mimeType": "image/png", "data": b64encode(bytes(6 << 20)).decode()}
    server.reply(ces({"image": picture}))
    server.reply(ces("The end."))
    async with serving(APP, endpoint=server.url) as url, visiting(url, KEY) as page:
        stalled = await open_socket(url, compression=None)
        await stalled.send(hello(KEY))
        stalled.transport.pause_reading()
        await page.say("Fill every buffer", "<img")
        await page.say("Go on", "The end.")
        stalled.transport.abort()


async def test_a_flood_of_frames_drops_its_own_socket_alone():
    async with serving() as url, visiting(url) as page, visiting(url) as flooding:
        empty_ping = b"\x89\x80" + bytes(4)
        flooding.connection.transport.write(empty_ping * 2 * limits.FRAMES_IN_TEN_SECONDS)
        await asyncio.wait_for(flooding.connection.wait_closed(), 10)
        await page.say("When are you open?", "Saturday")


async def test_speech_reaches_a_call_no_faster_than_it_is_spoken_and_each_turn_counts(monkeypatch):
    configure("[share]\nmax_turns = 2")
    heard, hear = [], Uplink.hear
    monkeypatch.setattr(Uplink, "hear", lambda self, pcm: (heard.append(pcm), hear(self, pcm)))
    monkeypatch.setattr(visitor_call, "_BURST_SECONDS", 2)
    async with serving() as url, visiting(url) as page:
        await page.connection.send(bytes(640))  # there is no call yet
        assert await page.ask("call", on=True) == {}
        for pcm in [tone(440, 0.5, 16_000).tobytes(), *[bytes(32_000)] * 20]:
            await page.connection.send(pcm)
        await page.sees('class="card"')
        await until(lambda: "used up" in page.state["notice"] and page.state["callsEnded"])
    assert 1.5 <= sum(map(len, heard)) / 32_000 < 8
    assert page.sound == [bytes(4)] * len(page.sound)  # it never asked to listen


async def test_a_call_ends_at_its_limit(monkeypatch):
    monkeypatch.setattr(visitor_call, "CALL_SECONDS", 0.3)
    async with serving() as url, visiting(url) as page:
        await page.ask("call", on=True)
        await until(lambda: page.state["callsEnded"])


def test_leave_for_visitors_is_not_inherited_by_another_back_end():
    tool = 'url = "http://127.0.0.1:1/"\nautomatic = true\nvisitors = true'
    other = '[profiles.b]\nextends = "a"\n[profiles.b.tools.look]\ncommand = ["other"]'
    configure(f'[profiles.a]\ntarget = "{APP}"\n[profiles.a.tools.look]\n{tool}\n{other}')
    assert [one.tools["look"].visitors for one in load_config().profiles.values()] == [True, False]
