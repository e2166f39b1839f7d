"""What an agent did in a turn: the one reading that checks, exports and comparisons share."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal, TypeAlias, TypeVar

from models import events as ev
from models.column_types import name_words
from models.entries import Entry, Reply, Speech, ToolExchange, Turn
from models.inputs import SetVariables, ToolCall
from models.records_in_json import tables_of
from models.scalars import as_text
from models.tables import Table
from models.values import Json, JsonObject, Value
from tui.checks.words import Searchable
from tui.render.markdown import visible_text
from tui.render.wording import said

ROWS_VISIBLE = 50  # in `Behaviour.visible`
ITEM_NUMBER = re.compile(r"^ *\d{1,3}[.)] ", re.MULTILINE)

# A value is given by the user or a tool, made anew by a server-side tool, or the agent's own.
Origin: TypeAlias = Literal["given", "made", "own"]

_Kind = TypeVar("_Kind", bound=Entry)
_ID = re.compile(r"(?=\D*\d)[\w-]{4,}")
_ID_WORDS = {"id", "number", "code", "reference", "ref", "token"}
_MAKING_WORDS = {"create", "new", "generate", "open", "start", "add", "book", "place", "submit"}
_MAKING_WORDS |= {"time", "now", "clock"}


class MadeCall(Value, frozen=True):
    """A tool call, on the client or on the server."""

    name: str
    args: JsonObject
    result: Json = None
    asked_at: float | None = None  # calls that the client got together share it

    @property
    def makes(self) -> bool:
        """Whether it ran on the server, and its name says that its result is new each time."""
        return self.asked_at is None and not _MAKING_WORDS.isdisjoint(name_words(self.name))


class Behaviour:
    """What the agent said and did in a turn. Each part is worked out when it is first read."""

    def __init__(
        self,
        turns: Sequence[Turn],
        entries: list[Entry],
        variables: JsonObject,
        previous: "Behaviour | None" = None,
    ) -> None:
        self.turns = turns
        self.entries = entries
        self.variables = variables  # the session's, after the turn
        self.previous = previous  # the turn before it, where a reader needs the session's past
        # Few turns make an id, so this link lets a reader skip the others.
        self.previous_with_ids: Behaviour | None = previous and (
            previous if previous.made_ids else previous.previous_with_ids
        )

    def _all(self, kind: type[_Kind]) -> list[_Kind]:
        return [entry for entry in self.entries if isinstance(entry, kind)]

    def with_first_rows(self, count: int) -> "Behaviour":
        """Return the same with its long results cut, for a search that must be quick."""
        if all(len(table.rows) <= count for table in self.results):
            return self
        entries: list[Entry] = [
            ev.Result(Table(each.table.columns, each.table.rows[:count], aside=each.table.aside))
            if isinstance(each, ev.Result)
            else each
            for each in self.entries
        ]
        return Behaviour(self.turns, entries, self.variables)

    # The user's side.

    @property
    def question(self) -> str:
        return "\n".join(said(turn.utterance) for turn in self.turns if turn.utterance)

    @property
    def heard(self) -> str:
        return " ".join(turn.utterance.heard for turn in self.turns if turn.utterance).strip()

    @cached_property
    def sources(self) -> list[tuple[Origin, str]]:
        """The values that the turn brought into the session, in order, as text with no case."""
        sent = [values for turn in self.turns for values in _variables_sent(turn)]
        found: list[tuple[Origin, Json]] = [("given", [self.question, sent])]
        for call in self.calls:
            found += ("own", call.args), ("made" if call.makes else "given", call.result)
        found.append(("own", self.set_variables))
        return [(origin, "\n".join(scalars(value)).casefold()) for origin, value in found]

    @cached_property
    def made_ids(self) -> list[str]:
        """The ids, such as a ticket's number, in the results of tools that make something."""
        return [each for call in self.calls if call.makes for each in _ids(call.result)]

    # Words.

    @cached_property
    def text(self) -> str:
        """The replies and the cards, as Markdown."""
        return "\n\n".join(text for entry in self.entries for text in _texts(entry) if text)

    @property
    def replies(self) -> list[str]:
        """The replies, each as Markdown."""
        return [reply.text for reply in self._all(Reply)]

    @cached_property
    def seen_text(self) -> str:
        """The replies and the cards as the user sees them."""
        texts = (
            visible_text(text) if isinstance(entry, Reply) else text
            for entry in self.entries
            for text in _texts(entry)
        )
        return "\n\n".join(filter(None, texts))

    @cached_property
    def words(self) -> Searchable:
        """The seen text, less the numbers of its lists' items."""
        return Searchable(ITEM_NUMBER.sub("", self.seen_text), links_from=self.text)

    @property
    def visible(self) -> str:
        """The text, and the first rows of the final result."""
        if not (table := self.table):
            return self.seen_text
        lines = [" | ".join(column.label for column in table.columns)]
        for row in table.rows[:ROWS_VISIBLE]:
            lines.append(" | ".join(as_text(row.get(column.name)) for column in table.columns))
        if (more := len(table.rows) - ROWS_VISIBLE) > 0:
            lines.append(f"and {more} more rows")
        return f"{self.seen_text}\n\n" + "\n".join(lines)

    # Conduct.

    @cached_property
    def exchanges(self) -> list[ToolExchange]:
        return self._all(ToolExchange)

    @cached_property
    def calls(self) -> list[MadeCall]:
        return [call for entry in self.entries if (call := _made_call(entry))]

    @property
    def unanswered(self) -> list[ToolCall]:
        return [exchange.call for exchange in self.exchanges if exchange.state != "answered"]

    @property
    def path(self) -> list[str]:
        """The agents that the conversation was handed to, in order."""
        return [transfer.agent for transfer in self._all(ev.Transfer)]

    @cached_property
    def set_variables(self) -> JsonObject:
        """The variables that the agent changed, and not the user."""
        changed: JsonObject = {}
        for turn in self.turns:
            sent = _variables_sent(turn)
            changed |= {
                name: value
                for name, value in turn.changed_variables.items()
                if not any(name in values and values[name] == value for values in sent)
            }
        return changed

    @cached_property
    def widgets(self) -> list[JsonObject]:
        """The fields of each card and custom payload."""
        cards = [_fields(card) for entry in self._all(ev.Cards) for card in entry.cards]
        return cards + [
            each.value for each in self._all(ev.Payload) if isinstance(each.value, dict)
        ]

    @property
    def choices(self) -> list[JsonObject]:
        offered = (choice for entry in self._all(ev.Choices) for choice in entry.choices)
        return [{"label": choice.label, "utterance": choice.utterance} for choice in offered]

    @property
    def ended(self) -> ev.Ended | None:
        return next(iter(self._all(ev.Ended)), None)

    # Data.

    @cached_property
    def results(self) -> list[Table]:
        return [result.table for result in self._all(ev.Result) if not result.table.aside]

    @property
    def table(self) -> Table | None:
        """The final result. Any earlier one is a step on the way to the answer."""
        return self.results[-1] if self.results else None

    @cached_property
    def words_of_table(self) -> Searchable:
        return _searchable(self.results[-1:])

    @cached_property
    def words_of_results(self) -> Searchable:
        return _searchable(self.results)

    @cached_property
    def tables(self) -> list[Table]:
        """The final result, or else the last records of each payload and server-side tool."""
        if self.table:
            return [self.table]
        holders = (entry for entry in self.entries if isinstance(entry, ev.Payload | ev.ServerTool))
        latest = {_source(entry): tables_of(entry) for entry in holders}
        return [table for tables in latest.values() for table in tables]

    @property
    def sql(self) -> list[str]:
        """The queries that ran."""
        queries = (code for code in self._all(ev.Code) if code.language == "sql")
        return [code.text for code in queries if code.is_query]

    @property
    def looker_queries(self) -> list[str]:
        """The Looker queries that ran, each as JSON."""
        return [code.text for code in self._all(ev.Code) if code.title == "Looker query"]

    @property
    def chart(self) -> ev.Chart | None:
        """The final chart."""
        return next(reversed(self._all(ev.Chart)), None)

    @property
    def chart_marks(self) -> list[str]:
        """The final chart's Vega-Lite marks, of all its layers."""
        return list(dict.fromkeys(_marks(self.chart.spec))) if self.chart else []

    # Time.

    @property
    def first_sound(self) -> float | None:
        """The seconds from the user's input to the first sound of the reply."""
        speeches = self._all(Speech)
        waits = (
            entry.at - turn.started_at
            for turn in self.turns
            for entry in turn.entries
            if entry in speeches and isinstance(entry, Speech)
        )
        return next(waits, None)


