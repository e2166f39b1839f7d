"""Converts a tool's answer to and from the JSON text that people type, with no loss."""

import json
import re
from decimal import Decimal

from models.errors import InputError
from models.inputs import Answer, ToolCall
from models.outbox import AnswerText
from models.values import Json, to_json

ANSWER_LIMIT = 1 << 20
DEPTH_LIMIT = 64
INDENT_LIMIT = 40_000  # characters; longer JSON stays compact, and so within ANSWER_LIMIT
NUMBER_LIMIT = 300  # characters; the service's numbers end near 1e308

_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*:)?|[\[\]{}]|NaN|-?Infinity|-?\d[\d.eE+-]*')
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_PLAIN_WORDS = {
    "Expecting value": "expected a value; text goes in double quotes",
    "Expecting property name enclosed in double quotes": "expected a name in double quotes",
    "Expecting ',' delimiter": "expected a comma or a closing bracket",
    "Expecting ':' delimiter": "expected a colon",
    "Unterminated string starting at": "this quote is never closed",
    "Invalid control character at": "a quote is still open at this line break or tab",
    "Extra data": "there is more after the value's end",
}


class JsonError(InputError):
    """Invalid JSON, with the line and column of the fault, which count from 1."""

    def __init__(self, text: str, offset: int, reason: str) -> None:
        self.line = text.count("\n", 0, offset) + 1
        self.column = offset - text.rfind("\n", 0, offset)
        super().__init__(f"Invalid JSON at line {self.line}, column {self.column}: {reason}.")


def parse_answer(text: str) -> Json:
    """Parse strict JSON, and refuse what could not be sent exactly as it is written."""
    if len(text) > ANSWER_LIMIT:
        raise InputError(f"The answer is larger than the limit of {ANSWER_LIMIT >> 20} MB.")
    text = text.removeprefix("\ufeff")
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        raise JsonError(text, error.pos, _PLAIN_WORDS.get(error.msg, error.msg)) from None
    except (RecursionError, ValueError):  # far past a limit, which the scan can point at
        _refuse_losses(text)
        raise
    _refuse_losses(text)
    return value


def answer_text(value: Json, indent: int | None = 2) -> str:
    """Return JSON for an editor, with escapes for the characters that a terminal acts on."""
    text = to_json(value)
    if indent and len(text) <= INDENT_LIMIT:
        text = to_json(value, indent)
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def tidy(text: str) -> str:
    """Return a file's or a command's text as the editor shows it, whether or not it is JSON."""
    try:
        return answer_text(parse_answer(text))
    except InputError:
        return text


def text_of(answer: Answer) -> AnswerText:
    """Return the editor's text that gives this answer."""
    response = answer.response
    if answer.failed and len(response) == 1:
        return AnswerText(_error_text(response["error"]), error=True)
    wrapped = response.keys() == {"output"} and not isinstance(response["output"], dict)
    return AnswerText(answer_text(response["output"] if wrapped else response))


def answer_of(call: ToolCall, written: AnswerText) -> Answer:
    """Return the answer that this text gives. Raises InputError if its JSON has a fault."""
    if not written.error:
        return Answer.result(call, parse_answer(written.text))
    text = written.text
    return Answer.error(call, parse_answer(text) if is_json_error(text) else text.strip())


def is_json_error(text: str) -> bool:
    """Return whether a typed error begins as JSON does. Any other is sent as plain words."""
    return text.lstrip().startswith(("{", "[", '"'))


def _error_text(error: Json) -> str:
    is_words = isinstance(error, str) and error.isprintable() and not is_json_error(error)
    return error if is_words and error.strip() == error != "" else answer_text(error)


def _refuse_losses(text: str) -> None:
    names: list[set[str]] = []  # for each bracket that is open
    for match in _TOKEN.finditer(text):
        token, reason = match[0], ""
        if match[2]:
            name = json.loads(match[1]) if "\\" in token else match[1][1:-1]
            if name in names[-1]:
                reason = "this name is given twice"
            names[-1].add(name)
        elif match[1]:
            continue
        elif token in "[{":
            names.append(set())
            if len(names) > DEPTH_LIMIT:
                reason = f"nested deeper than the limit of {DEPTH_LIMIT}"
        elif token in "]}":
            names.pop()
        else:
            reason = _number_fault(token)
        if reason:
            raise JsonError(text, match.start(), reason)


def _number_fault(token: str) -> str:
    if token.endswith(("NaN", "Infinity")):
        return f"JSON has no {token}"
    if len(token) <= NUMBER_LIMIT and (token.lstrip("-").isdigit() or _is_exact(token)):
        return ""
    return "this number would lose digits; round it, or put it in quotes"


def _is_exact(token: str) -> bool:
    try:
        sent = repr(float(token))
        return sent == token or Decimal(sent) == Decimal(token)
    except (ArithmeticError, ValueError):
        return False
