"""Where the live page listens, and under which names it may be reached."""

import socket
import ssl
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from models.addresses import host_of, is_loopback
from models.errors import InputError
from tui.config import Share
from tui.files import user_path

_USUAL_PORTS = {"http": 80, "https": 443}
_PLAIN_HTTP = (
    "Over plain HTTP, anyone on the network could read the links and the conversations. "
    "Use TLS, or ask for plain HTTP with --plain-http or `plain_http = true` under [share]."
)


class Address:
    def __init__(self, settings: Share) -> None:
        """Raise InputError if the settings are unsafe or cannot work. Nothing listens yet."""
        self.tls = _tls(settings)
        self._host, self._port = settings.host.strip("[]").lower(), settings.port
        self._scheme = "https" if self.tls else "http"
        if settings.public_url and not host_of(settings.public_url):
            raise InputError("The public URL must be an http(s) address, with no user or query.")
        self._public = public = urlsplit(settings.public_url)
        self.public_path = public.path.rstrip("/")
        self.is_local = is_loopback(self._host) and is_loopback(public.hostname or "localhost")
        is_unencrypted = (not self.tls and not is_loopback(self._host)) or (
            public.scheme == "http" and not is_loopback(public.hostname or "")
        )
        if is_unencrypted and not settings.plain_http:
            raise InputError(_PLAIN_HTTP)

    def listen(self) -> socket.socket:
        family = socket.AF_INET6 if ":" in self._host else socket.AF_INET
        try:
            listener = socket.create_server((self._host, self._port), family=family)
        except (OSError, TypeError) as error:  # TypeError is for a name that cannot be encoded
            place = f"{self._host}, port {self._port}" if self._port else self._host
            reason = str(getattr(error, "strerror", error)).partition(" (while")[0]
            raise InputError(f"Cannot listen on {place}: {reason}.") from error
        self._port = listener.getsockname()[1]
        return listener

    @property
    def base_url(self) -> str:
        """The address with which each link begins."""
        return (self._public_origin or self._own_origin(self._name)) + self.public_path

    def origins(self, reached_at: str) -> set[str]:
        """Return the page's origins, for a connection that came to this address of the computer."""
        names = [self._name, reached_at, *(["localhost"] if is_loopback(reached_at) else [])]
        return set(filter(None, (self._public_origin, *map(self._own_origin, names))))

    @property
    def _name(self) -> str:
        with suppress(ValueError):
            if ip_address(self._host).is_unspecified:  # such as 0.0.0.0, which no browser can open
                return socket.gethostname().lower()
        return self._host

    @property
    def _public_origin(self) -> str:
        public = self._public
        return _origin(public.scheme, public.hostname, public.port) if public.hostname else ""

    def _own_origin(self, name: str) -> str:
        return _origin(self._scheme, name, self._port)


def _origin(scheme: str, host: str, port: int | None) -> str:
    """Return an origin as a browser writes it."""
    host = f"[{host}]" if ":" in host else host
    return f"{scheme}://{host}" + ("" if port in (None, _USUAL_PORTS[scheme]) else f":{port}")


def _tls(settings: Share) -> ssl.SSLContext | None:
    if not settings.certificate:
        if settings.private_key:
            raise InputError("A private key needs its certificate.")
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    key = user_path(settings.private_key) if settings.private_key else None
    try:
        # With no password given, OpenSSL would ask for one on the terminal.
        context.load_cert_chain(user_path(settings.certificate), key, password="")
    except OSError as error:
        unusable = "they must be PEM files that belong together, with no password"
        reason = unusable if isinstance(error, ssl.SSLError) else error.strerror
        raise InputError(f"Cannot use {settings.certificate} and its key: {reason}.") from error
    return context
