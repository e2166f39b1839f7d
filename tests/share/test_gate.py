"""Who may reach the page: the link, the Host and the Origin, TLS and a proxy."""

import asyncio
import signal
import socket
import ssl
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
import trustme
from websockets.exceptions import ConnectionClosed, InvalidStatus

from models.errors import InputError
from tests.share.serving import configure, free_port, hello, open_socket, serving, visiting
from tests.support.command import CALLBOARD, run
from tui.cli.common.endings import Signals
from tui.config import Share
from tui.share import limits, server
from tui.share.address import Address


async def get(url, path=None, **headers):
    """The status, the headers and the body. Nothing tidies the path or the Host."""
    parts = urlsplit(url)
    reader, writer = await asyncio.open_connection(parts.hostname, parts.port)
    lines = "".join(f"{k}: {v}\r\n" for k, v in ({"Host": parts.netloc} | headers).items())
    writer.write(f"GET {path or parts.path} HTTP/1.1\r\n{lines}\r\n".encode())
    head, _, body = (await reader.read()).partition(b"\r\n\r\n")
    writer.close()
    return int(head.split()[1]), head.decode(), body


async def test_nothing_is_served_without_the_whole_link():
    async with serving() as url:
        path = urlsplit(url).path
        assert urlsplit(url).hostname == "127.0.0.1"
        assert len(path) >= 24
        assert (await get(url))[0] == (await get(url + "page.js"))[0] == 200
        wrong = ["/", "/page.js", "/%00", f"{path[:-2]}/", f"{path[:-1]}x/", f"/x{path}"]
        beyond = [f"{path}../files.py", f"{path}%2e%2e/files.py", f"{path}page.html"]
        assert {(await get(url, one))[0] for one in wrong + beyond} == {404}
        with pytest.raises(InvalidStatus, match="404"):
            await open_socket(url[:-2] + "/")
        status, head, _ = await get(url, path[:-1])
        assert (status, f"Location: {path[1:]}" in head) == (307, True)


async def test_another_host_or_origin_is_refused():
    async with serving() as url:
        port = urlsplit(url).port
        assert (await get(url, Host=f"localhost:{port}"))[0] == 200
        for headers in (
            {"Host": f"rebound.test:{port}"},
            {"Host": "127.0.0.1:1"},
            {"Origin": "null"},
        ):
            assert (await get(url, **headers))[0] == 403
        for origin in (
            None,
            "null",
            "http://other.test",
            "http://127.0.0.1:1",
            f"https://127.0.0.1:{port}",
        ):
            with pytest.raises(InvalidStatus, match="403"):
                await open_socket(url, origin=origin)


async def test_the_page_may_load_only_itself_and_is_small():
    configure('[profiles.p]\ntarget = "demo:support"\ntitle = "<b>Shop</b>"\ncolour = "#ffd400"')
    async with serving("p") as url:
        _, head, body = await get(url)
        for part in ("default-src 'none'", "frame-ancestors 'none'", "no-store", "same-origin"):
            assert part in head
        assert b"&lt;b&gt;Shop" in body
        assert b"--brand: #ffd400; --on-brand: #000" in body
        names = ["", *server.scripts()]
        loaded = [await get(url + name, **{"Accept-Encoding": "gzip"}) for name in names]
        assert sum(len(head) + len(body) for _, head, body in loaded) < 30_000


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"host": "0.0.0.0"}, "--plain-http"),
        ({"host": "192.0.2.7", "public_url": "https://demo.test"}, "--plain-http"),
        ({"public_url": "http://demo.test"}, "--plain-http"),
        ({"public_url": "demo.test"}, "must be an http"),
        ({"public_url": "https://me@demo.test"}, "must be an http"),
        ({"certificate": "missing.pem"}, "No such file"),
        ({"certificate": __file__}, "PEM files"),
        ({"private_key": "key.pem"}, "needs its certificate"),
    ],
)
def test_unsafe_or_broken_settings_are_refused_before_anything_listens(settings, words):
    with pytest.raises(InputError, match=words):
        Address(Share(**settings))


def test_a_link_for_every_interface_names_this_computer():
    address = Address(Share(host="0.0.0.0", port=8000, plain_http=True))
    own = f"http://{socket.gethostname().lower()}:8000"
    assert (address.base_url, address.is_local) == (own, False)
    assert address.origins("192.0.2.7") == {own, "http://192.0.2.7:8000"}


