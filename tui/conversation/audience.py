"""The one filter that decides what a stakeholder may see. It passes what it lists, and no more."""

import re
from typing import Any

from msgspec.structs import replace

from models import events as ev
from models.description import AgentDescription, Example
from models.entries import Changing, Details, Entry, Reply, Speech, Turn, Utterance
from models.errors import CallboardError, Failure, ServiceError
from models.inputs import Attach, Dtmf, Say
from models.records import Start
from models.tables import Table
from models.targets import parse_target
from models.values import JsonObject
from tui.conversation.state import Conversation

NO_ANSWER = "The agent did not answer."
STOPPED = "This answer was stopped before its end."
REQUEST_FAILED = "The service could not do that."

_IDENTIFIER = re.compile(r"[^\W_]_[^\W_]|`")  # as tools and tables are named
_QUALIFIED_NAME = re.compile(r"[\w`][.:][A-Za-z_`]")  # such as dataset.table
_PRIVATE_ADDRESS = re.compile(r"(?!https?:)\w+://|projects/")
_NAME_IN_CODE = re.compile(r"\w+(\.[^\W\d]\w*)*")
_WORD_BREAK = re.compile(r"[_.]+|(?<=[a-z]{2})(?=[A-Z][a-z])")
_NAMING_FIELDS = ("field", "fold", "repeat", "layer", "row", "column")  # keys of Vega-Lite
_INITIALS = {"api", "eur", "gbp", "gdp", "id", "kpi", "roi", "sku", "url", "usd", "utc", "vat"}


def for_audience(entry: Entry) -> Entry | None:
    """Return what an audience may see of an entry, or None if that is nothing."""
    match entry:
        case Utterance(at=at, heard=heard):
            inputs = tuple(item for item in entry.inputs if isinstance(item, Say | Dtmf | Attach))
            return Utterance(at, inputs, heard) if inputs or heard else None
        case Reply():
            return Reply(entry.pieces, [_source(one) for one in entry.sources], entry.anchors)
        case ev.Result(table) if not (table.aside or table.own):
            return ev.Result(_table(table))
        case ev.Cards(cards):
            return ev.Cards(tuple(map(_card, cards)))
        case ev.Chart(spec={"data": {"url": _}}):
            return None  # it cannot be drawn, and an export would list its address instead
        case ev.Chart(spec, own=False):
            return ev.Chart(_labelled(spec))  # the name of its result is no caption for an audience
        case ev.Picture(alt=alt) if _IDENTIFIER.search(alt):
            return replace(entry, alt="")
        case ev.Choices() | ev.Picture() | ev.SearchSuggestions() | Speech():
            return entry
        case ev.Failed(failure):
            return ev.Failed(Failure(failure.kind, NO_ANSWER))  # its words can name the project
        case ev.Stopped():
            return ev.Notice(STOPPED)
    return None


def agent_name(start: Start) -> str:
    """Return the agent's name for people, or "" if it is known only by an id or its tables."""
    try:
        target = parse_target(start.target)
    except CallboardError:
        return ""
    return "" if target and start.label == target.label else start.label


def as_words(name: str) -> str:
    """Return a name such as `gdp_per_capita` as "GDP per capita". Any other text stays as it is.

    Only the first word gains a capital, since the case of a unit such as `mm` is its meaning.
    """
    words = [word for word in _WORD_BREAK.split(name) if word]
    if not (words and _NAME_IN_CODE.fullmatch(name)):
        return name
    if "_" not in name:  # in camel case, a capital only marks a word
        words[1:] = [word.lower() if word.istitle() else word for word in words[1:]]
    if words[0].islower() and len(words[0]) > 2:
        words[0] = words[0].capitalize()
    return " ".join(word.upper() if word.lower() in _INITIALS else word for word in words)


def error_sentence(error: CallboardError) -> str:
    """Return what an audience may be told of a failed command."""
    return REQUEST_FAILED if isinstance(error, ServiceError) else str(error)


class FullView:
    """A conversation's turns as they are."""

    shows_details = True

    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation

    def turns(self) -> list[Turn]:
        return self.conversation.turns

    def name(self) -> str:
        return self.conversation.start.label

    def byline(self) -> str:
        """Return the agent's name and the version that answered."""
        return " · ".join(filter(None, (self.name(), self.conversation.start.shown_version)))

    def described(self, agent: AgentDescription) -> AgentDescription:
        return agent


