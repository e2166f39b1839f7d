"""Which web addresses are safe to send secrets to."""

import re
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

# Narrow on purpose: every URL parser must find the same host in an address that we trust.
_ADDRESS = re.compile(
    r"https?://(?:[\w-]+(?:\.[\w-]+)*|\[[0-9a-f:]+\])(?::\d{1,5})?(?:/[\w./~%:-]*)?",
    re.ASCII | re.IGNORECASE,
)


def host_of(url: str) -> str:
    """Return the host of a plain http(s) address, or "" if it has a user name, query or fault."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if _ADDRESS.fullmatch(url) and parts.port != 0:
            return parts.hostname or ""
    return ""


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
