import asyncio
import json
from types import SimpleNamespace

import pytest

from models import events as ev
from models.entries import Reply, Speech
from models.inputs import Answer, Dtmf, Say, SetVariables, Trigger
from tests.support.sending import send
from tests.support.server import Response
from tests.support.waiting import until
from tests.voice.signals import hiss, noise
from tests.voice.switchboard import COMPLETED, audio, open_session, output
from tui.core.headless_call import headless_call
from tui.core.session import Opening
from tui.services.ces import bidi
from tui.voice import call as call_module

TOKEN = "a-token-for-the-test"


@pytest.fixture(autouse=True)
def hurried(monkeypatch):
    monkeypatch.setattr(call_module, "RECONNECT_DELAYS", (0, 0))
    monkeypatch.setattr(call_module, "GAP_SECONDS", 0.1)
    monkeypatch.setattr(call_module, "REDIAL_SECONDS", 0.01)


@pytest.fixture
async def place():
    calls = []

    def place(session, record_microphone=False):
        session.opening = Opening(records_microphone=record_microphone)
        calls.append(session.start_call())
        return calls[-1]

    yield place
    for call in calls:
        call.hang_up()
        await call.ended()


def kinds(session):
    return [record.kind for record in session.log.recent()]


def state(session):
    return session.conversation.turn.state


async def test_inputs_wait_for_the_socket_and_only_unlogged_silence_goes_between(
    switchboard, place
):
    settings = {"input_encoding": "MULAW", "input_rate": 8000, "noise_suppression": "high"}
    session = open_session(switchboard.url, **settings)
    place(session, record_microphone=True)
    session.send(SetVariables({"tier": "gold"}), Say("Hello"))
    session.send(Dtmf("1#"))
    line = await switchboard.line()
    await line.more_chunks()
    assert switchboard.handshakes[0].path == (
        "/ws/google.cloud.ces.v1.SessionService/BidiRunSession/locations/us"
    )
    assert line.config["inputAudioConfig"] == {
        "audioEncoding": "MULAW",
        "sampleRateHertz": 8000,
        "noiseSuppressionLevel": "high",
    }
    assert line.inputs == [
        {"variables": {"tier": "gold"}, "willContinue": True},
        {"text": "Hello"},
        {"dtmf": "1#"},
    ]
    assert set(line.chunks) == {b"\xff" * 640}
    assert kinds(session) == ["start", "note", "sent", "sent"]


@pytest.mark.parametrize("recorded", [False, True])
async def test_speech_is_logged_only_when_asked(switchboard, session, place, recorded):
    place(session, record_microphone=recorded).uplink.say_recording(pcm := noise(0.2))
    line = await switchboard.line()
    await until(lambda: pcm in line.sound)
    await session.log.flush()
    assert kinds(session).count("sent") == (3 if recorded else 0)


async def test_speech_waits_behind_silence_until_a_tool_is_answered(switchboard, session, place):
    call = place(session)
    session.send(Say("Order?"))
    line = await switchboard.line()
    await line.send(output(toolCalls={"toolCalls": [{"id": "1", "displayName": "find"}]}))
    await until(lambda: state(session) == "waiting")
    await line.more_chunks(2)
    call.uplink.say_recording(pcm := noise(0.1))
    await line.more_chunks()
    assert not any(line.sound)
    send(session, Answer.result(session.conversation.pending[0].call, "shipped"))
    await until(lambda: pcm in line.sound)
    assert line.inputs[-1]["toolResponses"]["toolResponses"][0]["id"] == "1"


@pytest.mark.parametrize("how", ["goAway", "drop", "expired token"])
async def test_it_reconnects_and_repeats_nothing(switchboard, place, monkeypatch, how):
    monkeypatch.setenv("CALLBOARD_ACCESS_TOKEN", TOKEN)
    session = open_session(switchboard.url)
    place(session)
    session.send(Trigger("welcome"))
    first = await switchboard.line()
    await first.send(output(text="Hi"), COMPLETED)
    await until(lambda: first.inputs and state(session) == "done")
    monkeypatch.setenv("CALLBOARD_ACCESS_TOKEN", "a-fresher-token")
    if how == "goAway":
        await first.send({"goAway": {}})
    elif how == "drop":
        first.socket.transport.abort()
    else:
        await first.socket.close(1008, "generic::unauthenticated: expired")
    second = await switchboard.line(1)
    session.send(Say("Still there?"))
    await until(lambda: second.inputs)
    assert second.inputs == [{"text": "Still there?"}]
    assert second.config == first.config
    token = "a-fresher-token" if how == "expired token" else TOKEN
    assert switchboard.handshakes[1].headers["Authorization"] == f"Bearer {token}"
    assert "failure" not in kinds(session)


