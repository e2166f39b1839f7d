"""Finds, refreshes and guards the credentials for one endpoint."""

import asyncio
import re
import shutil
import time
from collections.abc import Awaitable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from models.errors import Failure, ServiceError
from models.values import Value
from tui.config import Profile
from tui.files import user_path
from tui.services.transport.advice import SignIn, sign_in_advice
from tui.services.transport.background import in_background
from tui.services.transport.endpoints import (
    PROJECT_ADVICE,
    Endpoint,
    given_token,
    named_project,
)
from tui.services.transport.redaction import Redactor

SIGN_IN_SECONDS = 45
_RENEW_AGAIN_SECONDS = 30  # after a renewal failed
_GCLOUD_TOKEN_SECONDS = 180  # gcloud prints no token that has less than this left

_Result = TypeVar("_Result")


class Grant(Value, frozen=True):
    token: str = ""
    lasts_until: float = float("inf")
    quota_project: str = ""
    project: str = ""

    def __repr__(self) -> str:
        return "Grant(...)"


class Credentials:
    def __init__(self, profile: Profile, endpoint: Endpoint, redactor: Redactor) -> None:
        self.source = _source(profile, endpoint)
        self._profile = profile
        self._redactor = redactor
        self._grant = Grant(lasts_until=0)
        self._lock = asyncio.Lock()
        redactor.add(given_token())

    @property
    def renewable(self) -> bool:
        return self.source not in ("none", "token")

    @property
    def quota_project(self) -> str:
        """The project to charge for quota, or empty.

        The agent's project is not the default: charging it takes a role that chatting does not.
        """
        return self._profile.quota_project or self._grant.quota_project

    async def headers(self, refresh: bool = False) -> dict[str, str]:
        """Return the headers that authorise a request. Raises ServiceError."""
        async with self._lock:
            if refresh:
                self.forget()
            if time.time() >= self._grant.lasts_until:
                await self._renew()
        headers = {
            "Authorization": self._grant.token and f"Bearer {self._grant.token}",
            "X-Goog-User-Project": self.quota_project,
        }
        return {name: value for name, value in headers.items() if value}

    def forget(self) -> None:
        """Drop the token, so that the next request signs in again."""
        self._grant = replace(self._grant, token="", lasts_until=0)

    async def project(self) -> str:
        """Return the project to run in. Raises ServiceError if there is none."""
        if project := await self.find_project():
            return project
        raise ServiceError(
            Failure("credentials", "The credentials name no project.", PROJECT_ADVICE)
        )

    async def find_project(self) -> str:
        """Return the profile's project, or else the credentials' own, or else an empty string."""
        if project := named_project(self._profile):
            return project
        if given_token():
            return ""
        if self._profile.credentials == "gcloud":
            return await _in_time(_gcloud("config", "get-value", "project"))
        if self.source == "none":
            return await _in_time(in_background(self._google_project))
        await self.headers()  # loading credentials can run gcloud, so once has to do for both
        return self._grant.project

    async def _renew(self) -> None:
        try:
            self._grant = await self._sign_in()
        except ServiceError:
            if not self._grant.token:
                raise
            # Tokens are renewed early, so this one may still work. If not, a 401 will say so.
            self._grant = replace(self._grant, lasts_until=time.time() + _RENEW_AGAIN_SECONDS)

    async def _sign_in(self) -> Grant:
        grant = await _in_time(self._fetch_grant())
        self._redactor.add(grant.token)
        if self.source != "none" and not re.fullmatch(r"[!-~]+", grant.token):
            cause = "The access token is empty, or holds spaces or other characters that none has."
            raise ServiceError(Failure("credentials", cause, sign_in_advice(self.source)))
        return grant

    async def _fetch_grant(self) -> Grant:
        if self.source == "none":
            return Grant()
        if self.source == "token":
            return Grant(given_token())
        if self.source == "gcloud":
            token = await _gcloud("auth", "print-access-token")
            return Grant(token, time.time() + _GCLOUD_TOKEN_SECONDS)
        return await in_background(self._google_grant)

    def _google_grant(self) -> Grant:
        from tui.services.transport.google_sign_in import fetch_token

        return Grant(*fetch_token(key_file(self._profile)))

    def _google_project(self) -> str:
        from tui.services.transport.google_sign_in import find_project

        return find_project(key_file(self._profile))


def key_file(profile: Profile) -> Path | None:
    if profile.credentials in ("adc", "gcloud"):
        return None
    return user_path(profile.credentials)


def _source(profile: Profile, endpoint: Endpoint) -> SignIn:
    if given_token() and (endpoint.trusted or endpoint.loopback):
        return "token"
    if not endpoint.trusted:
        return "none"
    if key_file(profile):
        return "file"
    return "gcloud" if profile.credentials == "gcloud" else "adc"


async def _in_time(work: Awaitable[_Result]) -> _Result:
    try:
        async with asyncio.timeout(SIGN_IN_SECONDS):  # Python 3.11's wait_for can lose a cancel
            return await work
    except TimeoutError:
        cause = f"Signing in took more than {SIGN_IN_SECONDS} s."
        advice = "Check the network, and HTTPS_PROXY if you are behind a proxy."
        raise ServiceError(Failure("credentials", cause, advice)) from None


async def _gcloud(*arguments: str) -> str:
    program = shutil.which("gcloud")
    if not program or not Path(program).is_absolute():  # Windows looks in the current folder too
        advice = "Install it from https://cloud.google.com/sdk, or change `credentials`."
        raise ServiceError(Failure("credentials", "gcloud is not on the PATH.", advice))
    pipe, nothing = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
    try:
        process = await asyncio.create_subprocess_exec(
            program, *arguments, "--quiet", stdin=nothing, stdout=pipe, stderr=pipe
        )
    except OSError as error:
        cause = f"Cannot run {program}: {error.strerror}."
        raise ServiceError(Failure("credentials", cause, "Install gcloud again.")) from error
    try:
        output, complaint = await process.communicate()
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    if process.returncode:
        words = complaint.decode(errors="replace").strip()
        cause = "gcloud could not sign you in."
        raise ServiceError(Failure("credentials", cause, sign_in_advice("gcloud"), words))
    return output.decode(errors="replace").strip()
