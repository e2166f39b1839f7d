"""A client tool whose back end is a URL."""

import threading

import pytest

from models.errors import BackEndError, InputError
from models.inputs import ToolCall
from tests.support.server import Response
from tui.config import Secret, Tool, load_config
from tui.services.tool_url import post_call

CALL = ToolCall("stock", {"sku": "é1"})


def tool(server, key="Bearer ${SHOP_KEY}", **settings):
    return Tool(url=f"{server.url}/stock?v=2", headers={"X-Key": Secret(key)}, **settings)


@pytest.fixture(autouse=True)
def secrets(monkeypatch):
    monkeypatch.setenv("SHOP_KEY", "shop-secret")
    monkeypatch.setenv("CALLBOARD_ACCESS_TOKEN", "google-token")


async def test_the_arguments_are_posted_with_the_headers_and_no_token(server):
    server.routes["/stock"] = lambda request: Response({"seen": request.headers["x-key"]})
    assert await post_call(tool(server), CALL) == '{"seen": "Bearer [secret]"}'
    [request] = server.requests
    assert (request.path, request.json) == ("/stock?v=2", CALL.args)
    assert request.headers["x-key"] == "Bearer shop-secret"
    assert "google-token" not in str(request.headers)


@pytest.mark.parametrize(
    ("response", "problem"),
    [
        (Response(b"bad shop-secret", 503), r"HTTP status 503. bad \[secret\]"),
        (Response(status=307, headers={"Location": "/stock"}), "Redirects are not followed"),
        (Response(b"{", cut=True), "no whole answer"),
        (Response(b" " * (3 << 20)), "more than 1 MB"),
        (Response(b"\xff"), "UTF-8"),
    ],
)
async def test_a_failure_is_told_and_never_retried(server, response, problem):
    server.routes["/stock"] = response
    with pytest.raises(BackEndError, match=problem) as raised:
        await post_call(tool(server), CALL)
    assert len(server.requests) == 1 and "127.0.0.1" not in raised.value.summary


async def test_a_slow_answer_is_given_up(server):
    released = threading.Event()
    server.routes["/stock"] = Response(iter([b"{", released]))
    with pytest.raises(BackEndError, match=r"within 0\.2 s"):
        await post_call(tool(server, timeout=0.2), CALL)
    released.set()


@pytest.mark.parametrize(
    ("key", "problem"),
    [
        ("${NOT_SET}", "Set the variable NOT_SET"),
        ("${CALLBOARD_ACCESS_TOKEN}", "for Google alone"),
        ("a\r\nHost: b", "one line"),
    ],
)
async def test_nothing_is_sent_with_a_bad_header(server, key, problem):
    with pytest.raises(BackEndError, match=problem):
        await post_call(tool(server, key), CALL)
    assert not server.requests


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ('url = "http://shop.example/a"', "must use https"),
        ('url = "http://localhost@shop.example/"', "no user name"),
        ('url = "file:///a"', "http"),
        ('url = "https://shop.example"\ncommand = ["a"]', "either"),
        ('headers.A = "b"', "need a `url`"),
    ],
)
def test_an_unsafe_url_is_refused_with_the_config(tmp_path, keys, problem):
    (tmp_path / "c.toml").write_text(f'[profiles.a]\ntarget = "x"\n[profiles.a.tools.t]\n{keys}')
    with pytest.raises(InputError, match=problem):
        load_config(tmp_path / "c.toml")


def test_headers_are_not_inherited_by_another_address(tmp_path):
    (tmp_path / "c.toml").write_text("""
        [profiles.a]
        target = "x"
        tools.t = { url = "https://a.example", headers.Key = "${K}", timeout = 5 }
        [profiles.b]
        extends = "a"
        tools.t.url = "https://b.example"
    """)
    inherited = load_config(tmp_path / "c.toml").profiles["b"].tools["t"]
    assert (inherited.headers, inherited.timeout) == ({}, 5)
