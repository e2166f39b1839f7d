from contextlib import AsyncExitStack, aclosing

import pytest

from models.targets import parse_target
from tests.support.server import APP
from tui.config import Profile
from tui.services.connect import connect, new_start
from tui.services.transport import client


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(client, "RETRY_PAUSES", (0, 0))


@pytest.fixture
async def service(server):
    async with AsyncExitStack() as stack:

        def connected(target=APP, **settings):
            profile = Profile(target=target, **{"endpoint": server.url} | settings)
            parsed = parse_target(target)
            opened = connect(parsed, profile, new_start(parsed, profile))
            stack.push_async_exit(aclosing(opened))
            return opened

        yield connected
