"""A turn as JSON, in the same terms for both services. docs/scripts.md lists the keys."""

import base64
from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import asdict

from models import events as ev
from models.entries import Entry, Reply, ToolExchange
from models.inputs import Trigger, words_in
from models.records_in_json import tables_of
from models.tables import Table
from models.values import JsonObject
from tui.checks.behaviour import Behaviour
from tui.conversation.outcome import Outcome
from tui.render.markdown import visible_text
from tui.render.table_files import in_column_order

_Kind = TypeVar("_Kind", bound=Entry)


def turn_json(behaviour: Behaviour, outcome: Outcome) -> JsonObject:
    def entries(kind: type[_Kind]) -> list[_Kind]:
        return [entry for entry in behaviour.entries if isinstance(entry, kind)]

    turns, ended = behaviour.turns, behaviour.ended
    inputs = [item for turn in turns if turn.utterance for item in turn.utterance.inputs]
    cards = [card for entry in entries(ev.Cards) for card in entry.cards]
    first_bytes = (turn.first_byte for turn in turns if turn.first_byte is not None)
    return {
        "input": words_in(inputs),
        "event": next((item.event for item in inputs if isinstance(item, Trigger)), ""),
        "heard": behaviour.heard,
        "text": "\n\n".join(visible_text(reply).rstrip("\n") for reply in behaviour.replies),
        "markdown": "\n\n".join(behaviour.replies),
        "sources": [_source(source) for reply in entries(Reply) for source in reply.sources],
        "choices": behaviour.choices,
        "cards": [_card(card) for card in cards],
        "payloads": [{"label": one.label, "value": one.value} for one in entries(ev.Payload)],
        "calls": [call for entry in behaviour.entries if (call := _call(entry))],
        "transfers": behaviour.path,
        "variables": behaviour.variables,
        "changed_variables": behaviour.set_variables,
        "sql": behaviour.sql,
        "looker_queries": behaviour.looker_queries,
        "tables": [_table(table) for table in answer_tables(behaviour.entries)],
        "charts": [{"table": one.result_name, "spec": one.spec} for one in entries(ev.Chart)],
        "pictures": [_picture(picture) for picture in entries(ev.Picture)],
        "warnings": [notice.text for notice in entries(ev.Notice) if notice.warning],
        "ended": ended and {"reason": ended.reason, "metadata": ended.metadata},
        "timings": {
            "first_byte": _seconds(next(first_bytes, None)),
            "first_sound": _seconds(behaviour.first_sound),
            "total": _seconds(sum(turn.seconds for turn in turns)),
        },
        "failure": next((asdict(failed.failure) for failed in entries(ev.Failed)), None),
        "whole": outcome.state == "whole",
        "state": outcome.state,
        "reason": outcome.reason,
    }


def tables_in(entries: Sequence[Entry]) -> list[Table]:
    """Return the results or, where there is none, the records in payloads and tool calls."""
    results = [entry.table for entry in entries if isinstance(entry, ev.Result)]
    return results or [table for entry in entries for table in tables_of(entry)]


def answer_tables(entries: Sequence[Entry]) -> list[Table]:
    return [table for table in tables_in(entries) if not table.aside]


def _call(entry: Entry) -> JsonObject | None:
    if isinstance(entry, ToolExchange):
        result = entry.answer.response if entry.answer and entry.state == "answered" else None
        call = entry.call
        return {"tool": call.name, "side": "client", "args": call.args, "result": result}
    if isinstance(entry, ev.ServerTool):
        return {"tool": entry.name, "side": "server", "args": entry.args, "result": entry.response}
    return None


def _table(table: Table) -> JsonObject:
    return {
        "name": table.name,
        "columns": [{"name": c.name, "type": table.type_of(c).kind} for c in table.columns],
        "rows": [in_column_order(table, row) for row in table.rows],
        "query": table.query,
        "capped": table.capped,
    }


def _source(source: ev.CitedSource) -> JsonObject:
    return {"title": source.title, "url": source.url, "excerpt": source.excerpt}


def _card(card: ev.Card) -> JsonObject:
    return {
        "title": card.title,
        "subtitle": card.subtitle,
        "text": card.text,
        "facts": [{"name": name, "value": value} for name, value in card.facts],
        "links": [{"label": link.label, "url": link.url} for link in card.links],
    }


def _picture(picture: ev.Picture) -> JsonObject:
    data = base64.b64encode(picture.data).decode()
    return {"mime_type": picture.mime_type, "alt": picture.alt, "base64": data}


def _seconds(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds, 3)
