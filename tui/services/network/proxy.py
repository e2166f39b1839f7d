"""Chooses the proxy for an address.

httpx, requests and websockets each read the proxy variables in their own way, so none of them is
allowed to.
"""

import os
import re
from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.parse import quote, unquote, urlsplit
from urllib.request import getproxies, getproxies_environment, proxy_bypass

from models.addresses import is_loopback
from models.errors import Failure, ServiceError
from models.values import Value

# A SOCKS proxy always resolves the name itself (socks5h), since httpx can do nothing else.
_SCHEMES = {"": "http", "http": "http", "https": "https"} | dict.fromkeys(
    ("socks", "socks5", "socks5h"), "socks5h"
)
_DEFAULT_PORTS = {"http": 80, "https": 443, "socks5h": 1080}
_SETTING = re.compile(
    r"(?:(?P<scheme>\w+)://)?(?:(?P<login>.*)@)?"
    r"(?P<host>[\w.-]+|\[[0-9a-f:]+\])(?::(?P<port>\d{1,5}))?(?:/.*)?",
    re.ASCII | re.IGNORECASE,
)


class Proxy(Value, frozen=True):
    scheme: str
    address: str  # HOST:PORT
    source: str  # the setting that names it
    login: str = ""  # USER:PASSWORD, percent-encoded

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.login}{'@' if self.login else ''}{self.address}"

    def __repr__(self) -> str:
        """Describe the proxy without its password."""
        return f"{self.scheme}://{self.address} (from {self.source})"


def choose_proxy(url: str) -> Proxy | None:
    """Return the proxy for an http or https address, or None. Raises ServiceError."""
    parts, settings = urlsplit(url), getproxies()
    host = parts.hostname or ""
    key = next((key for key in (parts.scheme, "all") if settings.get(key, "").strip()), None)
    if not key or _is_local(host):
        return None
    if not getproxies_environment():  # macOS and Windows also have settings of their own
        return None if proxy_bypass(host) else _parse(settings[key], "the system's settings")
    port = parts.port or _DEFAULT_PORTS[parts.scheme]
    exceptions = settings.get("no", "").lower().replace(",", " ").split()
    if any(_covers(entry, host, port) for entry in exceptions):
        return None
    variable = f"{key}_proxy"  # it outranks the upper-case one
    return _parse(settings[key], variable if variable in os.environ else variable.upper())


def _is_local(host: str) -> bool:
    """Return whether the host is local, so that a proxy would reach a different machine."""
    with suppress(ValueError):
        if ip_address(host).is_link_local:
            return True
    return is_loopback(host)


def _covers(entry: str, host: str, port: int) -> bool:
    """Return whether an entry of NO_PROXY covers a host. An unreadable one covers nothing."""
    if entry == "*":
        return True
    name = entry.rpartition("://")[2].rstrip("/")
    if with_port := re.fullmatch(r"(\[.*\]|[^:]*):([0-9]{1,5})", name):
        if int(with_port[2]) != port:
            return False
        name = with_port[1]
    with suppress(ValueError):
        return ip_address(host) in ip_network(re.sub(r"[\[\]]", "", name), strict=False)
    return f".{host.rstrip('.')}".endswith(f".{name.strip('*.')}")


def _parse(setting: str, source: str) -> Proxy:
    match = _SETTING.fullmatch(setting.strip())
    scheme = match and _SCHEMES.get((match["scheme"] or "").lower())
    if not (match and scheme) or int(match["port"] or 0) > 0xFFFF:
        # The setting is not quoted, because it may hold a password.
        cause = f"The proxy in {source} cannot be used."
        advice = "Write it as http://HOST:PORT, https://HOST:PORT or socks5://HOST:PORT."
        raise ServiceError(Failure("network", cause, advice))
    login = ""
    if match["login"]:
        user, _, password = match["login"].partition(":")
        login = ":".join(quote(unquote(part), safe="") for part in (user, password))
    address = f"{match['host']}:{match['port'] or _DEFAULT_PORTS[scheme]}"
    return Proxy(scheme, address, source, login)
