"""Sign-in, HTTP and a voice call's socket share one trust and one proxy."""

import json
import shutil
import socket
import ssl
import subprocess
from contextlib import AsyncExitStack, aclosing
from datetime import datetime

import pytest
import trustme

from models.errors import ServiceError
from models.inputs import ToolCall
from tests.support.server import APP, Response
from tests.transport.company_network import (
    HOST,
    Proxy,
    behind_proxy,
    lax_authority,
    secure_server,
    server_context,
)
from tests.voice.switchboard import COMPLETED, Switchboard, call_once
from tui.config import Profile, Tool
from tui.services.network.proxy import choose_proxy
from tui.services.tool_url import post_call
from tui.services.transport import http
from tui.services.transport.client import Client, Request
from tui.services.transport.google_sign_in import _Transport

VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
ALL_WORK = [None, None, None]


@pytest.fixture(autouse=True)
def system_store(tmp_path, monkeypatch):
    """Stand in for the system's trust store, which is slow to load and not a test's to change."""
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)
    path = tmp_path / "system.pem"
    trustme.CA().cert_pem.write_to_path(path)
    monkeypatch.setattr(
        ssl.SSLContext, "set_default_verify_paths", lambda self: self.load_verify_locations(path)
    )
    return path


@pytest.fixture
def authority(tmp_path, monkeypatch):
    authority = lax_authority()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    return authority


@pytest.fixture
async def proxy(monkeypatch):
    async with Proxy() as running:
        monkeypatch.setenv("HTTPS_PROXY", f"http://{running.address}")
        yield running


@pytest.fixture
def connect_all(authority, key_file):
    """Return a function that signs in, fetches and calls over TLS, and returns the failures."""

    async def connect_all(tls=None):
        tls = tls or server_context(authority.issue_cert(HOST))
        server = secure_server(tls)
        server.routes = {"/token": Response({"access_token": "minted"}), APP: Response({})}
        async with AsyncExitStack() as stack:
            switchboard = await stack.enter_async_context(Switchboard(tls))
            switchboard.script = lambda line: line.send(COMPLETED)
            web, calls = (
                behind_proxy(stack.enter_context(server).url),
                behind_proxy(switchboard.url),
            )
            remote_key = key_file.with_name("remote.json")
            key = json.loads(key_file.read_bytes()) | {"token_uri": f"{web}/token"}
            remote_key.write_text(json.dumps(key), encoding="utf-8")
            trusted = {"trust_endpoint": True, "credentials": str(key_file)}
            signer = Client("ces", "us", Profile(target=APP, credentials=str(remote_key)))
            client = Client("ces", "us", Profile(target=APP, endpoint=web, **trusted))
            stack.push_async_exit(aclosing(client))
            steps = signer.headers(), client.fetch(Request(APP, "")), call_once(calls, **trusted)
            return [await failure_of(step) for step in steps]

    return connect_all


async def failure_of(step):
    try:
        await step
    except ServiceError as error:
        return error.failure
    return None


def all_say(failures, *words):
    return all(word in str(failure) for failure in failures for word in words)


async def test_an_authority_in_the_systems_store_is_trusted(
    proxy, connect_all, authority, system_store, monkeypatch
):
    monkeypatch.delenv("SSL_CERT_FILE")
    assert all_say(await connect_all(), "is not trusted", "Nothing was sent", "SSL_CERT_FILE")
    authority.cert_pem.write_to_path(system_store)
    assert await connect_all() == ALL_WORK


@pytest.mark.parametrize("variable", VARIABLES)
async def test_each_variable_adds_an_authority(
    proxy, connect_all, system_store, tmp_path, monkeypatch, variable
):
    path = tmp_path / "authority.pem"
    if variable == "SSL_CERT_DIR":
        if not shutil.which("openssl"):
            pytest.skip("needs openssl")
        subprocess.run(["openssl", "rehash", path := tmp_path], check=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(system_store))
    monkeypatch.setenv(variable, str(path))
    assert await connect_all() == ALL_WORK


async def test_a_missing_certificate_file_is_named(proxy, connect_all, monkeypatch):
    monkeypatch.setenv("CURL_CA_BUNDLE", "missing.pem")
    assert all_say(await connect_all(), "missing.pem", "CURL_CA_BUNDLE")


@pytest.mark.parametrize(
    ("name", "dates", "words"),
    [
        ("other.invalid", {}, "is for another host"),
        (HOST, {"not_after": datetime(2020, 1, 1)}, "is not valid today"),
    ],
)
async def test_a_wrong_certificate_is_refused(proxy, connect_all, authority, name, dates, words):
    assert all_say(await connect_all(server_context(authority.issue_cert(name, **dates))), words)


