"""Each kind of entry as lines. A new kind of output gets its form here."""

from datetime import date, datetime
from typing import NamedTuple, assert_never

from models import events as ev
from models.entries import Details, Entry, Reply, Speech, Thinking, ToolExchange, Turn, Utterance
from models.errors import Failure
from models.inputs import Say
from models.tables import Table
from models.values import Json
from tui.render import wording
from tui.render.cards import cards_lines, choices_lines
from tui.render.code import code_lines
from tui.render.json_tree import json_lines
from tui.render.lines import (
    ACCENT,
    BOLD,
    ERROR,
    MUTED,
    PLAIN,
    QUIET,
    SUCCESS,
    WARNING,
    Line,
    TextStyle,
    clean,
    crop,
    indent,
    line_width,
    on_background,
    one_line,
    spread,
    web_url,
)
from tui.render.markdown import cited, markdown_lines
from tui.render.reading_order import SHORT_TABLE_ROWS, Item, Sources
from tui.render.tables import table_lines
from tui.render.wrap import wrap

PROSE_WIDTH = 92  # a longer line is hard to follow back to its start
PREVIEW_ROWS = 10
PREVIEW_LINES = 8
SHOWN_CHARACTERS = 100_000  # of anything but an answer; a copy is whole
UNFOLDED_LINES = 2000  # the rest is in the Data and Trace panes

_LINK = TextStyle("primary", underline=True)


class Look(NamedTuple):
    width: int
    unfolded: bool = False
    written: bool = False  # for a file or a pipe: nothing folds, and nothing is left out
    running: bool = False  # the entry's turn
    first_choice: int = 0  # the number of the entry's first choice, or 0 if none can be chosen


def starts_unfolded(entry: Entry) -> bool | None:
    """Return whether an entry is unfolded at first, or None if it does not fold."""
    match entry:
        case ev.Code(text=text, language=language):
            return language != "sql" or text.strip().count("\n") < PREVIEW_LINES
        case Thinking() | ToolExchange() | Details() | ev.ServerTool() | ev.Payload():
            return False
        case ev.Result(table) if table.aside:
            return False
        case ev.Ended(metadata=metadata) if metadata:
            return False
    return None


def follows_closely(item: Item, before: Item) -> bool:
    """Return whether an item stands right under the one before it, with no blank line between."""
    step = Thinking | ToolExchange | Speech | ev.ServerTool | ev.Transfer | ev.Notice
    return (
        isinstance(item, Speech | ev.Job | Details)
        or (isinstance(item, step) and isinstance(before, step))
        or (isinstance(item, ev.Code) and isinstance(before, Sources))
    )


def entry_lines(entry: Entry, look: Look) -> list[Line]:
    """Draw an entry. Charts and pictures take time, so they are left to `figures`."""
    width = look.width
    match entry:
        case Utterance():
            return _utterance(entry, look)
        case Reply():
            return markdown_lines(cited(entry), width) + sources_lines(entry, look)
        case Thinking():
            return _thinking(entry, look)
        case ToolExchange(call=call, answer=answer):
            state = wording.call_state(entry)
            style = {"waiting": WARNING, "answered": SUCCESS, "error": ERROR}.get(state, MUTED)
            response = answer.response if answer and entry.state == "answered" else None
            return _tool(call.name, call.args, response, [(state, style)], look)
        case ev.ServerTool(name, args, response):
            return _tool(name, args, response, [("on the server", MUTED)], look)
        case Speech():
            return [[(f"♪ {wording.spoken(entry)}", QUIET._replace(action="open"))]]
        case ev.Code():
            return _code(entry, look)
        case ev.Job(link):
            return _links([link], MUTED, look)
        case ev.Result(table):
            return _result(table, look)
        case ev.Cards(cards):
            return cards_lines(cards, width, look.written)
        case ev.Choices(choices):
            return choices_lines(choices, width, look.first_choice, look.written)
        case ev.SearchSuggestions(links):
            return [[("Google Search suggestions", MUTED)], *indent(_links(links, _LINK, look))]
        case ev.Payload(label, value):
            limit = None if look.written else UNFOLDED_LINES if look.unfolded else PREVIEW_LINES
            return _fold(label, look) + indent(json_lines(value, width - 2, limit))
        case Details(entries=hidden):
            inner = look._replace(width=width - 2)
            lines = [line for one in hidden if look.unfolded for line in entry_lines(one, inner)]
            return [spread([], _fold("Details", look, QUIET)[0], width), *indent(lines)]
        case ev.Transfer(agent):
            return _text(f"→ Transferred to {agent}", MUTED, width)
        case ev.Notice(text, warning):
            return _text(text, WARNING if warning else MUTED, width)
        case ev.Ended(metadata=metadata) if metadata:
            return _fold(wording.ending(entry), look, WARNING) + _details({"": metadata}, look)
        case ev.Ended():
            return _text(wording.ending(entry), WARNING, width)
        case ev.Failed(failure):
            return _failure(failure, look)
        case ev.Stopped():
            return _text(wording.STOPPED, WARNING, width)
        case ev.Chart() | ev.Picture():
            return []
    assert_never(entry)


