"""A call's socket fails as a request does."""

import asyncio
from contextlib import aclosing

import pytest

from models.errors import ServiceError
from tests.support.server import APP
from tests.support.waiting import until
from tests.voice.switchboard import COMPLETED, Switchboard, call_once
from tui.config import Profile
from tui.services.ces.bidi import open_socket
from tui.services.transport.redaction import MAX_SERVER_WORDS


@pytest.fixture
async def switchboard():
    async with Switchboard() as running:
        yield running


STALE = "Request had invalid authentication credentials. Expected OAuth 2 access token"
NO_QUOTA_PROJECT = (
    "Your application is authenticating by using local Application Default Credentials. "
    "The ces.googleapis.com API requires a quota project, which is not set by default."
)
TRACE = "Request trace id: 0123456789abcdef, [ORIGINAL ERROR] "


@pytest.fixture
def robot(key_file):
    return {"credentials": str(key_file), "trust_endpoint": True}


async def failure_of(call):
    with pytest.raises(ServiceError) as caught:
        await call
    return caught.value.failure


def bearers(switchboard):
    return [handshake.headers["Authorization"] for handshake in switchboard.handshakes]


async def open_call(agent):
    profile = Profile(target=APP)
    return aclosing(await open_socket(agent.service, profile, agent.log.recent()))


async def first_frame(agent):
    async with await open_call(agent) as socket:
        return await socket.receive()


@pytest.mark.parametrize("how", ["handshake", "close"])
async def test_after_a_denied_call_the_next_signs_in_anew(switchboard, chat, robot, how):
    if how == "handshake":
        switchboard.refuse = lambda connection: connection.respond(403, "")
    switchboard.script = lambda line: line.socket.close(1008, "permission_denied")
    agent = chat(endpoint=switchboard.url, **robot)
    for _ in range(2):
        await failure_of(first_frame(agent))
    assert bearers(switchboard) == ["Bearer minted-1", "Bearer minted-2"]


async def test_the_words_of_an_error_frame_are_shortened(switchboard):
    switchboard.script = lambda line: line.send({"error": {"message": "x" * 50_000}})
    assert (await failure_of(call_once(switchboard.url))).server_words == "x" * MAX_SERVER_WORDS


@pytest.mark.parametrize("reason", [STALE, f"{TRACE}generic::unauthenticated: com.google"])
async def test_a_stale_token_is_replaced_and_the_input_arrives_once(
    switchboard, chat, robot, reason
):
    async def script(line):
        await until(lambda: line.inputs)
        stale = line is switchboard.lines[0]
        await (line.socket.close(1008, reason) if stale else line.send(COMPLETED))

    switchboard.script = script
    async with await open_call(chat(endpoint=switchboard.url, **robot)) as socket:
        receiving = asyncio.create_task(socket.receive())
        for number in range(20):  # some are sent while the socket is being replaced
            await socket.send({"inputs": [{"text": str(number)}]})
            await asyncio.sleep(0.003)
        assert (await receiving)[0] == COMPLETED
        await until(lambda: {"text": "19"} in switchboard.lines[1].inputs)
    assert switchboard.lines[1].inputs == [{"text": str(number)} for number in range(20)]
    assert bearers(switchboard) == ["Bearer minted-1", "Bearer minted-2"]


async def test_a_token_is_replaced_only_once(switchboard, robot):
    switchboard.script = lambda line: line.socket.close(1008, STALE)
    assert "expired" in (await failure_of(call_once(switchboard.url, **robot))).cause
    assert len(switchboard.handshakes) == 2


@pytest.mark.parametrize("status", [200, 400, 404, 426, 502, 503])
async def test_a_refused_handshake_sent_nothing_and_blames_no_id(switchboard, status):
    switchboard.refuse = lambda connection: connection.respond(status, "No.")
    failure = await failure_of(call_once(switchboard.url))
    assert failure.cause.endswith(f"(HTTP {status}). Nothing was sent.")
    assert failure.advice.startswith("This host may not serve voice calls")
    assert failure.server_words == "No."


@pytest.mark.parametrize(
    ("reason", "cause"),
    [
        (NO_QUOTA_PROJECT, "need a quota project"),
        ("Caller does not have required permission to use project shop. " * 2, "charge quota"),
        ("An API has not been used in project 32555940559 before", "need a quota project"),
        ("An API has not been used in project 42 before or it is disabled", "is not enabled"),
        ("Permission 'ces.sessions.bidiRunSession' denied on resource '//ces", "lack a permission"),
        ("[ORIGINAL ERROR] generic::not_found: com.google.cloud.ai.ces", "nothing by that name"),
        (f"{TRACE}generic::permission_denied: {NO_QUOTA_PROJECT}", "close code 1008"),
        (f"{TRACE}{'x' * 30} has not been used in project 32555940559 before", "close code 1008"),
        ("", "close code 1008"),
    ],
)
async def test_a_close_reason_gives_the_right_cause_or_none(switchboard, reason, cause):
    switchboard.script = lambda line: line.socket.close(1008, reason[:123])
    failure = await failure_of(call_once(switchboard.url))
    assert cause in failure.cause
    assert ("--role" in failure.advice) == (cause == "lack a permission")
    assert failure.server_words == reason[:123]
