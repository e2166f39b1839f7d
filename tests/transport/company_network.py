"""A certificate authority and a proxy on loopback, as a company's network has them."""

import asyncio
import base64
import datetime
import ssl
from contextlib import suppress

import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.server import Server

HOST = "agent.invalid"  # it resolves nowhere, so only the proxy can reach it


def lax_authority():
    """Return a root whose basic constraints are not critical, which Python 3.13 refuses."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Lax")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(1)
    root = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.BasicConstraints(True, None), critical=False)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    return trustme.CA.from_pem(root.public_bytes(pem), private)


def server_context(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(context)
    return context


def secure_server(tls):
    server = Server()
    server._http.socket = tls.wrap_socket(
        server._http.socket, server_side=True, do_handshake_on_connect=False
    )
    server._http.handle_error = lambda *_: None  # some handshakes are meant to fail
    return server


def behind_proxy(url):
    return url.replace("http://127.0.0.1", f"https://{HOST}")


class Proxy:
    """Speaks CONNECT and SOCKS5, and takes every host to be 127.0.0.1."""

    def __init__(self, tls=None):
        self.hosts = []
        self.login = None  # the USER:PASSWORD that CONNECT must bring
        self.refusing = False
        self.stalling = False
        self._tls = tls
        self._writers = []

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0, ssl=self._tls)
        self.address = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        for writer in self._writers:
            writer.transport.abort()

    async def _serve(self, reader, writer):
        self._writers.append(writer)
        if self.stalling:
            return
        with suppress(OSError, asyncio.IncompleteReadError):
            greet = self._socks if await reader.readexactly(1) == b"\5" else self._connect
            if port := await greet(reader, writer):
                far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
                self._writers.append(far_writer)
                await asyncio.gather(_copy(reader, far_writer), _copy(far_reader, writer))
        writer.close()

    async def _connect(self, reader, writer):
        head = await reader.readuntil(b"\r\n\r\n")
        host, port = head.split()[1].decode().split(":")
        self.hosts.append(host)
        status = 403 if self.refusing else 200
        if self.login and base64.b64encode(self.login.encode()) not in head:
            status = 407
        writer.write(b"HTTP/1.1 %d Proxy\r\n\r\n" % status)
        return status == 200 and int(port)

    async def _socks(self, reader, writer):
        await reader.readexactly((await reader.readexactly(1))[0])
        writer.write(b"\5\0")
        length = (await reader.readexactly(5))[4]
        self.hosts.append((await reader.readexactly(length)).decode())
        port = int.from_bytes(await reader.readexactly(2))
        writer.write(bytes([5, 2 * self.refusing, 0, 1]) + bytes(6))
        return not self.refusing and port


async def _copy(reader, writer):
    while data := await reader.read(1 << 16):
        writer.write(data)
    writer.close()
