"""Proposes expectations from a turn: what a model would keep if it worded its reply anew."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from models import events as ev
from models.entries import Turn
from models.inputs import ToolCall
from models.values import Json, JsonObject, to_json
from tui.checks.scenario.judging import Conduct, fold, holds
from tui.checks.scenario.toml_text import as_data

MOST_FACTS = 3
MOST_FIGURES = 2  # of a reply with more, none is likely to be the point
MOST_KEYWORDS = 6
MOST_CELLS = 4
MOST_VALUES_SEARCHED = 500
LONGEST_VALUE = 80  # characters of JSON
LONGEST_PHRASE = 3  # words; a longer text is taken for the model's own prose

# Chinese and Japanese have no spaces, so two ideographs or a run of katakana stand for a word.
_WORD = re.compile(r"[\u3400-\u9fff]{2}|[\u30a1-\u30fc]{3,}|[^\W\d_\u3040-\u9fff]{3,}")
_FIGURE = re.compile(r"(?<![\w.:/-])\d[\d.:]*\d(?![\w/-])")
_COMMON = frozenset(
    _WORD.findall(
        "about after again all also and any anything are because been before but can could did "
        "does each else for from get had has have her here him his how http https into its "
        "just let like many may more most much not now one only other our out over please she "
        "should some something sorry such sure than that the their them then there these they "
        "this those too usually very was were what when where which while who why will with "
        "would www yes you your"
    )
)


def expectations(turn: Turn, conduct: Conduct, asked: str) -> JsonObject:
    """By the keys of `expect`. `asked` is the user's side, as text."""
    results = (entry.table for entry in reversed(turn.entries) if isinstance(entry, ev.Result))
    table = next((table for table in results if not table.aside), None)
    first_row = table.rows[0] if table and table.rows else {}
    data = [
        *(exchange.answer.response for exchange in conduct.exchanges if exchange.answer),
        first_row,
        *(entry.response for entry in turn.entries if isinstance(entry, ev.ServerTool)),
    ]
    calls = [_of_call(call) for call in conduct.calls if call.name]
    proposed = _of_text(fold(conduct.text), fold(asked), data) | {
        "calls": list({to_json(call): call for call in calls}.values()),
        "unanswered": bool(conduct.unanswered),
        "transfer": [agent for agent in dict.fromkeys(conduct.transfers) if _is_name(agent)],
    }
    proposed = {key: value for key, value in proposed.items() if value}
    if table:
        if columns := [column.name for column in table.columns if _is_name(column.name)]:
            proposed["columns"] = columns
        proposed["row_count"] = len(table.rows)
        if cells := dict(islice(steady(first_row).items(), MOST_CELLS)):
            proposed["rows"] = [as_data(cells)]
    if ended := conduct.ended:
        proposed["ends"] = ended.reason if re.fullmatch(r"[\w.-]+", ended.reason) else True
    return proposed


def steady(fields: JsonObject) -> JsonObject:
    """The fields that are likely to be the same next time."""
    return {
        name: value
        for name, value in fields.items()
        if len(to_json(value)) <= LONGEST_VALUE
        and all(len(text.split()) <= LONGEST_PHRASE for text in _scalars(value))
    }


def _of_call(call: ToolCall) -> JsonObject:
    args = steady(call.args)
    return {"tool": call.name, "args": as_data(args)} if args else {"tool": call.name}


def _is_name(text: str) -> bool:
    return text.isprintable() and bool(text.strip())


def _of_text(reply: str, asked: str, data: list[Json]) -> JsonObject:
    """Values that the reply took from its data, or else its figures and key words."""
    values = dict.fromkeys(islice(_scalars(data), MOST_VALUES_SEARCHED))
    repeated = [value for value in values if _is_fact(value) and _stands_in(reply, value)]
    if facts := [value for value in repeated if not holds(asked, value)]:
        return {"contains": facts[:MOST_FACTS]}
    figures = list(dict.fromkeys(_FIGURE.findall(reply)))
    words = Counter(_WORD.findall(re.sub(r"\b\w+n't", "", reply)))
    known = _COMMON | set(_WORD.findall(asked))
    telling = [word for word in words if word not in known] or list(words)
    telling.sort(key=lambda word: -words[word] * len(word))
    return {
        "contains": figures if len(figures) <= MOST_FIGURES else [],
        "contains_any": telling[:MOST_KEYWORDS] or list(filter(_is_name, reply.split()))[:1],
    }


def _is_fact(value: str) -> bool:
    short = len(value) <= LONGEST_VALUE and len(value.split()) <= LONGEST_PHRASE
    return short and len(fold(value)) > 1 and _is_name(value) and fold(value) not in _COMMON


def _stands_in(reply: str, value: str) -> bool:
    whole = rf"(?<![a-z]){re.escape(fold(value))}(?![a-z])"
    return holds(reply, value) and bool(re.search(whole, reply))


def _scalars(value: Json) -> Iterator[str]:
    """The texts and numbers in a value, the outermost first."""
    queue = [value]
    for item in queue:
        if isinstance(item, dict | list):
            queue += item.values() if isinstance(item, dict) else item
        elif type(item) in (str, int, float):
            yield str(item)
