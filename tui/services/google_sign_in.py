"""Tokens from google-auth. It is slow to import, and all of it blocks."""

import json
import time
import warnings
from datetime import UTC
from pathlib import Path
from typing import Any

import google.auth
import requests
from google.auth import exceptions
from google.auth.transport.requests import Request
from google.oauth2 import service_account

from models.errors import Failure, InputError, ServiceError
from tui.files import read_text
from tui.services.endpoints import TOKEN_VARIABLE, certificate_file
from tui.services.redaction import Redactor

SCOPES = ["https://www.googleapis.com/auth/cloud-platform"]
_REQUEST_SECONDS = 20  # google-auth would wait for 120
_RENEW_EARLY_SECONDS = 120
# google-auth does not check the shape of a credentials file, or of the token server's answer.
_SIGN_IN_ERRORS = (exceptions.GoogleAuthError, OSError, ValueError, TypeError, AttributeError)

# It warns of a missing quota project on stderr, where the screen is drawn.
warnings.filterwarnings("ignore", module=r"google\.(auth|oauth2)")


class _Session(requests.Session):
    def __init__(self) -> None:
        super().__init__()
        self.max_redirects = 0  # a 307 would take the refresh token along
        self.verify = certificate_file() or True

    def request(self, *arguments: Any, **options: Any) -> requests.Response:
        options["timeout"] = min(options.get("timeout") or _REQUEST_SECONDS, _REQUEST_SECONDS)
        return super().request(*arguments, **options)


def fetch_token(
    key_file: Path | None, redactor: Redactor, advice: str
) -> tuple[str, float, str, str]:
    """A new token, the time to renew it, and the credentials' quota project and project."""
    with _Session() as session:
        request = Request(session)
        credentials, project = _load(key_file, request)
        for name in ("refresh_token", "client_secret"):
            redactor.add(getattr(credentials, name, None) or "")
        try:
            credentials.refresh(request)
        except _SIGN_IN_ERRORS as error:
            cause = "Google did not accept the credentials. They may have expired."
            if isinstance(error, exceptions.TransportError | OSError):
                cause = "Cannot reach Google to sign in."
                advice = "Check the network, HTTPS_PROXY and SSL_CERT_FILE."
            words = redactor.text(_words(error))
            raise ServiceError(Failure("credentials", cause, advice, words)) from None
    expiry = credentials.expiry  # naive, in UTC
    expires = expiry.replace(tzinfo=UTC).timestamp() if expiry else time.time() + 3600
    quota_project = credentials.quota_project_id or ""
    return credentials.token or "", expires - _RENEW_EARLY_SECONDS, quota_project, project


def find_project(key_file: Path | None) -> str:
    with _Session() as session:
        return _load(key_file, Request(session))[1]


def _load(key_file: Path | None, request: Request) -> tuple[Any, str]:
    credentials: Any
    if key_file:
        credentials = _service_account(key_file)
        return credentials, credentials.project_id or ""
    try:
        credentials, project = google.auth.default(SCOPES, request)
    except _SIGN_IN_ERRORS as error:
        cause = "No usable Google credentials were found."
        advice = (
            "Run: gcloud auth application-default login\n"
            f"Or set `credentials` in the profile, or {TOKEN_VARIABLE}."
        )
        raise ServiceError(Failure("credentials", cause, advice, _words(error))) from None
    return credentials, project or credentials.quota_project_id or ""


def _words(error: Exception) -> str:
    """The later arguments of google-auth's errors are whole response bodies."""
    return str(error.args[0] if isinstance(error, exceptions.GoogleAuthError) else error)


def _service_account(key_file: Path) -> Any:
    build: Any = service_account.Credentials.from_service_account_info
    try:
        return build(json.loads(read_text(key_file)), scopes=SCOPES)
    except InputError as error:
        cause = str(error)
    except (ValueError, TypeError, AttributeError):  # their words may quote the key
        cause = f"{key_file} is not a service account's JSON key."
    advice = "Set `credentials` to `adc`, `gcloud` or the path of a key."
    raise ServiceError(Failure("credentials", cause, advice))
