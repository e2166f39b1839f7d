import itertools
import json
import socket
import threading

import pytest

from models.inputs import Say
from tests.support.server import DATA_AGENT, Response, Server
from tests.support.waiting import until
from tests.transport.frames import HELLO, answer, error, output
from tui.services.transport import client
from tui.services.transport.http import Http

PART = output(text="So far")
BEGUN = b"[" + json.dumps(PART).encode()
PAGE = b"<html><style>p{}</style><p>Sign in &amp; retry</p></html>"


@pytest.mark.parametrize(
    ("reply", "kind", "words", "kept"),
    [
        ({"body": error(400, "Bad field"), "status": 400}, "refused", "Bad field", []),
        ({"body": [error(400, "Wrapped")], "status": 400}, "refused", "Wrapped", []),
        ({"body": error(503, "Busy"), "status": 503}, "refused", "may have run", []),
        ({"body": b"no", "status": 502, "cut": True}, "refused", "HTTP 502", []),
        ({"body": PAGE, "status": 404}, "refused", "Sign in & retry", []),
        ({"body": [PART, {"error": "Lost"}, PART]}, "stream", "Lost", [PART, {"error": "Lost"}]),
        ({"body": [error(429, "Quota")]}, "stream", "quota", [error(429, "Quota")]),
        ({"body": BEGUN + b',{"out'}, "cut", "stopped before", [PART]),
        ({"body": BEGUN, "cut": True}, "cut", "connection broke", [PART]),
        ({"body": b""}, "cut", "empty", []),
        ({"body": b"[]"}, "cut", "empty", []),
        ({"body": PAGE, "chunk_size": 9}, "malformed", "Sign in & retry", []),
        ({"body": BEGUN + b",{oops}]"}, "malformed", "not JSON", [PART]),
        ({"body": BEGUN + b"," + b"[" * 9999}, "malformed", "nested", [PART]),
        ({"body": b"x", "headers": {"Content-Encoding": "gzip"}}, "malformed", "compressed", []),
    ],
)
async def test_a_fault_keeps_what_arrived_is_not_resent_and_the_next_turn_works(
    server, chat, reply, kind, words, kept
):
    agent = chat()
    server.reply(**reply)
    failure = await agent.send("one")
    assert (failure.kind, failure.retry_after, agent.received) == (kind, None, kept)
    assert words in str(failure)
    assert failure.advice
    server.reply(HELLO)
    assert not await agent.send("two")
    assert [turn.json["inputs"] for turn in server.turns] == [[{"text": "one"}], [{"text": "two"}]]


async def test_a_cut_at_any_byte_is_a_failure(server, chat):
    agent, body = chat(), BEGUN + b"]"
    for length in range(len(body)):
        server.reply(body[:length], cut=True)
        assert (await agent.send("Hi")).kind == "cut"
    assert (len(server.turns), agent.received) == (len(body), [PART])


async def test_a_stall_fails_after_the_timeout(server, chat):
    agent = chat(timeout=0.5)
    server.reply(iter([BEGUN, hold := threading.Event()]))
    failure = await agent.send("Hi")
    hold.set()
    assert (failure.kind, agent.received, len(server.turns)) == ("cut", [PART], 1)
    assert "silent for 0.5 s" in failure.cause


async def test_a_finished_array_is_a_success_whatever_the_connection_does(
    server, chat, monkeypatch
):
    monkeypatch.setattr(client, "_DRAIN_SECONDS", 0.05)
    server.reply(HELLO, cut=True)
    server.reply(iter([BEGUN + b"]", hold := threading.Event()]))
    agent = chat()
    assert [await agent.send("cut"), await agent.send("stalls")] == [None, None]
    hold.set()


async def test_a_frame_is_shown_before_the_next_arrives(server, chat):
    agent = chat()
    server.reply(iter([BEGUN, hold := threading.Event(), b"]"]))
    agent.session.send(Say("Hi"))
    await until(lambda: agent.received == [PART])
    assert agent.session.busy
    hold.set()


@pytest.mark.parametrize(
    ("limit", "value", "chunk"),
    [
        ("MAX_RESPONSE_FRAMES", 50, b",{}"),
        ("MAX_RESPONSE_BYTES", 1 << 20, b" " * 9999),
        ("MAX_VALUES", 9999, b",[" + b"0," * 999 + b"0]"),
    ],
    ids=["frames", "bytes", "values"],
)
async def test_a_stream_with_no_end_is_refused(server, chat, monkeypatch, limit, value, chunk):
    monkeypatch.setattr(client, limit, value)
    server.reply(itertools.chain([BEGUN], itertools.repeat(chunk)))
    cause = (await chat().send("Hi")).cause
    assert cause.startswith("The response did not end")
    assert ("1 MB" if limit.endswith("BYTES") else f"{value:,}") in cause


async def test_an_error_page_with_no_end_is_not_read_to_its_end(server, chat):
    server.reply(itertools.repeat(b"words " * 999), status=500)
    failure = await chat().send("Hi")
    assert (failure.status, len(failure.server_words)) == (500, 2000)


async def test_a_redirect_is_never_followed(server, chat):
    with Server() as elsewhere:
        server.reply(status=307, headers={"Location": f"{elsewhere.url}/x:chat"})
        assert "redirected" in (await chat().send("Hi")).cause
    assert not elsewhere.requests


async def test_a_failed_connect_is_tried_again(chat, monkeypatch):
    tries, send = [], Http.send
    monkeypatch.setattr(Http, "send", lambda *given: tries.append(1) or send(*given))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        failure = await chat(endpoint=f"http://127.0.0.1:{deaf.getsockname()[1]}").send("Hi")
    assert (failure.kind, len(tries)) == ("network", 3)
    assert "Nothing was sent" in failure.cause


async def test_a_request_that_got_no_status_is_not_resent(server, chat):
    hold = threading.Event()
    server.routes[":streamRunSession"] = lambda _: hold.wait(60) and Response(HELLO)
    failure = await chat(timeout=0.3).send("Hi")
    hold.set()
    await until(lambda: server.turns)
    assert (failure.kind, len(server.turns)) == ("cut", 1)


@pytest.mark.parametrize(
    ("headers", "details", "seconds"),
    [
        ({}, [], 60),
        ({"Retry-After": "7"}, [], 7),
        ({"Retry-After": "86400"}, [], 300),
        ({"Retry-After": "nan"}, [], 60),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}, [], 0),
        ({}, [7, {"retryDelay": "2.5s"}], 2.5),
    ],
)
async def test_a_429_from_ces_says_how_long_to_wait_and_is_not_resent(
    server, chat, headers, details, seconds
):
    server.reply(error(429, "Quota", *details), status=429, headers=headers)
    assert (await chat().send("Hi")).retry_after == seconds
    assert len(server.turns) == 1


async def test_a_429_from_analytics_is_waited_out(server, chat):
    server.reply(error(429, "Quota"), status=429, headers={"Retry-After": "0"})
    server.reply([answer("Yes")])
    assert not await chat(DATA_AGENT).send("Hi")
    assert server.turns[0].body == server.turns[1].body
