import datetime
import ipaddress
import ssl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from models.errors import ServiceError
from tests.support.server import Server
from tests.transport.frames import HELLO
from tui.services.endpoints import Endpoint
from tui.services.http import Http


@pytest.fixture
def certificate(tmp_path, private_key, private_pem):
    name, now = x509.Name.from_rfc4514_string("CN=Test"), datetime.datetime.now(datetime.UTC)
    day, host = datetime.timedelta(1), x509.IPAddress(ipaddress.ip_address("127.0.0.1"))
    signed = (
        x509.CertificateBuilder(name, name, private_key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([host]), critical=False)
        .sign(private_key, hashes.SHA256())
    )
    path = tmp_path / "authority.pem"
    path.write_bytes(signed.public_bytes(serialization.Encoding.PEM) + private_pem.encode())
    return path


@pytest.fixture
def secure(certificate, monkeypatch):
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    server = Server()
    server._http.socket = context.wrap_socket(server._http.socket, server_side=True)
    server.url = server.url.replace("http:", "https:")
    with server:
        yield server


async def test_an_unknown_authority_is_refused_with_the_remedy(secure, chat):
    failure = await chat(endpoint=secure.url).send("Hi")
    assert "not trusted" in failure.cause
    assert "SSL_CERT_FILE" in failure.advice
    assert not secure.requests


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
async def test_a_private_authority_can_be_trusted(secure, chat, certificate, monkeypatch, variable):
    monkeypatch.setenv(variable, str(certificate))
    secure.reply(HELLO)
    assert not await chat(endpoint=secure.url).send("Hi")


async def test_a_missing_certificate_file_is_named(secure, chat, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "missing.pem")
    assert "missing.pem" in (await chat(endpoint=secure.url).send("Hi")).cause


async def test_a_proxy_that_refuses_is_named(secure, server, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", server.url)
    http = Http(Endpoint(secure.url, trusted=False, loopback=False))
    with pytest.raises(ServiceError, match="The proxy refused"):
        await http.send(secure.url, {}, None, 20)
    await http.aclose()


def test_a_proxy_that_cannot_be_used_is_not_quoted(server, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "gopher://user:planted@127.0.0.1")
    with pytest.raises(ServiceError, match="proxy settings") as caught:
        Http(Endpoint(server.url, trusted=False, loopback=False))
    assert "planted" not in str(caught.value)
