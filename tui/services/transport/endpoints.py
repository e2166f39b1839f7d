"""Where each service is, and which addresses may be given secrets."""

import os
import re
from typing import Literal, TypeAlias
from urllib.parse import urlsplit

from models.addresses import host_of, is_loopback
from models.errors import InputError
from models.records import ServiceName
from models.values import Value
from tui.config import Profile

Api: TypeAlias = ServiceName | Literal["gemini"]

API_NAMES: dict[Api, str] = {
    "ces": "ces.googleapis.com",
    "analytics": "geminidataanalytics.googleapis.com",
    "gemini": "aiplatform.googleapis.com",
}
USUAL_URL = f"https://{API_NAMES['ces']}"  # for checking the network when no agent is named
TOKEN_VARIABLE = "CALLBOARD_ACCESS_TOKEN"
PROJECT_ADVICE = "Pass --project, or set `project` in the profile."


class Endpoint(Value, frozen=True):
    url: str
    trusted: bool  # it may be given credentials, Looker's too
    loopback: bool
    default: bool = False  # the service's usual address, and not one that the user chose

    @property
    def secure(self) -> bool:
        return urlsplit(self.url).scheme == "https"


def find_endpoint(service: Api, location: str, profile: Profile, recorded: str = "") -> Endpoint:
    """Return the service's address. `recorded` is a stored session's, and earns no trust."""
    chosen = (profile.endpoint or recorded).strip().rstrip("/")
    url = chosen or _google_url(service, location)
    host = _host(url)
    loopback, secure = is_loopback(host), url.lower().startswith("https:")
    vouched = profile.trust_endpoint and bool(profile.endpoint)
    if vouched and not (secure or loopback):
        raise InputError(f"Credentials are never sent to {url} unencrypted. Use https.")
    trusted = vouched or (secure and host.endswith(".googleapis.com"))
    return Endpoint(url, trusted, loopback, default=not chosen)


def given_token() -> str:
    return os.environ.get(TOKEN_VARIABLE, "").strip()


def named_project(profile: Profile) -> str:
    return profile.project or os.environ.get("GOOGLE_CLOUD_PROJECT", "")


def _google_url(service: Api, location: str) -> str:
    if not re.fullmatch(r"[a-z0-9-]+", location):
        raise InputError(f"`{location}` is not a location, such as global, us, eu or us-east4.")
    if service == "ces" or location == "global":
        return f"https://{API_NAMES[service]}"
    if location in ("us", "eu"):
        return f"https://{API_NAMES[service].partition('.')[0]}.{location}.rep.googleapis.com"
    if service == "gemini":
        return f"https://{location}-{API_NAMES[service]}"
    return f"https://geminidataanalytics-{location}.googleapis.com"


def _host(url: str) -> str:
    if host := host_of(url):
        return host
    # The address is not repeated, because what is wrong with it may be a password.
    raise InputError(
        "The endpoint must be an address such as https://HOST or http://127.0.0.1:PORT, "
        "with no user name or query."
    )
