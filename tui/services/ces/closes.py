"""What a call's close code means. The service refuses a call only after accepting its socket."""

import re

from msgspec.structs import replace

from models.errors import Failure
from models.sockets import Disconnected
from models.values import to_json_bytes
from tui.services.failures import MAY_HAVE_RUN, Situation, refusal

_NORMAL = (1000, 1005)
_PASSING = (1001, 1006, 1011, 1012, 1013, 1014)
_POLICY = 1008
_STATUSES = {
    "unauthenticated|invalid authentication": 401,
    "resource_exhausted|quota exceeded": 429,
    "not_found": 404,
    "permission_denied": 403,
}


def explain_close(code: int, reason: str, served: bool, situation: Situation) -> Disconnected:
    """`served` is whether any frame came before the close."""
    stated = (status for words, status in _STATUSES.items() if re.search(words, reason, re.I))
    if status := next(stated, 403 if code == _POLICY else None):
        body = to_json_bytes({"error": {"message": reason or f"Close code {code}"}})
        failure = replace(refusal(status, {}, body, situation), status=code, retry_after=None)
        expired = status == 401 and served
        return Disconnected(failure, "dropped" if expired else "refused")
    if code in _NORMAL or (served and "failed_precondition" in reason.lower()):
        cause = "The service ended the call in the middle of a turn."
        return Disconnected(Failure("cut", cause, MAY_HAVE_RUN, reason, code), "hung up")
    if code in _PASSING:
        cause = f"The call keeps dropping (close code {code})."
        advice = "Check the network, then start the call again."
        return Disconnected(Failure("cut", cause, advice, reason, code), "dropped")
    cause = f"The service rejected the call (close code {code})."
    advice = "Check the input, the profile's audio settings, and that the session has not ended."
    return Disconnected(Failure("refused", cause, advice, reason, code), "refused")
