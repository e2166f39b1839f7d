import json
from contextlib import AsyncExitStack, aclosing

import pytest
from msgspec import to_builtins

from models.inputs import Say
from models.records import Record
from models.targets import parse_target
from tests.support.sending import send
from tests.support.server import APP, Response
from tui.config import Profile
from tui.conversation.log import Log
from tui.core.session import Session
from tui.services.connect import connect, new_start
from tui.services.translate import translator
from tui.services.transport import client


class Chat:
    """A session with the test server."""

    def __init__(self, profile, earlier=()):
        self.target = parse_target(profile.target)
        self.start = new_start(self.target, profile)
        self.service = connect(self.target, profile, self.start)
        self.log = Log([*earlier, Record(0, "start", to_builtins(self.start))], translator)
        self.session = Session(self.log, profile, self.service)

    async def send(self, *inputs):
        """Run one exchange, and return its failure if it has one."""
        send(self.session, *(Say(item) if isinstance(item, str) else item for item in inputs))
        await self.session.idle()
        if self.session.conversation.turn.state == "failed":
            return self.session.conversation.turn.entries[-1].failure
        return None

    async def restart(self, **changes):
        self.log.add("start", to_builtins(self.start) | changes)
        await self.log.flush()

    @property
    def received(self):
        return [record.data for record in self.log.recent() if record.kind == "received"]


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(client, "RETRY_PAUSES", (0, 0))


@pytest.fixture
async def chat(server):
    async with AsyncExitStack() as stack:

        def open_chat(target=APP, **settings):
            opened = Chat(Profile(target=target, **{"endpoint": server.url} | settings))
            stack.push_async_exit(aclosing(opened.session))
            return opened

        yield open_chat


@pytest.fixture(scope="session")
def private_key():
    from cryptography.hazmat.primitives.asymmetric import rsa

    return rsa.generate_private_key(65537, 2048)


@pytest.fixture(scope="session")
def private_pem(private_key):
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

    return private_key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()


@pytest.fixture
def key_file(tmp_path, server, private_pem):
    """A service account, whose tokens are minted-1, minted-2 and so on from the test server."""

    def mint(_):
        count = sum(request.path == "/token" for request in server.requests)
        return Response({"access_token": f"minted-{count}", "expires_in": 3600})

    server.routes["/token"] = mint
    path = tmp_path / "clé.json"
    key = {
        "type": "service_account",
        "project_id": "key-project",
        "client_email": "robot@example.com",
        "private_key": private_pem,
        "token_uri": f"{server.url}/token",
    }
    path.write_text(json.dumps(key), encoding="utf-8")
    return path


@pytest.fixture(autouse=True)
def no_metadata_server(monkeypatch):
    """google-auth reads NO_GCE_CHECK on import, which can come before any fixture."""
    monkeypatch.setattr("google.auth.compute_engine._metadata._NO_GCE_CHECK", True)
