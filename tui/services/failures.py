"""Turns what a server says went wrong into a cause and a next step."""

import html
import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress

from models.errors import Failure
from models.records import ServiceName
from models.values import Json, JsonObject, Value, to_json
from models.wire.raw import objects_at, text_at
from tui.services.credentials import SIGN_IN_ADVICE, SignIn
from tui.services.endpoints import API_NAMES
from tui.services.framing import FrameReader

MAY_HAVE_RUN = "The turn may have run all the same. Send it again if that does no harm."
PROXY_ADVICE = "Check HTTPS_PROXY, ALL_PROXY and NO_PROXY."
NO_PERMISSION = "You lack a permission, or the name is wrong."
DEFAULT_RETRY_SECONDS = 60.0  # both services count their quotas by the minute
MAX_RETRY_SECONDS = 300.0

_STATUS_OF_CODE = {3: 400, 4: 504, 5: 404, 7: 403, 8: 429, 9: 400, 13: 500, 14: 503, 16: 401}
_PROJECT_ID = re.compile(r"[\w.:-]+", re.ASCII)


class Situation(Value, frozen=True):
    """What advice depends on."""

    service: ServiceName
    source: SignIn
    project: str = ""
    role: str = ""  # the one that the request needs


def is_error(frame: Json) -> bool:
    """Whether a frame ends the stream. A system message's own error does not."""
    return (
        isinstance(frame, dict)
        and frame.get("error") is not None
        and not frame.keys() & {"systemMessage", "outputs"}
    )


def refusal(status: int, headers: Mapping[str, str], body: bytes, situation: Situation) -> Failure:
    """For an HTTP status other than 200."""
    error = next((_error_in(frame) for frame in FrameReader().feed(body) if is_error(frame)), {})
    words = _words(error) if error else page_text(body)
    if 300 <= status < 400:
        cause = f"The server redirected the request (HTTP {status}), and that is never followed."
        advice = "Check `endpoint`, or sign in to the network if it has a login page."
        words = headers.get("location", words)
    elif status == 407:
        cause, advice = "The proxy wants a user name and password.", PROXY_ADVICE
    elif not error and body.lstrip().startswith(b"<") and status not in (401, 429):
        cause = f"The server sent a web page (HTTP {status}) in place of the service's answer."
        advice = "Check `endpoint`, `api_version`, the location and any proxy."
    else:
        cause, advice = _explain(status, error, words, situation)
    delay = _retry_delay(headers, error) if status == 429 else None
    return Failure("refused", cause, advice, words, status, delay)


def stream_failure(frame: JsonObject, situation: Situation) -> Failure:
    """For an error element after HTTP 200."""
    error = _error_in(frame)
    code = error.get("code")
    status = _STATUS_OF_CODE.get(code, code) if isinstance(code, int) else None
    words = _words(error)
    cause, advice = "The service failed in the middle of its answer.", MAY_HAVE_RUN
    if status and 400 <= status < 500:
        reason, advice = _explain(status, error, words, situation)
        cause = f"{cause} {reason}"
    return Failure("stream", cause, advice, words, status)


def page_text(body: bytes) -> str:
    """The words of a body that is not JSON."""
    text = body.decode(errors="replace")
    text = re.sub(r"(?is)<(style|script)\b.*?(?:</\1>|\Z)|<[^<>]*>", " ", text)
    return " ".join(html.unescape(text).split())


def _explain(status: int, error: JsonObject, words: str, situation: Situation) -> tuple[str, str]:
    clues = f"{words} {_detail(error, 'reason')}".lower()
    project = situation.project if _PROJECT_ID.fullmatch(situation.project) else "PROJECT"
    if status == 401:
        if situation.source == "none":
            return "The endpoint wants credentials.", SIGN_IN_ADVICE["none"]
        return "The credentials have expired or are not valid.", SIGN_IN_ADVICE[situation.source]
    if status == 403:
        return _explain_denial(clues, error, project, situation)
    if status == 429:
        return (
            "The project's quota is used up for now, which is routine on a new project.",
            "Wait and send it again, or ask for more at "
            f"https://console.cloud.google.com/iam-admin/quotas?project={project}",
        )
    if status < 500 and re.search(r"session\b.{0,200}\b(ended|expired|closed)", clues):
        return "This session has ended on the server.", "Start a new session."
    if status == 404 or (status == 400 and "location" in clues):
        return (
            "The service knows nothing by that name in that location.",
            "Check the project, location and id. To list your agents, run: callboard init",
        )
    if status >= 500:
        return f"The service failed or is unavailable (HTTP {status}).", MAY_HAVE_RUN
    return (
        f"The service rejected the request (HTTP {status}).",
        "Check the input and the profile's settings. --verbose shows the request.",
    )


def _explain_denial(
    clues: str, error: JsonObject, project: str, situation: Situation
) -> tuple[str, str]:
    if "scope_insufficient" in clues or "authentication scopes" in clues:
        return "The credentials lack the cloud-platform scope.", SIGN_IN_ADVICE[situation.source]
    if "user_project_denied" in clues or "serviceusage.services.use" in clues:
        return (
            "You may not charge quota to the quota project.",
            "Change `quota_project`, or ask for roles/serviceusage.serviceUsageConsumer on it.",
        )
    if "quota project" in clues:  # its reason is SERVICE_DISABLED too, so this comes first
        advice = f'Set `quota_project = "{project}"` in the profile'
        if situation.source == "adc":
            advice += f", or run: gcloud auth application-default set-quota-project {project}"
        return "These credentials need a quota project.", advice
    if "service_disabled" in clues or "has not been used in project" in clues:
        # Only a plain name from the server may stand in a command that people paste.
        metadata = to_json(_detail(error, "metadata"))
        api = re.search(r'"service":"([a-z]+\.googleapis\.com)"', metadata)
        consumer = re.search(r'"consumer":"projects/([a-z0-9][a-z0-9-]*)"', metadata)
        name = api[1] if api else API_NAMES[situation.service]
        return (
            f"The API {name} is not enabled in the project.",
            f"Run: gcloud services enable {name} --project={consumer[1] if consumer else project}",
        )
    if "billing" in clues:
        return "The project has no billing.", f"Run: gcloud billing projects link {project}"
    advice = (
        f"An administrator can run: gcloud projects add-iam-policy-binding {project} "
        f"--member=user:EMAIL --role={situation.role}"
    )
    if situation.source == "none":
        advice = f"{SIGN_IN_ADVICE['none']}\n{advice}"
    return NO_PERMISSION, advice


def _error_in(frame: JsonObject) -> JsonObject:
    error = frame["error"]
    return error if isinstance(error, dict) else {"message": error}


def _words(error: JsonObject) -> str:
    return text_at(error, "message") or to_json(error)


def _detail(error: JsonObject, key: str) -> Json:
    return next((item[key] for item in objects_at(error, "details") if key in item), "")


def _retry_delay(headers: Mapping[str, str], error: JsonObject) -> float:
    from email.utils import parsedate_to_datetime

    delay = DEFAULT_RETRY_SECONDS
    stated = headers.get("retry-after") or str(_detail(error, "retryDelay")).removesuffix("s")
    try:
        delay = float(stated)
    except ValueError:
        with suppress(ValueError, OverflowError):
            delay = parsedate_to_datetime(stated).timestamp() - time.time()
    return DEFAULT_RETRY_SECONDS if math.isnan(delay) else min(max(delay, 0), MAX_RETRY_SECONDS)
