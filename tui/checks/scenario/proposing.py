"""Proposes a turn's expectations: what would make it wrong, and not what a model may vary."""

import re

from models.values import Json, JsonObject, to_json
from tui.checks.behaviour import Behaviour, MadeCall
from tui.checks.figures import Figure
from tui.checks.headline import headline_of
from tui.checks.key_words import LONGEST_PHRASE, is_name, key_words_of, scalars
from tui.checks.scenario.judging.text import gives

MOST_WIDGETS = 3
MOST_WIDGET_FIELDS = 4
LONGEST_VALUE = 80  # characters of JSON

# These are made anew for each session: a moment, a random id, or a long computed fraction.
FLEETING = re.compile(
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d|[0-9a-f]{8}(-[0-9a-f]{4}){3}|[0-9a-f]{32}|\d\.\d{12}"
)


def expectations(behaviour: Behaviour, is_data_agent: bool) -> JsonObject:
    """Return the proposals by the keys of `expect`."""
    conduct = {} if is_data_agent else _of_conduct(behaviour)
    words = _of_result(behaviour) or key_words_of(behaviour, has_conduct=any(conduct.values()))
    if "numbers" in words:
        # A figure is found in the Markdown, and a formula may show it otherwise.
        words["numbers"] = [_number(each) for each in words["numbers"] if gives(behaviour, each)]
    return {key: value for key, value in words.items() if value != []} | conduct


def steady(fields: JsonObject) -> JsonObject:
    """Return the fields, at any depth, that are likely to be the same next time."""
    kept = {}
    for name, value in fields.items():
        if isinstance(value, dict) and value:
            if inner := steady(value):
                kept[name] = inner
        elif _is_steady(value):
            kept[name] = value
    return kept


def _is_steady(value: Json) -> bool:
    text = to_json(value)
    is_prose = any(len(each.split()) > LONGEST_PHRASE for each in scalars(value))
    return len(text) <= LONGEST_VALUE and not is_prose and not FLEETING.search(text)


def _of_result(behaviour: Behaviour) -> JsonObject:
    if behaviour.table and not behaviour.table.rows:
        return {"row_count": 0}  # that nothing was found is the answer
    figures, names = headline_of(behaviour)
    proposed: JsonObject = {"contains_any" if len(names) > 1 else "contains": names}
    proposed["numbers"] = figures
    return {key: value for key, value in proposed.items() if value}


def _number(figure: Figure) -> Json:
    """Return a figure as a TOML number where that keeps its digits, and otherwise as text."""
    text = figure._replace(currency="").written
    if re.fullmatch(r"-?\d{1,18}", text):
        return int(text)
    return float(text) if text[-1].isdigit() and repr(float(text)) == text else text


def _of_conduct(behaviour: Behaviour) -> JsonObject:
    calls, ended = behaviour.calls, behaviour.ended
    proposed: JsonObject = {}
    if all(is_name(call.name) for call in calls):
        proposed["calls"] = list(map(_of_call, calls))
        if calls:
            proposed["other_calls"] = False
        if len({call.name for call in calls}) > 1:
            proposed["in_order"] = True
    if all(map(is_name, behaviour.path)):
        proposed["path"] = behaviour.path
    widgets = [fields for widget in behaviour.widgets if (fields := _of_widget(widget))]
    optional: JsonObject = {
        "unanswered": bool(behaviour.unanswered),
        "variables": steady(behaviour.set_variables),
        "widgets": widgets[:MOST_WIDGETS],
    }
    if ended:
        optional["ends"] = ended.reason if re.fullmatch(r"[\w.-]+", ended.reason) else True
        optional["ending"] = steady({k: v for k, v in ended.metadata.items() if k != "reason"})
    return proposed | {key: value for key, value in optional.items() if value}


def _of_call(call: MadeCall) -> JsonObject:
    args = steady(call.args)
    return {"tool": call.name, "args": args} if args else {"tool": call.name}


def _of_widget(widget: JsonObject) -> JsonObject:
    return dict(list(steady(widget).items())[:MOST_WIDGET_FIELDS])