async def test_it_outlasts_an_outage_with_the_token_that_it_has(
    switchboard, server, key_file, place
):
    session = open_session(switchboard.url, credentials=str(key_file), trust_endpoint=True)
    call, first = place(session), await switchboard.line()
    server.routes["/token"] = Response(b"{", cut=True)
    switchboard.refuse = lambda connection: connection.respond(503, "")
    first.socket.transport.abort()
    await until(lambda: len(switchboard.handshakes) > 8)
    switchboard.refuse = lambda connection: None
    await until(lambda: call.state == "open")
    tokens = {handshake.headers["Authorization"] for handshake in switchboard.handshakes}
    assert tokens == {"Bearer minted-1"}


async def test_an_outage_that_lasts_does_not_claim_that_nothing_was_sent(
    switchboard, session, place, monkeypatch
):
    monkeypatch.setattr(call_module, "OUTAGE_SECONDS", 0.05)
    call = place(session)
    session.send(Say("Pay"))
    line = await switchboard.line()
    await until(lambda: line.inputs)
    switchboard.refuse = lambda connection: connection.respond(503, "")
    line.socket.transport.abort()
    await call.ended()
    assert "may have run" in call.failure.advice
    assert "Nothing was sent" not in str(call.failure)


def keeping_alive(frame, *first):
    """Return a script that sends some frames, and then one frame again and again."""

    async def script(line):
        await until(lambda: line.chunks)
        await line.send(*first)
        while True:
            await line.send(frame)
            await asyncio.sleep(0.01)

    return script


HISS, TINY_ZEROS = audio(hiss(0.1, 100)), audio(bytes(20))
SPOKEN = output(text="One moment."), audio(noise(0.1))
FIND = output(toolCalls={"toolCalls": [{"id": "1", "displayName": "find"}]})


@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        (keeping_alive(HISS), "failed"),
        (keeping_alive(TINY_ZEROS, *SPOKEN), "failed"),
        (keeping_alive(HISS, *SPOKEN, COMPLETED), "done"),
        (keeping_alive(COMPLETED, *SPOKEN), "done"),
        (keeping_alive(TINY_ZEROS, *SPOKEN, FIND), "waiting"),
    ],
    ids=["no reply", "no completion", "noise after", "completions", "tool call"],
)
async def test_keep_alives_do_not_keep_a_turn_open(switchboard, script, outcome):
    switchboard.script = script
    timeout = 0.3 if outcome == "failed" else 60
    session = open_session(switchboard.url, timeout=timeout, reply_wait=0.2)
    async with headless_call(session) as call, asyncio.timeout(15):
        session.send(Say("Hello"))
        await call.quiet()
        assert state(session) == outcome


async def test_reconnections_are_bounded(switchboard, session, place):
    switchboard.script = lambda line: line.socket.close(1011, "internal")
    call = place(session)
    await call.ended()
    assert len(switchboard.lines) == 3
    assert "keeps dropping" in call.failure.cause
    assert session.voice_call is None


async def test_a_turn_lost_in_a_drop_fails_and_the_call_goes_on(
    switchboard, session, place, monkeypatch
):
    monkeypatch.setattr(call_module, "RESUME_SECONDS", 0.1)
    call = place(session)
    session.send(Say("Pay"))
    first = await switchboard.line()
    await until(lambda: first.inputs)
    switchboard.script = keeping_alive(HISS)
    first.socket.transport.abort()
    await until(lambda: state(session) == "failed")
    assert (call.state, (await switchboard.line(1)).inputs) == ("open", [])


