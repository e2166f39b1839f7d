"""Inputs as the user writes them, on the screen, the command line or in a scenario."""

import mimetypes
from collections.abc import Iterable
from pathlib import Path

from models.errors import InputError
from models.inputs import Attach
from models.values import Json, JsonObject
from tui.answer_json import parse_answer
from tui.files import read_bytes

LARGEST_ATTACHMENT = 20 << 20


def variables(assignments: Iterable[str]) -> JsonObject:
    """Read each NAME=VALUE. A value that is not JSON is taken as text."""
    values = {}
    for assignment in assignments:
        name, text = _split(assignment, "NAME=VALUE")
        try:
            values[name] = parse_answer(text)
        except InputError:
            if text[:1] in ("{", "["):
                raise
            values[name] = text
    return values


def given_answers(assignments: Iterable[str]) -> dict[str, list[Json]]:
    """Read each TOOL=JSON, and return every tool's results in order."""
    answers: dict[str, list[Json]] = {}
    for name, text in (_split(assignment, "TOOL=JSON") for assignment in assignments):
        try:
            answers.setdefault(name, []).append(parse_answer(text))
        except InputError as error:
            raise InputError(f"The answer for {name} is not JSON. {error}") from error
    return answers


def _split(assignment: str, form: str) -> tuple[str, str]:
    name, equals, text = assignment.partition("=")
    if not (equals and name.strip()):
        raise InputError(f"Expected {form}, not {assignment!r}.")
    return name.strip(), text.strip()


def attachment(path: Path) -> Attach:
    mimetypes.add_type("image/webp", ".webp")  # unknown before Python 3.13
    mime_type = mimetypes.guess_type(path.name)[0] or "application/octet-stream"
    return Attach(mime_type, read_bytes(path, LARGEST_ATTACHMENT), path.name)
