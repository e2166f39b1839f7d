"""A call's socket fails as a request does."""

import pytest

from models.errors import ServiceError
from tests.voice.switchboard import Switchboard, open_session
from tui.core.headless_call import dialer
from tui.services.redaction import MAX_SERVER_WORDS


@pytest.fixture
async def switchboard():
    async with Switchboard() as running:
        yield running


async def failure_of_a_call(session):
    with pytest.raises(ServiceError) as caught:
        socket = await dialer(session)(session.log.recent(), False)
        try:
            await socket.receive()
        finally:
            await socket.aclose()
    return caught.value.failure


@pytest.mark.parametrize("how", ["handshake", "close"])
async def test_after_a_denied_call_the_next_signs_in_anew(switchboard, monkeypatch, how):
    if how == "handshake":
        switchboard.refuse = lambda connection: connection.respond(403, "")
    switchboard.script = lambda line: line.socket.close(1008, "permission_denied")
    monkeypatch.setenv("CALLBOARD_ACCESS_TOKEN", "first-token")
    session = open_session(switchboard.url)
    await failure_of_a_call(session)
    monkeypatch.setenv("CALLBOARD_ACCESS_TOKEN", "second-token")
    await failure_of_a_call(session)
    sent = [handshake.headers["Authorization"] for handshake in switchboard.handshakes]
    assert sent == ["Bearer first-token", "Bearer second-token"]


async def test_the_words_of_an_error_frame_are_shortened(switchboard):
    switchboard.script = lambda line: line.send({"error": {"message": "x" * 50_000}})
    failure = await failure_of_a_call(open_session(switchboard.url))
    assert failure.server_words == "x" * MAX_SERVER_WORDS