@pytest.mark.parametrize(
    "variables",
    [
        {"HTTPS_PROXY": "http://{}", "ALL_PROXY": "socks4://127.0.0.1:1"},
        {"HTTPS_PROXY": "{}", "NO_PROXY": "fd00::/8,[::1], ::1,10.0.0.0/8"},
        {"https_proxy": "http://{}/", "socks_proxy": "127.0.0.1:1", "wss_proxy": "127.0.0.1:1"},
        {"ALL_PROXY": "http://{}"},
        {"ALL_PROXY": "socks5://{}"},
        {"all_proxy": "socks://{}/", "HTTP_PROXY": "127.0.0.1:1"},
    ],
    ids=str,
)
async def test_all_three_take_the_same_proxy(proxy, connect_all, monkeypatch, variables):
    monkeypatch.delenv("HTTPS_PROXY")
    for name, value in variables.items():
        monkeypatch.setenv(name, value.format(proxy.address))
    assert await connect_all() == ALL_WORK
    assert proxy.hosts == [HOST] * 3


async def test_an_https_proxy_gets_the_same_trust(connect_all, authority, monkeypatch):
    async with Proxy(server_context(authority.issue_cert("127.0.0.1"))) as proxy:
        monkeypatch.delenv("SSL_CERT_FILE")
        monkeypatch.setenv("CURL_CA_BUNDLE", "authority.pem")
        monkeypatch.setenv("HTTPS_PROXY", f"https://{proxy.address}")
        assert await connect_all() == ALL_WORK


async def test_a_proxys_password_is_sent_and_never_shown(proxy, connect_all, monkeypatch):
    proxy.login = "corp\\me:planted@#/?"
    monkeypatch.setenv("HTTPS_PROXY", f"http://me:planted@{proxy.address}")
    failures = await connect_all()
    assert all_say(failures, "refused to connect", "user name and password")
    assert "planted" not in str(failures)
    for login in (proxy.login, "corp%5Cme:planted%40%23%2F%3F"):
        monkeypatch.setenv("HTTPS_PROXY", f"http://{login}@{proxy.address}")
        assert await connect_all() == ALL_WORK


@pytest.mark.parametrize("scheme", ["http", "socks5"])
async def test_a_proxy_that_refuses_or_is_absent_is_named(proxy, connect_all, monkeypatch, scheme):
    proxy.refusing = True
    monkeypatch.setenv("HTTPS_PROXY", f"{scheme}://{proxy.address}")
    assert all_say(await connect_all(), proxy.address, "refused to connect", "HTTPS_PROXY")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HTTPS_PROXY", f"{scheme}://127.0.0.1:{closed.getsockname()[1]}")
        assert all_say(await connect_all(), "through the proxy", "Nothing was sent")


@pytest.mark.parametrize("scheme", ["http", "socks5"])
async def test_a_proxy_that_stalls_has_been_sent_nothing(proxy, monkeypatch, scheme):
    proxy.stalling = True
    monkeypatch.setattr(http, "CONNECT_SECONDS", 0.05)
    monkeypatch.setenv("HTTPS_PROXY", f"{scheme}://{proxy.address}")
    profile = Profile(target=APP, endpoint=f"https://{HOST}")
    async with aclosing(Client("ces", "us", profile)) as client:
        assert all_say([await failure_of(client.fetch(Request(APP, "")))], "Nothing was sent")


@pytest.mark.parametrize("setting", ["gopher://me:planted@host", "me:planted@host:99999", "a b"])
def test_a_proxy_that_cannot_be_used_is_not_quoted(monkeypatch, setting):
    monkeypatch.setenv("ALL_PROXY", setting)
    with pytest.raises(ServiceError, match="ALL_PROXY cannot be used") as caught:
        choose_proxy(f"https://{HOST}")
    assert "planted" not in str(caught.value)


