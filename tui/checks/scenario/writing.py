"""Writes a session as a scenario."""

import base64
import math
import mimetypes
from collections import Counter
from collections.abc import Iterator

from models.entries import ToolExchange, Turn, Utterance
from models.errors import InputError
from models.inputs import Attach, Dtmf, Say, SetVariables, Trigger
from models.values import JsonObject
from tui.checks.scenario.judging import Conduct
from tui.checks.scenario.proposing import expectations, steady
from tui.checks.scenario.shape import VERSION
from tui.checks.scenario.toml_text import assignment, data_assignment, inline
from tui.conversation.log import Log
from tui.typed_toml import LARGEST_FILE

MOST_EMBEDDED_BYTES = 512 << 10
LEAST_SECONDS = 30
SLOWDOWN_ALLOWED = 4

_HEADING = """\
# Run this with: callboard check TARGET FILE
# The `expect` lines are proposals from one run. Put the words that matter in `contains`, and
# delete what may change: dates in `args`, or `columns` and `rows` that the model names itself."""


def to_scenario(title: str, log: Log) -> str:
    turns = [turn for turn in log.conversation.turns if turn.utterance]
    finished = [turn for turn in turns if _is_repeatable(turn)]
    if not finished:
        raise InputError("This session has no finished turn with an input to make a scenario from.")
    last = next((turn for turn in finished if Conduct(turn.entries).ended), finished[-1])
    slowest = max(turn.seconds for turn in finished)
    within = max(LEAST_SECONDS, 10 * math.ceil(slowest * SLOWDOWN_ALLOWED / 10))
    head = [_HEADING, f"version = {VERSION}", assignment("title", title)]
    parts = ["\n".join([*head, f"within = {within}  # seconds for each turn"])]
    files = _Files()
    for turn in turns:
        if not _is_repeatable(turn):
            parts.append(f"# Turn {turn.number} of the session did not finish, and is left out.")
        elif turn.number > last.number:
            parts.append(f"# Turn {turn.number} came after the session's end, and is left out.")
        else:
            parts.append("\n".join(_turn_lines(turn, turn is last, files)))
    text = "\n\n".join(parts + files.sections) + "\n"
    if len(text.encode()) > LARGEST_FILE:
        raise InputError(f"The scenario would pass the limit of {LARGEST_FILE >> 20} MB.")
    return text


def _is_repeatable(turn: Turn) -> bool:
    said = turn.utterance
    return turn.state in ("done", "waiting") and bool(said and (said.inputs or said.heard.strip()))


class _Files:
    """Attachments. A log keeps their bytes, but not where they came from."""

    def __init__(self) -> None:
        self.sections: list[str] = []
        self._count = 0
        self._room = MOST_EMBEDDED_BYTES

    def lines(self, attachments: list[Attach]) -> Iterator[str]:
        names = []
        for item in attachments:
            self._count += 1
            name = f"attachment-{self._count}{mimetypes.guess_extension(item.mime_type) or ''}"
            names.append(name)
            if len(item.data) > self._room:
                size = f"{len(item.data):,} bytes"
                yield f"# Too large to embed: save the file of {size} beside this one, as {name}."
                continue
            self._room -= len(item.data)
            content = assignment("base64", base64.b64encode(item.data).decode())
            kind = assignment("type", item.mime_type)
            self.sections.append(f"[embedded.{inline(name)}]\n{kind}\n{content}")
        if names:
            yield assignment("attach", names)


def _turn_lines(turn: Turn, is_last: bool, files: _Files) -> Iterator[str]:
    utterance = turn.utterance or Utterance(turn.started_at)
    typed, variables = _inputs(utterance)
    yield "[[turn]]"
    if utterance.heard:
        yield '# As it was recognised. To speak it, put wav = "FILE.wav" in place of `say`.'
    yield from (assignment(key, text) for key, text in typed.items())
    if variables:
        yield data_assignment("variables", variables)
    yield from files.lines([item for item in utterance.inputs if isinstance(item, Attach)])
    conduct = Conduct(turn.entries)
    expected = expectations(turn, conduct, typed.get("say", ""))
    if is_last:  # an earlier end shows by the turns that it leaves unsent
        expected.setdefault("ends", False)
    yield from (assignment(f"expect.{key}", value) for key, value in expected.items())
    yield from _answer_lines(conduct.exchanges)


def _inputs(utterance: Utterance) -> tuple[dict[str, str], JsonObject]:
    typed = {"say": utterance.heard, "event": "", "dtmf": ""}
    variables: JsonObject = {}
    for item in utterance.inputs:
        match item:
            case Say(text):
                typed["say"] += f"\n{text}" if typed["say"] else text
            case Trigger(event):
                typed["event"] = event
            case Dtmf(digits):
                typed["dtmf"] += digits
            case SetVariables(values):
                variables |= values
    return {key: text for key, text in typed.items() if text}, variables


def _answer_lines(exchanges: list[ToolExchange]) -> Iterator[str]:
    times_called = Counter(exchange.call.name for exchange in exchanges)
    for exchange in exchanges:
        if not exchange.answer:
            continue
        call, response = exchange.call, exchange.answer.response
        yield "\n[[turn.answer]]"
        yield assignment("tool", call.name)
        if times_called[call.name] > 1 and (args := steady(call.args)):
            yield data_assignment("args", args)  # the calls may come in another order
        error = response.get("error")
        if len(response) == 1 and isinstance(error, str) and error and error.isprintable():
            yield assignment("error", error)
        else:
            yield data_assignment("result", response)
