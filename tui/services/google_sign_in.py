"""Tokens from google-auth. It is slow to import, and all of it blocks."""

import json
import time
import warnings
from datetime import UTC
from functools import partial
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

# It warns of a missing quota project on stderr, where the screen is drawn.
warnings.filterwarnings("ignore", module=r"google\.(auth|oauth2)")


def fetch_token(key_file: Path | None, redactor: Redactor, advice: str) -> tuple[str, float, str]:
    """A new token, the time to renew it, and the credentials' quota project."""
    credentials, _ = _load(key_file)
    for name in ("refresh_token", "client_secret"):
        redactor.add(getattr(credentials, name, None) or "")
    with requests.Session() as session:
        session.max_redirects = 0  # a 307 would take the refresh token along
        session.verify = certificate_file() or True
        try:
            credentials.refresh(partial(Request(session), timeout=_REQUEST_SECONDS))
        except (exceptions.GoogleAuthError, OSError, ValueError, TypeError) as error:
            words = redactor.text(str(error.args[0] if error.args else error))
            cause = "Google did not accept the credentials. They may have expired."
            if isinstance(error, exceptions.TransportError | OSError):
                cause = "Cannot reach Google to sign in."
                advice = "Check the network, HTTPS_PROXY and SSL_CERT_FILE."
            raise ServiceError(Failure("credentials", cause, advice, words)) from None
    expiry = credentials.expiry  # naive, in UTC
    expires = expiry.replace(tzinfo=UTC).timestamp() if expiry else time.time() + 3600
    return credentials.token, expires - _RENEW_EARLY_SECONDS, credentials.quota_project_id or ""


def find_project(key_file: Path | None) -> str:
    credentials, project = _load(key_file)
    return project or credentials.quota_project_id or ""


def _load(key_file: Path | None) -> tuple[Any, str | None]:
    if key_file:
        credentials = _service_account(key_file)
        return credentials, credentials.project_id
    try:
        return google.auth.default(scopes=SCOPES)
    except (exceptions.GoogleAuthError, OSError, ValueError, AttributeError) as error:
        cause = "No usable Google credentials were found."
        advice = (
            "Run: gcloud auth application-default login\n"
            f"Or set `credentials` in the profile, or {TOKEN_VARIABLE}."
        )
        words = str(error.args[0] if error.args else error)
        raise ServiceError(Failure("credentials", cause, advice, words)) from None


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
