"""Proposes a turn's expectations: what would make it wrong, and not what a model may vary."""

import re
from collections.abc import Iterator

from models.values import Json, JsonObject
from tui.checks.behaviour import Behaviour, MadeCall
from tui.checks.figures import Figure
from tui.checks.headline import headline_of
from tui.checks.key_words import is_name, key_words_of
from tui.checks.scenario.judging.text import gives
from tui.checks.varying import Varying

MOST_WIDGETS = 3
MOST_WIDGET_FIELDS = 12
MOST_ITEMS = 20  # of a list
LONGEST_TEXT = 120  # characters; a longer one is likely to be a token or a signed address


def expectations(behaviour: Behaviour, is_data_agent: bool) -> JsonObject:
    """Return the proposals by the keys of `expect`."""
    conduct: JsonObject = {}
    if not is_data_agent:
        varying = Varying(behaviour)
        conduct, behaviour = _of_conduct(behaviour, varying), varying.with_masked_replies()
    words = _of_result(behaviour) or key_words_of(behaviour, has_conduct=any(conduct.values()))
    if "numbers" in words:
        # A figure is found in the Markdown, and a formula may show it otherwise.
        words["numbers"] = [_number(each) for each in words["numbers"] if gives(behaviour, each)]
    return {key: value for key, value in words.items() if value != []} | conduct


def steady(fields: JsonObject, varying: Varying) -> JsonObject:
    """Return the fields, at any depth, that are likely to be the same next time."""
    return {
        name: part for name, value in fields.items() for part in _steady_part(name, value, varying)
    }


def _steady_part(name: str, value: Json, varying: Varying) -> Iterator[Json]:
    """Yield what is steady of a value, if anything is. A list keeps all its items or none."""
    if isinstance(value, dict):
        if (fields := steady(value, varying)) or not value:
            yield fields
    elif isinstance(value, list):
        items = [part for item in value[:MOST_ITEMS] for part in _steady_part(name, item, varying)]
        if len(items) == len(value):
            yield items
    elif len(text := str(value)) <= LONGEST_TEXT and not varying.may_vary(name, text):
        yield value


def _of_result(behaviour: Behaviour) -> JsonObject:
    if behaviour.table and not behaviour.table.rows:
        return {"row_count": 0}  # that nothing was found is the answer
    figures, names, _ = headline_of(behaviour)
    proposed: JsonObject = {"contains_any" if len(names) > 1 else "contains": names}
    proposed["numbers"] = figures
    return {key: value for key, value in proposed.items() if value}


def _number(figure: Figure) -> Json:
    """Return a figure as a TOML number where that keeps its digits, and otherwise as text."""
    text = figure.written
    if re.fullmatch(r"-?\d{1,18}", text):
        return int(text)
    is_decimal = re.fullmatch(r"-?[\d.]+", text) and repr(float(text)) == text
    return float(text) if is_decimal else text


def _of_conduct(behaviour: Behaviour, varying: Varying) -> JsonObject:
    calls, ended = behaviour.calls, behaviour.ended
    proposed: JsonObject = {}
    if all(is_name(call.name) for call in calls):
        proposed["calls"] = [_of_call(call, varying) for call in calls]
        if calls:
            proposed["other_calls"] = False
        if len({call.name for call in calls}) > 1:
            proposed["in_order"] = True
    if all(map(is_name, behaviour.path)):
        proposed["path"] = behaviour.path
    widgets = [fields for widget in behaviour.widgets if (fields := _of_widget(widget, varying))]
    optional: JsonObject = {
        "unanswered": bool(behaviour.unanswered),
        "variables": steady(behaviour.set_variables, varying),
        "widgets": widgets[:MOST_WIDGETS],
    }
    if ended:
        optional["ends"] = ended.reason if re.fullmatch(r"[\w.-]+", ended.reason) else True
        parameters = {name: value for name, value in ended.metadata.items() if name != "reason"}
        optional["ending"] = steady(parameters, varying)
    return proposed | {key: value for key, value in optional.items() if value}


def _of_call(call: MadeCall, varying: Varying) -> JsonObject:
    args = steady(call.args, varying)
    return {"tool": call.name, "args": args} if args else {"tool": call.name}


def _of_widget(widget: JsonObject, varying: Varying) -> JsonObject:
    return dict(list(steady(widget, varying).items())[:MOST_WIDGET_FIELDS])