def question_lines(utterance: Utterance, width: int, note: str = "") -> list[Line]:
    """Draw the user's side of a turn as a band across the screen, with any note at its end."""
    notes = (note, "spoken" if utterance.heard else "", _date_unless_today(utterance.at))
    note = " · ".join(filter(None, notes))
    room = min(width - 4 - len(note) - 2 * bool(note), PROSE_WIDTH)
    first, *rest = _inputs(utterance, Look(room), BOLD) or [[]]
    opening = [(" › ", TextStyle("primary", bold=True)), *first]
    lines = [spread(opening, [(f"{note} ", MUTED)] if note else [], width), *indent(rest, "   ")]
    return [on_background(line, "tint", width) for line in lines]


def heading_line(turn: Turn, seconds: float, width: int) -> Line:
    """Draw the quiet line between a question and its answer: who answered, and in what time."""
    speakers = one_line(", then ".join(turn.speakers))
    if turn.state != "running":
        facts = [speakers, wording.elapsed(seconds) if seconds >= 0.05 else ""]
        return spread([], crop([(" · ".join(filter(None, facts)), QUIET)], width), width)
    return spread([], [(f"working {wording.clock(seconds)}", ACCENT)], width)


def sources_lines(reply: Reply, look: Look) -> list[Line]:
    lines: list[Line] = [[]] if look.written and reply.sources and reply.pieces else []
    for number, source in enumerate(reply.sources, 1):
        title = one_line(source.title or source.url)
        url = web_url(source.url)
        line: Line = [
            (f"[{number}] ", MUTED),
            (title, TextStyle("muted", underline=bool(url), link=url)),
        ]
        if source.title and source.url and (look.written or look.unfolded or source.required):
            line.append((f"  {one_line(source.url)}", TextStyle("muted", link=url)))
        lines += wrap(line, look.width)
        if source.excerpt and look.unfolded:
            lines += indent(_text(source.excerpt, MUTED, look.width - 4), "    ")
    return lines


def _start_of(text: str, look: Look) -> str:
    rest = 0 if look.written else len(text) - SHOWN_CHARACTERS
    return f"{text[:SHOWN_CHARACTERS]}\n… {rest:,} more characters" if rest > 0 else text


def _text(text: str, style: TextStyle, width: int) -> list[Line]:
    return wrap([(clean(text), style)], width)


def _fold(title: str, look: Look, style: TextStyle = MUTED, end: Line | None = None) -> list[Line]:
    style = style._replace(action="open")
    mark = "" if look.written else "▾ " if look.unfolded else "▸ "
    line: Line = [(mark + one_line(_start_of(title, look)), style)]
    end = [("  ", PLAIN), *end] if end else []
    if look.written or look.unfolded:
        return wrap(line + end, look.width)
    return [crop(line, look.width - line_width(end)) + end]


