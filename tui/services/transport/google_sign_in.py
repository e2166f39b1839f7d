"""Gets tokens from google-auth. It is slow to import, and every function here blocks."""

import json
import time
import warnings
from collections.abc import Mapping
from datetime import UTC
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from urllib.parse import parse_qsl

import google.auth
import httpx
from google.auth import exceptions
from google.auth.credentials import with_scopes_if_required
from google.auth.transport.requests import Request

from models.errors import Failure, InputError, ServiceError
from tui.files import read_text
from tui.services.network.route import find_route
from tui.services.transport.advice import sign_in_advice
from tui.services.transport.endpoints import TOKEN_VARIABLE
from tui.services.transport.http import REQUEST_ERRORS, client_options
from tui.services.transport.redaction import Redactor

SCOPES = ["https://www.googleapis.com/auth/cloud-platform"]
_REQUEST_SECONDS = 20  # google-auth would wait for 120
_RENEW_EARLY_SECONDS = 120
_SECRET_FIELDS = ("refresh_token", "client_secret", "assertion", "subject_token")
# google-auth does not check the shape of a credentials file, or of the token server's answer.
_SIGN_IN_ERRORS = (
    exceptions.GoogleAuthError,
    *(OSError, ValueError, TypeError, AttributeError, KeyError),
)

# It warns of a missing quota project on stderr, where the screen is drawn.
warnings.filterwarnings("ignore", module=r"google\.(auth|oauth2)")


class _Transport(Request):
    """Sends google-auth's requests with the same trust and proxy as all others."""

    def __init__(self) -> None:
        super().__init__()
        self.session.trust_env = False
        self.redactor = Redactor()  # knows each secret that was sent

    def __call__(
        self,
        url: str,
        method: str = "GET",
        body: bytes | str | None = None,
        headers: Mapping[str, str] | None = None,
        timeout: float | None = None,
        **options: Any,
    ) -> Any:
        timeout = min(timeout or _REQUEST_SECONDS, _REQUEST_SECONDS)
        stated = httpx.Headers(headers)
        if "metadata-flavor" in stated:
            # A VM's metadata server takes no proxy, and google-auth holds its certificates.
            direct: Any = super().__call__
            return direct(url, method, body, headers, timeout, **options)
        self._note_secrets(stated, body)
        route = find_route(url, identify=True)
        if certificate := options.get("cert"):
            route.tls.load_cert_chain(*certificate)
        try:
            with httpx.Client(**client_options(route), timeout=timeout) as client:
                reply = client.request(method, url, content=body, headers=stated)
        except REQUEST_ERRORS as error:
            failure = route.failure(error, isinstance(error, httpx.ProxyError))
            cause = f"Signing in failed. {failure.cause}"
            raise ServiceError(
                Failure("network", cause, failure.advice, failure.server_words)
            ) from None
        return SimpleNamespace(status=reply.status_code, headers=reply.headers, data=reply.content)

    def _note_secrets(self, headers: httpx.Headers, body: bytes | str | None) -> None:
        self.redactor.add(headers.get("authorization", "").partition(" ")[2])
        for name, value in parse_qsl(body.decode() if isinstance(body, bytes) else body):
            if name in _SECRET_FIELDS:
                self.redactor.add(value)


def fetch_token(key_file: Path | None) -> tuple[str, float, str, str]:
    """Return a new token, the time to renew it, and the credentials' quota project and project."""
    transport = _Transport()
    credentials, project = _load(key_file, transport)
    try:
        credentials.refresh(transport)
    except _SIGN_IN_ERRORS as error:
        cause = "Google did not accept the credentials. They may have expired."
        advice = sign_in_advice("file" if key_file else "adc")
        failure = Failure("credentials", cause, advice, _words(error))
        if isinstance(error, exceptions.TransportError) or getattr(error, "retryable", False):
            cause = "The sign-in server is not available. Nothing was sent."
            failure = Failure("network", cause, "Try again in a moment.", _words(error))
        raise ServiceError(transport.redactor.failure(failure)) from None
    expiry = credentials.expiry  # naive, in UTC
    expires = expiry.replace(tzinfo=UTC).timestamp() if expiry else time.time() + 3600
    quota_project = credentials.quota_project_id or ""
    return credentials.token or "", expires - _RENEW_EARLY_SECONDS, quota_project, project


def find_project(key_file: Path | None) -> str:
    return _load(key_file, _Transport())[1]


def _load(key_file: Path | None, transport: _Transport) -> tuple[Any, str]:
    credentials, project = _from_file(key_file) if key_file else _default(transport)
    return credentials, project or credentials.quota_project_id or ""


def _default(transport: _Transport) -> tuple[Any, str | None]:
    try:
        return google.auth.default(SCOPES, transport)
    except _SIGN_IN_ERRORS as error:
        cause = "No usable Google credentials were found."
        other_ways = f"Or set `credentials` in the profile, or {TOKEN_VARIABLE}."
        advice = f"{sign_in_advice('adc')}\n{other_ways}"
        failure = Failure("credentials", cause, advice, _words(error))
        raise ServiceError(transport.redactor.failure(failure)) from None


def _from_file(key_file: Path) -> tuple[Any, str | None]:
    """Load any kind of file that GOOGLE_APPLICATION_CREDENTIALS could name."""
    # This loader warns against files from strangers. Only the user's own config names this one.
    load: Any = google.auth.load_credentials_from_dict
    add_scopes: Any = with_scopes_if_required
    try:
        # Given the scopes now, it would look up a federated account's project over the network.
        credentials, project = load(json.loads(read_text(key_file)))
        return add_scopes(credentials, SCOPES), project
    except InputError as error:
        cause = str(error)
    except _SIGN_IN_ERRORS:  # their words may quote the key
        cause = f"{key_file} is not a Google credentials file."
    advice = "Set `credentials` to `adc`, `gcloud` or the path of a JSON credentials file."
    raise ServiceError(Failure("credentials", cause, advice))


def _words(error: Exception) -> str:
    """Return an error's message. The later arguments of google-auth's are whole responses."""
    return str(error.args[0] if isinstance(error, exceptions.GoogleAuthError) else error)
