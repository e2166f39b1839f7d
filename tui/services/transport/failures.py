"""Reads an error response, or an error element of a stream, into a Failure."""

import html
import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress

from models.errors import Failure
from models.values import Json, JsonObject, to_json
from models.wire.raw import objects_at, text_at
from tui.services.transport.advice import MAY_HAVE_RUN, Situation, explain
from tui.services.transport.framing import FrameReader

DEFAULT_RETRY_SECONDS = 60.0  # both services count their quotas by the minute
MAX_RETRY_SECONDS = 300.0

_STATUS_OF_CODE = {3: 400, 4: 504, 5: 404, 7: 403, 8: 429, 9: 400, 13: 500, 14: 503, 16: 401}


def is_error(frame: Json) -> bool:
    """Return whether a frame is an error that ends the stream. A system message's own is not."""
    return (
        isinstance(frame, dict)
        and frame.get("error") is not None
        and not frame.keys() & {"systemMessage", "outputs"}
    )


def refusal(status: int, headers: Mapping[str, str], body: bytes, situation: Situation) -> Failure:
    """Explain a response whose HTTP status is not 200."""
    error = _error_of_body(body)
    words = _words(error) if error else page_text(body)
    if 300 <= status < 400:
        cause = f"The server redirected the request (HTTP {status}), and that is never followed."
        advice = "Check `endpoint`, or sign in to the network if it has a login page."
        words = headers.get("location", words)
    elif status == 407:
        cause = "The proxy wants a user name and password."
        advice = "Write its address as http://USER:PASSWORD@HOST:PORT."
    elif not error and body.lstrip().startswith(b"<") and status not in (401, 429):
        cause = f"The server sent a web page (HTTP {status}) in place of the service's answer."
        advice = "Check `endpoint`, `api_version`, the location and any proxy."
    else:
        cause, advice = explain(status, error or {"message": words}, situation)
    delay = None
    if status == 429:
        stated = stated_delay(headers, body)
        delay = DEFAULT_RETRY_SECONDS if stated is None else stated
    return Failure("refused", cause, advice, words, status, delay)


def stated_delay(headers: Mapping[str, str], body: bytes) -> float | None:
    """Return the seconds that an error response asks us to wait, or None if it does not say."""
    from email.utils import parsedate_to_datetime

    delays = (text_at(item, "retryDelay") for item in objects_at(_error_of_body(body), "details"))
    stated = headers.get("retry-after") or next(filter(None, delays), "").removesuffix("s")
    delay = math.nan
    try:
        delay = float(stated)
    except ValueError:
        with suppress(ValueError, OverflowError):
            delay = parsedate_to_datetime(stated).timestamp() - time.time()
    return None if math.isnan(delay) else min(max(delay, 0), MAX_RETRY_SECONDS)


def stream_failure(frame: JsonObject, situation: Situation) -> Failure:
    """Explain an error element that came after HTTP 200."""
    error = _error_in(frame)
    code = error.get("code")
    status = _STATUS_OF_CODE.get(code, code) if isinstance(code, int) else None
    words = _words(error)
    cause, advice = "The service failed in the middle of its answer.", MAY_HAVE_RUN
    if status and 400 <= status < 500:
        reason, advice = explain(status, error, situation)
        cause = f"{cause} {reason}"
    return Failure("stream", cause, advice, words, status)


def page_text(body: bytes) -> str:
    """Return the words of a body that is not JSON."""
    text = body.decode(errors="replace")
    text = re.sub(r"(?is)<(style|script)\b.*?(?:</\1>|\Z)|<[^<>]*>", " ", text)
    return " ".join(html.unescape(text).split())


def _error_of_body(body: bytes) -> JsonObject:
    return next((_error_in(frame) for frame in FrameReader().feed(body) if is_error(frame)), {})


def _error_in(frame: JsonObject) -> JsonObject:
    error = frame["error"]
    return error if isinstance(error, dict) else {"message": error}


def _words(error: JsonObject) -> str:
    return text_at(error, "message") or to_json(error)