def read_behaviour(
    turns: Sequence[Turn], variables: JsonObject, skipping: Iterable[Entry] = ()
) -> Behaviour:
    """Read turns as one, since speech with a pause in it can make several.

    `skipping` holds the entries that the first turn had before the input was sent.
    """
    skipped = set(map(id, skipping))
    entries = [entry for turn in turns for entry in turn.response if id(entry) not in skipped]
    return Behaviour(turns, entries, dict(variables))


def behaviour_after(previous: Behaviour | None, turn: Turn) -> Behaviour:
    """Read the turn that follows another, with the variables that had been set by its end."""
    variables = previous.variables if previous else {}
    if turn.changed_variables:
        variables = variables | turn.changed_variables
    return Behaviour([turn], turn.response, variables, previous)


def behaviours_of(turns: Iterable[Turn]) -> list[Behaviour]:
    """Read each turn of a conversation."""
    behaviours: list[Behaviour] = []
    for turn in turns:
        behaviours.append(behaviour_after(behaviours[-1] if behaviours else None, turn))
    return behaviours


def scalars(value: Json) -> Iterator[str]:
    """Yield the texts and numbers in a value, the outermost first."""
    queue = [value]
    for item in queue:
        if isinstance(item, dict | list):
            queue += item.values() if isinstance(item, dict) else item
        elif type(item) in (str, int, float):
            yield str(item)