async def test_tls_is_served_with_the_given_certificate(tmp_path):
    authority, trusting = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(trusting)
    authority.issue_cert("127.0.0.2").private_key_and_cert_chain_pem.write_to_path("both.pem")
    configure('[share]\nhost = "127.0.0.2"\ncertificate = "both.pem"')
    async with serving() as url, visiting(url, ssl=trusting) as page:
        assert url.startswith("https://127.0.0.2:")
        await page.say("When are you open?", "Saturday")


async def test_a_proxy_may_keep_or_change_the_host_and_the_path():
    port = free_port()
    configure(f'[share]\nport = {port}\npublic_url = "https://Demo.test:443/agent/"')
    async with serving() as url:
        assert url.startswith("https://demo.test/agent/")
        inner = f"http://127.0.0.1:{port}{urlsplit(url).path}"
        assert (await get(inner, Host="demo.test"))[0] == 200
        async with visiting(inner.replace("/agent", ""), origin="https://demo.test") as page:
            assert page.state["title"] == "Garden support"
        with pytest.raises(InvalidStatus, match="403"):
            await open_socket(inner, origin="http://demo.test")


async def test_browsers_past_the_limit_are_turned_away():
    configure("[share]\nmax_browsers = 1")
    async with serving() as url, visiting(url), open_socket(url) as second:
        await second.wait_closed()
        assert second.close_code == 4001


async def test_silent_connections_give_way_to_a_visitor(monkeypatch):
    monkeypatch.setattr(server, "MOST_UNIDENTIFIED", 3)
    async with serving() as url:
        silent = [await asyncio.open_connection("127.0.0.1", urlsplit(url).port) for _ in range(3)]
        async with visiting(url):
            assert await asyncio.wait_for(silent[0][0].read(), 5) == b""


async def test_too_many_requests_are_refused_and_delay_no_other_client(monkeypatch):
    monkeypatch.setattr(limits, "REQUESTS_A_SECOND", 4)
    monkeypatch.setattr(limits, "LONGEST_REQUEST_WAIT", 0)
    async with serving() as url:
        unlinked = await asyncio.gather(*(get(url, "/wrong/") for _ in range(20)))
        assert {status for status, *_ in unlinked} == {404, 429}
        async with visiting(url) as page:
            sockets = await asyncio.gather(
                *(open_socket(url) for _ in range(20)), return_exceptions=True
            )
            assert any("429" in str(one) for one in sockets if isinstance(one, InvalidStatus))
            async with visiting(url, local_addr=("127.0.0.2", 0)):
                await page.say("When are you open?", "Saturday")


def test_requests_past_the_rate_wait_their_turn(monkeypatch):
    monkeypatch.setattr(limits, "time", SimpleNamespace(monotonic=lambda: 0))
    schedule = limits.RequestSchedule()
    waits = [schedule.book("one") for _ in range(700)]
    assert (waits[198], waits[399], waits[601]) == (0, pytest.approx(1), None)
    assert schedule.book("another") == 0
    limits.time.monotonic = lambda: 3
    assert schedule.book("one") == 0


def test_a_signal_that_is_sent_twice_at_once_interrupts_once():
    numbers, interrupts = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP), []
    handlers = [signal.signal(number, signal.SIG_DFL) for number in numbers]
    try:
        Signals().listen()
        signal.signal(signal.SIGINT, lambda number, _: interrupts.append(number))
        signal.raise_signal(signal.SIGTERM)
        signal.raise_signal(signal.SIGTERM)
    finally:
        for number, handler in zip(numbers, handlers, strict=True):
            signal.signal(number, handler)
    assert interrupts == [signal.SIGINT]


async def test_the_command_prints_its_link_and_ends_it_on_a_signal():
    pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.PIPE}
    arguments = "share", "demo:support", "--no-screen", "--host", "127.0.0.2", "--verbose"
    process = await asyncio.create_subprocess_exec(CALLBOARD, *arguments, **pipes)
    try:
        word, url = (await process.stdout.readline()).decode().split()
        assert (word, urlsplit(url).hostname) == ("try", "127.0.0.2")
        async with open_socket(url) as connection:
            await connection.send(hello())
            await connection.recv()
            process.terminate()
            with pytest.raises(ConnectionClosed, match="4000"):
                await connection.recv()
        rest, said = await asyncio.wait_for(process.communicate(), 20)
    finally:
        if process.returncode is None:
            process.kill()
    assert (process.returncode, rest) == (143, b"")
    assert b"your credentials, data access and quota" in said
    assert url.split("/")[3].encode() not in said


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as busy:
        done = run("share", "demo:support", "--no-screen", "--port", busy.getsockname()[1])
    assert (done.returncode, done.stdout) == (2, "")
    assert "Cannot listen on 127.0.0.1, port" in done.stderr
