import json

import pytest

from tests.support.server import APP, Response
from tests.transport.frames import output


@pytest.fixture
def write(tmp_path):
    """Write text, bytes or JSON to a file below the current folder, and return its name."""

    def run(name, content):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return run


@pytest.fixture
def check(cli, server):
    """Run `check` against the loopback server."""
    return lambda *words, target=APP: cli("check", target, *words, "--endpoint", server.url)


@pytest.fixture
def agent(server):
    """Make the server an agent whose reply is a function of the text: words, or a Response."""

    def become(reply):
        def turn(request):
            given = reply(request.json["inputs"][-1].get("text"))
            if isinstance(given, Response):
                return given
            return Response([output(text=given, turnCompleted=True)])

        server.routes[":streamRunSession"] = turn

    return become