@pytest.mark.parametrize(
    ("exceptions", "host", "direct"),
    [
        ("*", "a.invalid", True),
        ("x, .Corp.Invalid", "a.corp.invalid", True),
        ("x *.corp.invalid", "a.corp.invalid", True),
        ("corp.invalid", "a.corp.invalid", True),
        ("corp.invalid", "acorp.invalid", False),
        ("https://corp.invalid/", "corp.invalid", True),
        ("corp.invalid:443", "corp.invalid", True),
        ("corp.invalid:443", "corp.invalid:8443", False),
        ("192.0.2.0/24", "192.0.2.7", True),
        ("192.0.2.0/24,fd00::/8", "198.51.100.7", False),
        ("fd00::/8", "[fd00::7]", True),
        ("[fd00::7]:443", "[fd00::7]", True),
        ("fd00::7", "[fd00::7]", True),
        (",.,[,/,:", "a.invalid", False),
        ("", "localhost:8080", True),
        ("", "[::1]", True),
        ("", "[fe80::7]", True),
    ],
)
def test_which_hosts_skip_the_proxy(monkeypatch, exceptions, host, direct):
    monkeypatch.setenv("HTTPS_PROXY", "proxy.invalid:3128")
    monkeypatch.setenv("NO_PROXY", exceptions)
    assert (choose_proxy(f"https://{host}") is None) == direct


async def test_the_client_for_a_tools_url_reads_no_variable_itself(server, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "fd00::/8,[::1]")
    server.routes["/tool"] = Response({"ok": True})
    answer = await post_call(Tool(url=f"{server.url}/tool"), ToolCall("tool", {}))
    assert json.loads(answer) == {"ok": True}


async def test_a_file_that_impersonates_an_account_signs_in(proxy, authority, key_file):
    granted = {"accessToken": "as-another", "expireTime": "2099-01-01T00:00:00Z"}
    with secure_server(server_context(authority.issue_cert(HOST))) as iam:
        iam.routes[":generateAccessToken"] = Response(granted)
        file = {
            "type": "impersonated_service_account",
            "source_credentials": json.loads(key_file.read_bytes()),
            "service_account_impersonation_url": f"{behind_proxy(iam.url)}/a:generateAccessToken",
        }
        key_file.write_text(json.dumps(file), encoding="utf-8")
        headers = await Client(
            "ces", "us", Profile(target=APP, credentials=str(key_file))
        ).headers()
    assert headers == {"Authorization": "Bearer as-another"}
    assert iam.requests[0].json["scope"] == ["https://www.googleapis.com/auth/cloud-platform"]


def test_a_metadata_servers_request_goes_by_google_auths_own_transport(server):
    server.routes["/token"] = Response({"access_token": "from-the-vm"})
    reply = _Transport()(url=f"{server.url}/token", headers={"Metadata-Flavor": "Google"})
    assert json.loads(reply.data) == {"access_token": "from-the-vm"}
    assert server.requests[0].headers["user-agent"].startswith("python-requests")


@pytest.fixture
def client_certificate(authority, tmp_path, monkeypatch):
    issued = authority.issue_cert("laptop.invalid")
    issued.cert_chain_pems[0].write_to_path(tmp_path / "laptop.pem")
    issued.private_key_pem.write_to_path(tmp_path / "laptop.key")
    paths = {"cert_path": str(tmp_path / "laptop.pem"), "key_path": str(tmp_path / "laptop.key")}
    config = tmp_path / "certificate_config.json"
    config.write_text(json.dumps({"cert_configs": {"workload": paths}}), encoding="utf-8")
    monkeypatch.setenv("GOOGLE_API_CERTIFICATE_CONFIG", str(config))
    monkeypatch.setenv("GOOGLE_API_USE_CLIENT_CERTIFICATE", "true")


async def test_a_required_client_certificate_is_presented(
    proxy, connect_all, authority, client_certificate, monkeypatch
):
    tls = server_context(authority.issue_cert(HOST))
    tls.verify_mode = ssl.CERT_REQUIRED
    authority.configure_trust(tls)
    assert await connect_all(tls) == ALL_WORK
    monkeypatch.setenv("GOOGLE_API_USE_CLIENT_CERTIFICATE", "false")
    assert all(await connect_all(tls))


@pytest.mark.parametrize(
    ("endpoint", "host", "presented"),
    [
        ("", "ces.mtls.googleapis.com", True),
        ("https://ces.eu.rep.googleapis.com", "ces.eu.rep.googleapis.com", True),
        (f"https://{HOST}", HOST, False),
    ],
)
async def test_a_client_certificate_changes_only_the_default_host(
    client_certificate, endpoint, host, presented
):
    async with aclosing(Client("ces", "us", Profile(target=APP, endpoint=endpoint))) as client:
        borrower = Client("ces", "us", Profile(target=APP, endpoint=endpoint))
        borrower.borrow_from(client)
        route = await borrower.route()  # this opens no connection
    assert (borrower.base_url, route.has_client_certificate) == (f"https://{host}", presented)