class AudienceView(FullView):
    """A conversation's turns as an audience may see them.

    A turn or an entry keeps its identity from one call of `turns` to the next, and an entry's
    revision follows its original's, so that a front end draws only what changed.
    """

    shows_details = False

    def __init__(self, conversation: Conversation, for_presenter: bool = False) -> None:
        """With `for_presenter`, end each turn with a `Details` entry of what was left out."""
        super().__init__(conversation)
        self._for_presenter = for_presenter
        self._turns: list[Turn] = []
        self._shown: dict[int, tuple[int, Entry | None]] = {}  # by the original's identity
        self._details: dict[int, Details] = {}  # by the turn's number

    def turns(self) -> list[Turn]:
        originals = self.conversation.turns
        for index in range(max(len(self._turns) - 1, 0), len(originals)):  # the rest are final
            original = originals[index]
            if index == len(self._turns):
                self._turns.append(Turn(original.number, original.first, original.last, 0))
            self._update(self._turns[index], original)
        return self._turns

    def name(self) -> str:
        return agent_name(self.conversation.start)

    def byline(self) -> str:
        return self.name()

    def described(self, agent: AgentDescription) -> AgentDescription:
        """Keep the description and the example questions, unless they name a table or a tool."""
        names = [".".join(source.name.split(".")[-2:]) for source in agent.sources]

        def public(text: str) -> str:
            is_technical = _IDENTIFIER.search(text) or any(name and name in text for name in names)
            return "" if is_technical else text

        examples = tuple(Example(public(example.question)) for example in agent.examples)
        return AgentDescription(description=public(agent.description), examples=examples)

    def _update(self, turn: Turn, original: Turn) -> None:
        for name in ("last", "started_at", "state", "seconds", "running_since", "answered"):
            setattr(turn, name, getattr(original, name))
        if turn.state != "running":
            turn.seconds = 0  # the clock is there to show that the agent is at work
        said = self._filtered(original.utterance) if original.utterance else None
        turn.utterance = said if isinstance(said, Utterance) else None
        pairs = [(entry, self._filtered(entry)) for entry in original.entries]
        turn.entries = [shown for _, shown in pairs if shown]
        hidden = [entry for entry, shown in pairs if not shown or isinstance(entry, ev.Failed)]
        if self._for_presenter and hidden and turn.number:
            details = self._details.setdefault(turn.number, Details([]))
            details.entries, details.revision = hidden, sum(1 + _revision(one) for one in hidden)
            turn.entries.append(details)

    def _filtered(self, entry: Entry) -> Entry | None:
        revision = _revision(entry)
        known_revision, known = self._shown.get(id(entry), (-1, None))
        if revision != known_revision:
            shown = for_audience(entry)
            if isinstance(shown, Changing):
                shown.revision = revision
            known = _overwritten(known, shown) if known and shown else shown
            self._shown[id(entry)] = revision, known
        return known


def _revision(entry: Entry) -> int:
    return entry.revision if isinstance(entry, Changing) else 0


def _overwritten(old: Any, new: Any) -> Any:
    for name in new.__struct_fields__:
        setattr(old, name, getattr(new, name))
    return old


def _source(source: ev.CitedSource) -> ev.CitedSource:
    """Keep a source's title and web address. An excerpt can be SQL, and a path a bucket's."""
    url = source.url if _is_web(source.url) else ""
    is_path = _PRIVATE_ADDRESS.match(source.title) or (source.title == source.url and not url)
    title = "Source" if is_path else source.title
    return ev.CitedSource(title, url, required=source.required)


def _table(table: Table) -> Table:
    """Keep a table's values and name. Its query, question and job name projects and datasets."""
    name = "" if _QUALIFIED_NAME.search(table.name) else as_words(table.name).replace("_", " ")
    columns = tuple(
        replace(one, display_name=one.display_name or as_words(one.name)) for one in table.columns
    )
    return Table(columns, table.rows, name, table.formatted, capped=table.capped)


def _labelled(spec: JsonObject) -> JsonObject:
    """Give each field that a spec names a label in words, which the renderer then shows."""
    names, waiting = set(), list(spec.items())
    while waiting:
        match waiting.pop():
            case key, str(name) if key in _NAMING_FIELDS:
                names.add(name.replace("\\", ""))
            case key, list(items):
                waiting += [(key, item) for item in items]
            case key, dict(parts) if key not in ("data", "datasets"):
                waiting += parts.items()
    return spec | {"usermeta": {"field_labels": {name: as_words(name) for name in sorted(names)}}}


def _card(card: ev.Card) -> ev.Card:
    facts = (fact for fact in card.facts if fact[0].lower().rpartition(" ")[2] not in ("id", "sku"))
    links = (link if _is_web(link.url) else ev.Link(link.label) for link in card.links)
    return replace(card, facts=tuple(facts), links=tuple(links))


def _is_web(url: str) -> bool:
    return url.lower().startswith(("https://", "http://"))
