"""Posts a client tool's arguments to the URL that a profile names for it."""

import asyncio
import os
import re
from contextlib import aclosing

from models.errors import BackEndError, ServiceError
from models.inputs import ToolCall
from models.values import to_json_bytes
from tui.answer_json import ANSWER_LIMIT
from tui.config import Tool
from tui.services.network.route import find_route
from tui.services.transport.background import in_background
from tui.services.transport.endpoints import TOKEN_VARIABLE, given_token
from tui.services.transport.http import Http
from tui.services.transport.redaction import Redactor

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_COMPLAINT_LENGTH = 400


async def post_call(tool: Tool, call: ToolCall) -> str:
    """Return the response's body. The request is made once, and carries no Google credential."""
    subject, redactor = f"The URL for {call.name} ({tool.shown_url})", Redactor()
    headers = {"content-type": "application/json"} | _headers(tool, subject, redactor)
    try:
        async with asyncio.timeout(tool.timeout):
            status, body = await _post(tool, headers, to_json_bytes(call.args))
    except TimeoutError:
        raise BackEndError(subject, f"did not answer within {tool.timeout:g} s") from None
    except ServiceError as error:
        problem = "was not reached" if error.failure.kind == "network" else "gave no whole answer"
        raise BackEndError(subject, problem, error.failure.cause) from None
    if status >= 300:
        words = redactor.text(body.decode("utf-8", "replace"))[:_COMPLAINT_LENGTH]
        details = "Redirects are not followed." if status < 400 else words
        raise BackEndError(subject, f"failed with HTTP status {status}", details)
    if len(body) > ANSWER_LIMIT:
        raise BackEndError(subject, f"answered with more than {ANSWER_LIMIT >> 20} MB")
    try:
        return redactor.text(body.decode("utf-8-sig")) or "{}"
    except UnicodeDecodeError:
        raise BackEndError(subject, "did not answer in UTF-8 text") from None


async def _post(tool: Tool, headers: dict[str, str], args: bytes) -> tuple[int, bytes]:
    """Return the status and the body, of which little more than the limit is read."""
    body = bytearray()
    async with aclosing(await in_background(lambda: Http(find_route(tool.url)))) as http:
        # The caller's limit on the whole request must run out before this one.
        response = await http.send(tool.url, headers, args, 2 * tool.timeout)
        async with aclosing(response), aclosing(response.chunks()) as chunks:
            async for chunk in chunks:
                body += chunk
                if len(body) > ANSWER_LIMIT:
                    break
    return response.status, bytes(body)


def _headers(tool: Tool, subject: str, redactor: Redactor) -> dict[str, str]:
    """Fill in each `${NAME}` from the environment, and have the redactor mask what it gave."""

    def secret(match: re.Match[str]) -> str:
        value = os.environ.get(match[1], "").strip()
        if match[1] == TOKEN_VARIABLE or (value and value == given_token()):
            raise BackEndError(subject, "was not called", f"{match[1]} is for Google alone.")
        if not value:
            raise BackEndError(subject, "was not called", f"Set the variable {match[1]}.")
        redactor.add(value)
        return value

    headers = {name: _VARIABLE.sub(secret, text.reveal()) for name, text in tool.headers.items()}
    for name, value in headers.items():
        if not (value.isascii() and value.isprintable()):
            raise BackEndError(subject, "was not called", f"{name} must be one line of ASCII.")
    return {name.lower(): value.strip() for name, value in headers.items()}
