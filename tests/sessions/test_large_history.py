"""A history that is resent with each question gets one offer of /fresh, once it is large."""

from contextlib import aclosing

import pytest

from models.inputs import Say
from tests.support.server import APP, DATA_AGENT, Response
from tests.transport.frames import answer, output
from tests.voice.switchboard import open_session
from tui.core.changes import Remark

LONG = "word " * 80_000


@pytest.mark.parametrize(
    ("target", "settings", "offers"),
    [
        (DATA_AGENT, {}, [0, 0, 1, 1]),
        (DATA_AGENT, {"stored_conversation": True}, [0, 0, 0, 0]),
        (APP, {}, [0, 0, 0, 0]),
    ],
)
async def test_fresh_is_offered_during_the_session(server, monkeypatch, target, settings, offers):
    monkeypatch.setattr("tui.core.session.REMARK_DELAY_SECONDS", 0)
    server.routes["/conversations"] = Response({})
    changes, counts = [], []
    async with aclosing(open_session(server.url, target, **settings)) as session:
        session.subscribe(changes.append)
        for _ in offers:
            server.reply([output(text=LONG) if target == APP else answer(LONG)])
            session.send(Say("More"))
            await session.idle()
            counts.append(sum(isinstance(one, Remark) and "/fresh" in one.text for one in changes))
    assert counts == offers