@pytest.mark.parametrize(
    ("frames", "code", "reason"),
    [
        ([{"endSession": {}}], 1000, ""),
        ([output(payload={"transferToNga": "projects/p/locations/us/apps/b"})], 1011, ""),
        ([COMPLETED], 1007, "generic::failed_precondition: over"),
    ],
    ids=["endSession", "transfer", "failed precondition"],
)
async def test_a_normal_ending_keeps_the_trailing_sound(
    switchboard, session, place, monkeypatch, frames, code, reason
):
    monkeypatch.setattr(call_module, "GAP_SECONDS", 20)
    call = place(session)
    session.send(Say("Bye"))
    line = await switchboard.line()
    await until(lambda: line.inputs)
    await line.send(output(text="Goodbye"), *frames, audio(noise(0.5)))
    await line.socket.close(code, reason)
    await call.ended()
    assert (call.failure, state(session), len(switchboard.lines)) == (None, "done", 1)
    assert session.conversation.latest(Speech).seconds == 0.5
    assert session.conversation.latest(Reply).text == "Goodbye"


async def test_it_hangs_up_after_the_end_though_keep_alives_go_on(switchboard, session, place):
    async def script(line):
        await line.send({"endSession": {}})
        while True:
            await line.send(output())
            await asyncio.sleep(0.01)

    switchboard.script = script
    call = place(session)
    await call.ended()
    assert call.failure is None


@pytest.mark.parametrize(
    ("code", "reason", "words"),
    [
        (1008, "Permission 'ces.sessions.bidiRunSession' denied", "roles/ces.client"),
        (1007, "generic::invalid_argument: rate", "audio settings"),
        (1011, "generic::resource_exhausted: Run", "quota"),
        (1000, "", "middle of a turn"),
    ],
)
async def test_a_close_code_becomes_a_cause_and_a_next_step(
    switchboard, session, place, code, reason, words
):
    switchboard.script = lambda line: line.socket.close(code, reason)
    call = place(session)
    session.send(Say("Hello"))
    await call.ended()
    failure = session.conversation.latest(ev.Failed).failure
    assert words in str(failure)
    assert reason in failure.server_words
    assert (failure.status, state(session), len(switchboard.lines)) == (code, "failed", 1)


@pytest.mark.parametrize(
    ("data", "words"),
    [("<html>", "not JSON"), ('{"a":' * 200, "nested deeper"), (" " * 5000, "above the limit")],
    ids=["not JSON", "deep", "large"],
)
async def test_a_frame_past_the_limits_ends_the_call(
    switchboard, session, place, monkeypatch, data, words
):
    monkeypatch.setattr(bidi, "MAX_FRAME_SIZE", 4000)
    switchboard.script = lambda line: line.socket.send(data.encode())
    call = place(session)
    await call.ended()
    assert words in call.failure.cause


async def test_the_token_passes_no_redirect_or_proxy_and_reaches_no_record(
    switchboard, server, place, monkeypatch
):
    def redirect(connection):
        response = connection.respond(307, "")
        response.headers["Location"] = f"/elsewhere?{TOKEN}"
        return response

    switchboard.refuse = redirect
    monkeypatch.setenv("CALLBOARD_ACCESS_TOKEN", TOKEN)
    monkeypatch.setenv("HTTPS_PROXY", server.url)
    session = open_session(switchboard.url)
    call = place(session)
    await call.ended()
    assert "redirected" in call.failure.cause
    assert len(switchboard.handshakes) == 1
    assert TOKEN not in json.dumps([record.data for record in session.log.recent()])


async def test_an_address_that_takes_no_call_fails_the_input_that_waited(server, place):
    session = open_session(server.url.replace("http", "https"))
    call = place(session)
    session.send(Say("Hello"))
    await call.ended()
    assert (call.failure.kind, state(session)) == ("network", "failed")


async def test_hanging_up_does_not_wait_for_a_deaf_server(switchboard, session, place):
    call = place(session)
    session.send(Say("Hello"))
    line = await switchboard.line()
    await until(lambda: line.inputs)
    line.socket.transport.pause_reading()
    call.hang_up()
    await call.ended()
    line.socket.transport.abort()
    assert (state(session), session.voice_call) == ("stopped", None)


async def test_an_input_is_sent_only_once_it_is_stored(switchboard, session, place, gate):
    place(session)
    line = await switchboard.line()
    session.log.archive = SimpleNamespace(append=lambda *_: gate.wait(20), release=lambda: None)
    session.send(Say("Hello"))
    await line.more_chunks()
    assert line.inputs == []
    gate.set()
    await until(lambda: line.inputs == [{"text": "Hello"}])
