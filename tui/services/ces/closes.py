"""Explains why a voice call's socket was refused or closed."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from models.errors import Failure
from models.sockets import Disconnected
from tui.services.transport.advice import MAY_HAVE_RUN, Situation, explain, explain_reason
from tui.services.transport.failures import refusal

_NORMAL = (1000, 1005)
_TRANSIENT = (1001, 1006, 1011, 1012, 1013, 1014)
_STALE_TOKEN = re.compile(
    r"\bunauthenticated\b|invalid authentication|\b(access_)?token[_ ](has |is )?expired"
    r"|\b(expired|invalid) (access )?token",
    re.IGNORECASE,
)
_STATUS_OF_KIND = {r"\bresource_exhausted\b|quota exceeded": 429, r"\bnot_found\b": 404}


def is_stale_token(reason: str) -> bool:
    return bool(_STALE_TOKEN.search(reason))


def explain_handshake(
    status: int, headers: Mapping[str, str], body: bytes, situation: Situation
) -> Disconnected:
    """Explain an HTTP answer to the handshake, which names no agent and carries no input."""
    failure = refusal(status, headers, body, situation)
    if not (300 <= status < 400 or status in (401, 403, 407, 429)):
        failure = replace(
            failure,
            cause=f"The server did not accept the voice call (HTTP {status}). Nothing was sent.",
            advice="This host may not serve voice calls, or a proxy may block WebSockets. "
            "Check `endpoint` and `api_version`, or try again later.",
        )
    return Disconnected(failure, "dropped" if status >= 500 else "refused")


def explain_close(code: int, reason: str, served: bool, situation: Situation) -> Disconnected:
    """Explain a close frame. `served` is whether the service had taken the call.

    The service refuses a call only after accepting its socket. A reason stops at 123 bytes, often
    before the part that tells one denial from another, and then no cause is claimed.
    """
    error = {"message": reason}
    if is_stale_token(reason):
        failure = Failure("refused", *explain(401, error, situation), reason, code)
        return Disconnected(failure, "dropped" if served else "refused")
    kinds = (status for kind, status in _STATUS_OF_KIND.items() if re.search(kind, reason, re.I))
    if status := next(kinds, None):
        known: tuple[str, str] | None = explain(status, error, situation)
    else:
        known = explain_reason(error, situation, read_message=True)
    if known:
        return Disconnected(Failure("refused", *known, reason, code), "refused")
    if code in _NORMAL or (served and "failed_precondition" in reason.lower()):
        cause = "The service ended the voice call in the middle of a turn."
        return Disconnected(Failure("cut", cause, MAY_HAVE_RUN, reason, code), "hung up")
    if code in _TRANSIENT:
        cause = f"The voice call keeps dropping (close code {code})."
        advice = "Check the network, then start the voice call again."
        return Disconnected(Failure("cut", cause, advice, reason, code), "dropped")
    cause = f"The service rejected the voice call (close code {code})."
    advice = "A message sent outside a voice call may get the whole error."
    if "invalid_argument" in reason.lower():
        advice = "Check the input and the profile's audio settings."
    return Disconnected(Failure("refused", cause, advice, reason, code), "refused")
