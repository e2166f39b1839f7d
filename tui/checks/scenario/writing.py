"""Writes a session as a scenario."""

import base64
import math
import mimetypes
import re
from collections import Counter

import tomlkit
from tomlkit.items import Item, Table

from models.entries import Turn, Utterance
from models.errors import InputError
from models.inputs import Attach, Dtmf, Say, SetVariables, Trigger
from models.values import Json, JsonObject
from tui.answer_json import answer_text
from tui.checks.behaviour import Behaviour, behaviours_of
from tui.checks.scenario.proposing import expectations, steady
from tui.checks.scenario.shape import VERSION
from tui.checks.varying import Varying
from tui.conversation.log import Log
from tui.services.capabilities import CAPABILITIES
from tui.typed_toml import LARGEST_FILE

MOST_EMBEDDED_BYTES = 512 << 10
LEAST_SECONDS = 30
SLOWDOWN_ALLOWED = 4
LONGEST_INLINE_VALUE = 80  # characters

_SURROGATE = re.compile("[\ud800-\udfff]")
_HEADING = (
    "Run this with: callboard check TARGET FILE",
    "The `expect` lines hold this session's conduct, and the figures and names in its answers.",
)


def to_scenario(title: str, log: Log, last_expects: JsonObject | None = None) -> str:
    """Return a session as TOML. `last_expects` replaces the proposals for its last turn."""
    read = zip(log.conversation.turns, behaviours_of(log.conversation.turns), strict=True)
    turns = [(turn, behaviour) for turn, behaviour in read if turn.utterance]
    finished = [(turn, behaviour) for turn, behaviour in turns if _is_repeatable(turn)]
    if not finished:
        raise InputError("This session has no finished turn with an input to make a scenario from.")
    last = next((turn for turn, behaviour in finished if behaviour.ended), finished[-1][0])
    document = tomlkit.document()
    for line in _HEADING:
        document.add(tomlkit.comment(line))
    slowest = max(turn.seconds for turn, _ in finished)
    within = max(LEAST_SECONDS, 10 * math.ceil(slowest * SLOWDOWN_ALLOWED / 10))
    document.update(version=VERSION, title=_item(title))
    document["within"] = tomlkit.item(within).comment("seconds for each turn")
    steps = tomlkit.aot()
    writer = _TurnWriter(CAPABILITIES[log.conversation.start.service].data_results)
    for turn, behaviour in turns:
        if not _is_repeatable(turn):
            note = f"Turn {turn.number} of the session did not finish, and is left out."
            document.add(tomlkit.comment(note))
        elif turn.number > last.number:
            note = f"Turn {turn.number} came after the session's end, and is left out."
            document.add(tomlkit.comment(note))
        else:
            given = last_expects if turn is last else None
            steps.append(writer.table(turn, behaviour, turn is last, given))
    document["turn"] = steps
    if writer.embedded:
        document["embedded"] = writer.embedded
    text = tomlkit.dumps(document)
    if len(text.encode()) > LARGEST_FILE:
        raise InputError(f"The scenario would pass the limit of {LARGEST_FILE >> 20} MB.")
    return text


def data_item(value: Json) -> Item:
    """Return exactly the value: as TOML where that is short and can hold it, or else as JSON."""
    item = _item(_as_data(value))
    if len(item.as_string()) <= LONGEST_INLINE_VALUE:
        return item
    text = answer_text(value).replace("'''", "''\\u0027")
    return tomlkit.string(f"{text}\n", literal=True, multiline=True)


def _is_repeatable(turn: Turn) -> bool:
    said = turn.utterance
    return turn.state in ("done", "waiting") and bool(said and (said.inputs or said.heard.strip()))


