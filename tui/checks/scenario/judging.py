"""Compares what an agent did in a turn with what was expected of it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from decimal import Decimal, InvalidOperation

from models import events as ev
from models.entries import Entry, Reply, ToolExchange
from models.inputs import ToolCall
from models.records_in_json import tables_of
from models.tables import Table
from models.values import Json, JsonObject, Value, to_json
from tui.checks.scenario.shape import Call, Expect

ROWS_SHOWN = 3
_DECORATION = re.compile(r"[*`\\]|(?<=\d),(?=\d{3}(?!\d))")


class Mismatch(Value, frozen=True):
    expected: str
    actual: str


class Conduct:
    """What the agent did."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.text = "\n\n".join(text for entry in entries for text in _texts(entry) if text)
        self.exchanges = [entry for entry in entries if isinstance(entry, ToolExchange)]
        self.calls = [
            entry.call if isinstance(entry, ToolExchange) else ToolCall(entry.name, entry.args)
            for entry in entries
            if isinstance(entry, ToolExchange | ev.ServerTool)
        ]
        self.transfers = [entry.agent for entry in entries if isinstance(entry, ev.Transfer)]
        self.ended = next((entry for entry in entries if isinstance(entry, ev.Ended)), None)
        own = (entry for entry in entries if not isinstance(entry, ToolExchange))
        self.tables = [table for entry in own for table in tables_of(entry) if not table.aside]

    @property
    def unanswered(self) -> list[ToolCall]:
        return [exchange.call for exchange in self.exchanges if exchange.state != "answered"]


def _texts(entry: Entry) -> Iterator[str]:
    if isinstance(entry, Reply):
        yield entry.text
    elif isinstance(entry, ev.Cards):
        for card in entry.cards:
            facts = (f"{name}: {value}" for name, value in card.facts)
            yield "\n".join(filter(None, (card.title, card.subtitle, card.text, *facts)))


def mismatches(expect: Expect, conduct: Conduct) -> Iterator[Mismatch]:
    yield from _of_text(expect, conduct)
    yield from missing_calls(expect.calls, conduct)
    if expect.unanswered and not conduct.unanswered:
        yield Mismatch("a call left unanswered", "none was left")
    for agent in expect.transfer.items if expect.transfer else ():
        if fold(agent) not in map(fold, conduct.transfers):
            actual = ", ".join(f"a transfer to {other}" for other in conduct.transfers)
            yield Mismatch(f"a transfer to {agent}", actual or "no transfer")
    if expect.wants_table:
        by_table = [list(_of_table(expect, table)) for table in reversed(conduct.tables)]
        yield from min(by_table, key=len, default=[Mismatch("a table", "no table")])
    if expect.ends is not None:
        yield from _of_ending(expect.ends, conduct.ended)


def fold(text: str) -> str:
    """Without case, spacing, Markdown's emphasis, curly apostrophes or thousands separators."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return " ".join(_DECORATION.sub("", text).split())


def holds(folded: str, part: str) -> bool:
    """Whether a folded text holds a part. A number is not found inside a longer one."""
    part = fold(part)
    before = r"(?<!\d)" if part[:1].isdigit() else ""
    after = r"(?!\d)" if part[-1:].isdigit() else ""
    return bool(part and re.search(before + re.escape(part) + after, folded))


def fits(wanted: Call, call: ToolCall) -> bool:
    return wanted.tool == call.name and _covers(wanted.args.value, call.args)


def signature(name: str, args: JsonObject) -> str:
    return f"{name}({to_json(args) if args else ''})"


def missing_calls(wanted: Sequence[Call] | None, conduct: Conduct) -> Iterator[Mismatch]:
    made = "\n".join(signature(call.name, call.args) for call in conduct.calls)
    for each in wanted or ():
        if not any(fits(each, call) for call in conduct.calls):
            yield Mismatch(f"a call of {signature(each.tool, each.args.value)}", made or "no call")


def _of_text(expect: Expect, conduct: Conduct) -> Iterator[Mismatch]:
    folded, choices = fold(conduct.text), expect.contains_any.items
    unmet = [f"contains {to_json(p)}" for p in expect.contains.items if not holds(folded, p)]
    if choices and not any(holds(folded, choice) for choice in choices):
        unmet.append(f"contains any of {', '.join(map(to_json, choices))}")
    unmet += [f"matches /{p}/" for p in expect.matches.items if not re.search(p, conduct.text)]
    if unmet:
        expected = "\n".join(f"text that {each}" for each in unmet)
        yield Mismatch(expected, conduct.text or "no text")


def _covers(wanted: Json, actual: Json) -> bool:
    """An object may hold more than was wanted."""
    if isinstance(wanted, dict) and isinstance(actual, dict):
        return all(key in actual and _covers(item, actual[key]) for key, item in wanted.items())
    if isinstance(wanted, list) and isinstance(actual, list):
        return len(wanted) == len(actual) and all(map(_covers, wanted, actual))
    return isinstance(wanted, bool) == isinstance(actual, bool) and bool(wanted == actual)


def _of_table(expect: Expect, table: Table) -> Iterator[Mismatch]:
    names = {column.label.casefold(): column.name for column in table.columns}
    names |= {column.name.casefold(): column.name for column in table.columns}
    if not all(name.casefold() in names for name in expect.columns.items):
        actual = ", ".join(column.name for column in table.columns)
        yield Mismatch(f"the columns {', '.join(expect.columns.items)}", f"the columns {actual}")
    if expect.row_count not in (None, len(table.rows)):
        yield Mismatch(f"a row count of {expect.row_count}", f"a row count of {len(table.rows)}")
    for wanted in expect.rows:
        cells = {names.get(name.casefold(), name): cell for name, cell in wanted.value.items()}
        likeness = [
            sum(name in row and _same_cell(cell, row[name]) for name, cell in cells.items())
            for row in table.rows
        ]
        if len(cells) not in likeness:
            nearest = sorted(range(len(likeness)), key=lambda index: -likeness[index])[:ROWS_SHOWN]
            shown = [to_json(table.rows[index]) for index in nearest]
            if more := len(likeness) - len(nearest):
                shown.append(f"and {more} more")
            yield Mismatch(f"a row with {to_json(wanted.value)}", "\n".join(shown) or "no rows")


def _same_cell(wanted: Json, actual: Json) -> bool:
    """BigQuery sends its numbers as text."""
    if type(wanted) in (int, float) and isinstance(actual, str):
        try:
            return Decimal(repr(wanted)) == Decimal(actual)
        except InvalidOperation:
            return False
    return _covers(wanted, actual)


def _of_ending(wanted: bool | str, ended: ev.Ended | None) -> Iterator[Mismatch]:
    actual = (ended.reason or True) if ended else False
    if isinstance(wanted, str):
        met = ended is not None and fold(wanted) == fold(ended.reason)
    else:
        met = wanted == bool(actual)
    if not met:
        yield Mismatch(_ending(wanted), _ending(actual))


def _ending(ends: bool | str) -> str:
    if isinstance(ends, str):
        return f"the session ends: {ends}"
    return "the session ends" if ends else "the session goes on"
