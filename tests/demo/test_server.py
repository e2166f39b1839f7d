import subprocess
import sys
import threading

import httpx
import pytest

from tests.demo.talking import APP, CHAT, new_session
from tests.demo.test_call import calling
from tests.support.waiting import until
from tui.demo.server import DemoServer


@pytest.mark.parametrize("path", [CHAT, f"{new_session()}:streamRunSession"], ids=["chat", "ces"])
@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"\xff",
        b"[]",
        b'{"inputs": [], "messages": []}',
        b'{"inputs": [{"text": 1}], "messages": [{"userMessage": {"text": 1}}]}',
        b'{"inputs": [{"audio": ""}], "messages": [{"systemMessage": {}}]}',
        pytest.param(b"[" * 100_000, id="deep"),
    ],
)
def test_a_bad_request_gets_googles_error(http, path, body):
    response = http.post(path, content=body)
    assert response.status_code == response.json()["error"]["code"] == 400


@pytest.mark.parametrize("path", ["nothing", f"{APP}/tools/nothing"])
def test_what_is_not_there_is_not_found(http, path):
    assert http.get(path).json()["error"]["status"] == "NOT_FOUND"


async def test_closing_ends_turns_and_calls_silently(http, capfd):
    before = set(threading.enumerate())
    body = {"messages": [{"userMessage": {"text": "Help"}}]}
    with (
        DemoServer(pace=10_000) as slow,
        calling(slow),
        http.stream("POST", f"{slow.url}/v1/{CHAT}", json=body),
    ):
        slow.close()
        await until(lambda: set(threading.enumerate()) <= before)
    with pytest.raises(httpx.ConnectError):
        http.get(slow.url)
    assert capfd.readouterr() == ("", "")


def test_starting_imports_nothing_heavy():
    program = (
        "import sys, tui.demo.agents, tui.demo.server as s; s.DemoServer().close();"
        "print(*{'numpy', 'PIL', 'sqlite3', 'websockets', 'soundfile'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b""
