"""What an exported conversation holds, whichever format it is written in."""

from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias, assert_never

from msgspec.structs import replace

from models import events as ev
from models.entries import Details, Reply, Speech, Thinking, ToolExchange, Turn, Utterance
from models.inputs import Say, SetVariables
from models.tables import Table
from models.values import Json, Value, to_json
from tui.render import wording
from tui.render.charts.specs import chart_title
from tui.render.lines import UNBOUNDED, one_line, plain
from tui.render.markdown import cited
from tui.render.pictures import describe
from tui.render.reading_order import Item, Sources, in_reading_order
from tui.render.waterfall import waterfall_lines


class Prose(Value, frozen=True):
    markdown: str


class Words(Value, frozen=True):
    """Text that is not Markdown."""

    text: str
    tone: Literal["plain", "strong", "muted", "warning", "error"] = "plain"


class Listing(Value, frozen=True):
    text: str
    language: str


class Links(Value, frozen=True):
    kind: Literal["sources", "choices", "links"]
    title: str
    links: tuple[ev.Link, ...]


class Fold(Value, frozen=True):
    """Detail that most readers pass over."""

    title: str
    parts: list["Part"]


Part: TypeAlias = (
    Prose | Words | Listing | Links | Fold | Table | Speech | ev.Cards | ev.Chart | ev.Picture
)


class Section(Value, frozen=True):
    speaker: Literal["You", "Agent"]
    parts: list[Part]
    sub_agents: Sequence[str] = ()

    @property
    def heading(self) -> str:
        names = one_line(", then ".join(self.sub_agents))
        return f"{self.speaker} ({names})" if names else self.speaker


def outline(turns: Sequence[Turn], traces: bool) -> list[Section]:
    """Return the turns as sections. Only `traces` adds variables and what server tools got."""
    sections = []
    for turn in turns:
        notices = all(isinstance(e, ev.Notice) and not e.warning for e in turn.entries)
        if notices and not turn.number and len(turns) > 1:
            continue  # a page should not open with a notice such as "Voice call started"
        if turn.utterance:
            sections.append(Section("You", [*utterance_parts(turn.utterance, traces)]))
        parts = [
            part for item in in_reading_order(turn.entries) for part in entry_parts(item, traces)
        ]
        if traces and (turn.traces or turn.changed_variables):
            trace = "\n".join(plain(line).rstrip() for line in waterfall_lines(turn, UNBOUNDED))
            parts.append(Fold("Trace", [Listing(trace, "")]))
        sections.append(Section("Agent", parts, turn.speakers))
    return [section for section in sections if section.parts]


def utterance_parts(utterance: Utterance, traces: bool) -> Iterator[Part]:
    for item in utterance.inputs:
        if traces or not isinstance(item, SetVariables):
            yield Words(wording.describe(item), "plain" if isinstance(item, Say) else "muted")
    if heard := utterance.heard.strip():
        yield Words(heard)


def entry_parts(entry: Item, traces: bool) -> Iterator[Part]:
    match entry:
        case Reply():
            yield Prose(cited(entry))
        case Sources(reply):
            links = tuple(ev.Link(source.title, source.url) for source in reply.sources)
            yield Links("sources", "Sources", links)
        case Thinking(thoughts=thoughts):
            steps = [(Words(step.title, "strong"), Words(step.body, "muted")) for step in thoughts]
            said: list[Part] = [words for step in steps for words in step if words.text.strip()]
            yield Fold(wording.count(len(thoughts), "step"), said)
        case ToolExchange(call=call, answer=answer):
            response = answer.response if answer and entry.state == "answered" else None
            yield _tool(f"{call.name}, {wording.call_state(entry)}", call.args, response)
        case ev.ServerTool(name, args, response):
            title = f"{name}, on the server"
            yield _tool(title, args, response) if traces else Words(title, "muted")
        case ev.Code(title, text, language):
            yield Fold(title, [Listing(text, language)])
        case ev.Job(link):
            yield Links("links", "", (link,))
        case ev.Result(table) if table.aside:
            yield Fold(table.name or "Table", [table])
        case ev.Result(table):
            if table.own and table.query:
                yield Fold("Your SQL", [Listing(table.query, "sql")])
            if table.name:
                yield Words(table.name, "muted")
            yield table
        case ev.Choices(choices):
            labels = (": ".join(filter(None, (c.label, c.description))) for c in choices)
            yield Links("choices", "", tuple(map(ev.Link, labels)))
        case ev.SearchSuggestions(links):
            yield Links("links", "Google Search suggestions", links)
        case ev.Payload(label, value):
            yield Fold(label, [_json(value)])
        case ev.Transfer(agent):
            yield Words(f"Transferred to {agent}", "muted")
        case ev.Notice(text, warning):
            yield Words(text, "warning" if warning else "muted")
        case ev.Ended(metadata=metadata):
            yield Words(wording.ending(entry), "warning")
            if metadata and traces:
                yield Fold("Details", [_json(metadata)])
        case ev.Failed(failure):
            yield Words(str(failure), "error")
        case ev.Stopped():
            yield Words(wording.STOPPED, "warning")
        case Speech() | ev.Cards() | ev.Chart() | ev.Picture():
            yield entry
        case Utterance() | Details():
            pass  # an utterance has its own section, and details are for the presenter's screen
        case _:
            assert_never(entry)


def shortened(parts: Sequence[Part], most_rows: int = 200) -> list[Part]:
    """Return the parts with long tables cut, so that a page of hundreds of turns still opens."""
    kept: list[Part] = []
    for part in parts:
        if isinstance(part, Table) and len(part.rows) > most_rows:
            kept.append(Words(f"The first {most_rows} of {len(part.rows):,} rows:", "muted"))
            part = replace(part, rows=part.rows[:most_rows])
        kept.append(part)
    return kept


def _tool(title: str, args: Json, response: Json) -> Fold:
    parts: list[Part] = [Words("Arguments", "muted"), _json(args)]
    if response is not None:
        parts += [Words("Result", "muted"), _json(response)]
    return Fold(title, parts)


def _json(value: Json) -> Listing:
    return Listing(to_json(value, indent=2), "json")


def caption(part: Speech | ev.Chart | ev.Picture) -> str:
    match part:
        case Speech():
            return wording.spoken(part)
        case ev.Chart(spec, name):
            return chart_title(spec) or (f"Chart of {name}" if name else "Chart")
        case ev.Picture():
            return part.alt or f"Picture ({describe(part)})"