def _links(links: tuple[ev.Link, ...] | list[ev.Link], style: TextStyle, look: Look) -> list[Line]:
    lines = []
    for link in links:
        line: Line = [(one_line(link.label), style._replace(link=web_url(link.url)))]
        if look.written and link.url:
            line.append((f"  {one_line(link.url)}", MUTED))
        lines += wrap(line, look.width - 2)
    return lines


def _utterance(utterance: Utterance, look: Look) -> list[Line]:
    heading: Line = [("You", TextStyle("primary", bold=True))]
    if utterance.heard:
        heading.append(("  spoken", MUTED))
    if when := _date_unless_today(utterance.at):
        heading = spread(heading, [(when, MUTED)], min(look.width, 200))
    return [heading, *_inputs(utterance, look, PLAIN)]


def _date_unless_today(at: float) -> str:
    when = datetime.fromtimestamp(at)
    return f"{when:%Y-%m-%d %H:%M}" if at and when.date() != date.today() else ""


def _inputs(utterance: Utterance, look: Look, words: TextStyle) -> list[Line]:
    lines = []
    for item in utterance.inputs:
        style = words if isinstance(item, Say) else MUTED
        lines += _text(_start_of(wording.describe(item), look), style, look.width)
    return lines + (_text(utterance.heard.strip(), words, look.width) if utterance.heard else [])


def _code(code: ev.Code, look: Look) -> list[Line]:
    if look.unfolded or look.written:
        text = _start_of(code.text, look)
        return _fold(code.title, look) + code_lines(text, code.language, look.width)
    gist = one_line(" ".join(code.text[: 4 * look.width].split()))
    line = [*_fold(code.title, look)[0], (f"  {gist}", QUIET._replace(action="open"))]
    return [crop(line, min(look.width, PROSE_WIDTH))]


def _thinking(thinking: Thinking, look: Look) -> list[Line]:
    latest = thinking.thoughts[-1]
    title = wording.count(len(thinking.thoughts), "step")
    if look.running:
        title = latest.title or latest.body[:200]
    lines = _fold(title, look)
    for thought in thinking.thoughts if look.unfolded else ():
        words = _start_of(thought.body.strip(), look)
        body = _text(words, MUTED, look.width - 2) if thought.body else []
        heading = _text(thought.title, BOLD, look.width - 2) if thought.title else []
        lines += indent(heading + body)
    return lines


def _tool(name: str, args: Json, response: Json, state: Line, look: Look) -> list[Line]:
    title = name if look.unfolded else wording.signature(name, args)
    return _fold(title, look, end=state) + _details({"arguments": args, "result": response}, look)


def _details(parts: dict[str, Json], look: Look) -> list[Line]:
    lines: list[Line] = []
    for name, value in parts.items() if look.unfolded else ():
        limit = None if look.written else UNFOLDED_LINES
        if value:
            lines += indent(json_lines({name: value} if name else value, look.width - 2, limit))
    return lines


def result_heading(table: Table, look: Look) -> list[Line]:
    if table.aside:
        return _fold(table.name or "Table", look)
    lines = [[(one_line(table.name), TextStyle("muted", action="open"))]] if table.name else []
    if table.own and table.query:
        lines += code_lines(_start_of(table.query, look), "sql", look.width)
    return lines


def _result(table: Table, look: Look) -> list[Line]:
    lines = result_heading(table, look)
    if table.aside and not (look.unfolded or look.written):
        return lines
    short = len(table.rows) <= SHORT_TABLE_ROWS or (table.aside and len(table.rows) <= 200)
    rows = len(table.rows) if short else PREVIEW_ROWS
    return lines + table_lines(table, look.width, None if look.written else rows)


def _failure(failure: Failure, look: Look) -> list[Line]:
    width = look.width - 2
    parts = ((failure.cause, ERROR), (failure.server_words, MUTED), (failure.advice, PLAIN))
    lines = [line for text, style in parts if text for line in _text(text, style, width)]
    return indent(lines, "▎ ", ERROR)