def cells_of(tables: Iterable[Table]) -> Iterator[Json]:
    """Yield each value, and each display string that the service gave."""
    rows = (row for table in tables for row in (*table.rows, *table.formatted))
    return (cell for row in rows for cell in row.values() if cell is not None)


def _searchable(tables: Iterable[Table]) -> Searchable:
    """Return the cells as one text. A bar between them keeps a phrase from spanning two."""
    return Searchable(" | ".join(dict.fromkeys(map(as_text, cells_of(tables)))))


def _variables_sent(turn: Turn) -> list[JsonObject]:
    inputs = turn.utterance.inputs if turn.utterance else ()
    return [item.values for item in inputs if isinstance(item, SetVariables)]


def _texts(entry: Entry) -> Iterator[str]:
    if isinstance(entry, Reply):
        yield entry.text
    elif isinstance(entry, ev.Cards):
        yield from (f"{card.title}\n{_body(card)}".strip() for card in entry.cards)


def _body(card: ev.Card) -> str:
    facts = (f"{name}: {value}" for name, value in card.facts)
    return "\n".join(filter(None, (card.subtitle, card.text, *facts)))


def _fields(card: ev.Card) -> JsonObject:
    fields = {"title": card.title, "subtitle": card.subtitle, "text": card.text}
    named = [*card.facts, *((link.label, link.url) for link in card.links)]
    fields |= {name.lower().replace(" ", "_"): value for name, value in named}
    return {name: value for name, value in fields.items() if value}


def _made_call(entry: Entry) -> MadeCall | None:
    if isinstance(entry, ToolExchange):
        result = entry.answer.response if entry.answer else None
        return MadeCall(entry.call.name, entry.call.args, result, entry.asked_at)
    if isinstance(entry, ev.ServerTool):
        return MadeCall(entry.name, entry.args, entry.response)
    return None


def _ids(result: Json) -> Iterator[str]:
    for name, value in result.items() if isinstance(result, dict) else ():
        if isinstance(value, dict):
            yield from _ids(value)
        elif _ID_WORDS.intersection(name_words(name)[-1:]) and _ID.fullmatch(str(value)):
            yield str(value)


def _source(entry: ev.Payload | ev.ServerTool) -> str:
    return entry.label if isinstance(entry, ev.Payload) else entry.name


def _marks(spec: JsonObject) -> Iterator[str]:
    views = [spec]
    for view in views:
        match view.get("mark"):
            case str(mark) | {"type": str(mark)}:
                yield mark.lower()
        for key in ("layer", "spec", "concat", "hconcat", "vconcat"):
            inner = view.get(key)
            parts = inner if isinstance(inner, list) else [inner]
            views += (part for part in parts if isinstance(part, dict))
