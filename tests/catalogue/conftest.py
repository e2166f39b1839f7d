from contextlib import AsyncExitStack, aclosing

import pytest

from models.targets import parse_target
from tests.support.server import APP
from tests.transport.conftest import no_pauses
from tui.config import Profile
from tui.services.connect import connect, new_start

__all__ = ["no_pauses"]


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
