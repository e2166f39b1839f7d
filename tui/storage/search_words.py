"""Chooses the words of an event by which its session can be found."""

from models import events as ev
from models.inputs import Answer, words_in
from models.values import to_json

INDEXED_ROWS = 50  # of each result
INDEXED_CHARACTERS = 1_000_000  # of each event; the index is several times as large as its text


def words_of(event: ev.Event) -> str:
    return _all_words_of(event)[:INDEXED_CHARACTERS]


def _all_words_of(event: ev.Event) -> str:
    match event:
        case ev.Text(text, delta):
            return text if delta else f" {text}"
        case ev.Started(start):
            return f" {start.label} {start.shown_version} "
        case ev.Named(label, version):
            return f" {label} {version} "
        case ev.Sent(inputs):
            answers = (to_json(item.response) for item in inputs if isinstance(item, Answer))
            return f" {' '.join([words_in(inputs), *answers])} "
        case ev.Heard(text) | ev.Code(text=text):
            return f" {text} "
        case ev.ToolCalls(calls):
            return "".join(f" {call.name} {to_json(call.args)} " for call in calls)
        case ev.Cards(cards):
            return "".join(f" {card.title} {card.subtitle} {card.text} " for card in cards)
        case ev.Result(table):
            return f" {table.name} {to_json(table.rows[:INDEXED_ROWS])} "
    return ""