class _TurnWriter:
    def __init__(self, is_data_agent: bool) -> None:
        self.embedded: JsonObject = {}  # a log keeps a file's bytes, but not where they came from
        self._is_data_agent = is_data_agent
        self._attachments = 0
        self._room = MOST_EMBEDDED_BYTES
        self._set_by_agent: JsonObject = {}

    def table(
        self, turn: Turn, behaviour: Behaviour, is_last: bool, expects: JsonObject | None
    ) -> Table:
        utterance = turn.utterance or Utterance(turn.started_at)
        typed, variables = _inputs(utterance)
        table = tomlkit.table()
        if utterance.heard:
            note = 'As it was recognised. To speak it, put wav = "FILE.wav" in place of `say`.'
            table.add(tomlkit.comment(note))
        table.update({key: _item(text) for key, text in typed.items()})
        if variables:
            table["variables"] = data_item(variables)
        attached = (item for item in utterance.inputs if isinstance(item, Attach))
        if names := [self._attach(item, table) for item in attached]:
            table["attach"] = names
        for key, value in (expects or self._expected(behaviour, is_last)).items():
            table.add(tomlkit.key(["expect", key]), _item(_expectation(key, value)))
        if answers := _answers(behaviour):
            table.add(tomlkit.nl())
            table["answer"] = answers
        return table

    def _expected(self, behaviour: Behaviour, is_last: bool) -> JsonObject:
        expected = expectations(behaviour, self._is_data_agent)
        self._set_by_agent |= behaviour.set_variables
        if is_last:
            # An earlier end shows by the turns that it leaves unsent.
            expected.setdefault("ends", False)
            variables = {name: behaviour.variables[name] for name in self._set_by_agent}
            if kept := steady(variables, Varying(behaviour)):
                expected["variables"] = kept
        return expected

    def _attach(self, item: Attach, table: Table) -> str:
        """Embed a file if there is room, and return its name."""
        self._attachments += 1
        name = f"attachment-{self._attachments}{mimetypes.guess_extension(item.mime_type) or ''}"
        if len(item.data) > self._room:
            size = f"{len(item.data):,} bytes"
            note = f"Too large to embed: save the file of {size} beside this one, as {name}."
            table.add(tomlkit.comment(note))
        else:
            self._room -= len(item.data)
            content = base64.b64encode(item.data).decode()
            self.embedded[name] = {"type": _item(item.mime_type), "base64": content}
        return name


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


def _answers(behaviour: Behaviour) -> list[Table]:
    exchanges, varying = behaviour.exchanges, Varying(behaviour)
    times_called = Counter(exchange.call.name for exchange in exchanges)
    tables = []
    for exchange in exchanges:
        if not exchange.answer:
            continue
        call, response = exchange.call, exchange.answer.response
        tables.append(table := tomlkit.table().add("tool", _item(call.name)))
        if times_called[call.name] > 1 and (args := steady(call.args, varying)):
            table["args"] = data_item(args)  # the calls may come in another order
        error = response.get("error")
        if len(response) == 1 and isinstance(error, str) and error and error.isprintable():
            table["error"] = error
        else:
            table["result"] = data_item(response)
    return tables


def _expectation(key: str, value: Json) -> Json:
    """Put an agent's data into a form that TOML can hold."""
    if key == "calls":
        return [{name: _as_data(part) for name, part in call.items()} for call in value]
    return list(map(_as_data, value)) if isinstance(value, list) else _as_data(value)


def _as_data(value: Json) -> Json:
    is_kept = not isinstance(value, dict) or _fits_toml(value)
    return value if is_kept else answer_text(value, indent=None)


def _fits_toml(value: Json) -> bool:
    if isinstance(value, dict):
        return all(map(_fits_toml, [*value, *value.values()]))
    if isinstance(value, list):
        return all(map(_fits_toml, value))
    if isinstance(value, str):
        return not _SURROGATE.search(value)
    return -(2**63) <= value < 2**63 if isinstance(value, int) else value is not None


def _item(value: Json, is_outermost: bool = True) -> Item:
    """Return a value that stays beside its key, with no table heading of its own."""
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({name: _item(inner, False) for name, inner in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(_item(inner, False) for inner in value)
        return array.multiline(is_outermost and len(array.as_string()) > LONGEST_INLINE_VALUE)
    if isinstance(value, str):
        value = _SURROGATE.sub("\ufffd", value)
        is_quoting = '"' in value and "'" not in value and value.isprintable()
        return tomlkit.string(value, literal=is_quoting)
    item: Item = tomlkit.item(value)
    return item
