"""Writes a request as a command for a POSIX shell, with a placeholder for each secret."""

import json
import shlex

from models.values import Json
from tui.services.transport.client import Client, Request
from tui.services.transport.endpoints import TOKEN_VARIABLE


def curl_command(client: Client, request: Request) -> str:
    """Return the command. It sends credentials only where Callboard itself would."""
    words = [f"curl --no-buffer {shlex.quote(client.url(request))}"]
    if client.credentials.source == "token":
        words.append(f'-H "Authorization: Bearer ${TOKEN_VARIABLE}"')
    elif client.credentials.source == "adc":
        token = "$(gcloud auth application-default print-access-token)"
        words.append(f'-H "Authorization: Bearer {token}"')
    elif client.endpoint.trusted:
        words.append('-H "Authorization: Bearer $(gcloud auth print-access-token)"')
    if quota_project := client.credentials.quota_project:
        words.append(f"-H {shlex.quote(f'X-Goog-User-Project: {quota_project}')}")
    body = dict(request.body or {})
    if client.endpoint.trusted:
        body |= _placeholders(request.secret_body)
    # A here-document, because a history can outgrow an argument. It is ASCII, so that no control
    # character is pasted, and no line of JSON can be the word that ends it.
    words.append("-H 'Content-Type: application/json' --data-binary @- <<'JSON'")
    text = json.dumps(client.redactor.frame(body), indent=2, default=str)  # for a Decimal
    return " \\\n  ".join(words) + f"\n{text}\nJSON"


def _placeholders(secrets: Json, name: str = "") -> Json:
    if isinstance(secrets, dict):
        return {key: _placeholders(value, key) for key, value in secrets.items()}
    return f"<{name}>"
