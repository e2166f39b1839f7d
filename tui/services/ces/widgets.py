"""Widget payloads as cards and choices. What fits neither stays a payload."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from models import events as ev
from models.values import Json, JsonObject
from tui.services.ces.cards import card, take_text, words

# It removes from the fields what it shows.
_Widget: TypeAlias = Callable[[JsonObject], Iterator[ev.Event]]


def widget_events(payload: JsonObject) -> Iterator[ev.Event]:
    rest = dict(payload)
    kind = take_text(rest, "type")
    label = words(kind).capitalize() or "Payload"
    if kind in _WIDGETS:
        events = list(_WIDGETS[kind](rest))
    else:
        rest = dict(payload)
        events = [*_rich_content(rest), *_template(rest)]
    yield from events
    if rest or not events:
        yield ev.Payload(label, rest if events else payload)


def template_events(args: JsonObject) -> Iterator[ev.Event]:
    """A built-in template in a call's arguments. The call itself shows them all."""
    yield from _template(dict(args))


def _take_objects(fields: JsonObject, key: str) -> list[JsonObject]:
    value = fields.get(key)
    items = [value] if isinstance(value, dict) else value
    if not (items and isinstance(items, list) and all(isinstance(item, dict) for item in items)):
        return []
    del fields[key]
    return [dict(item) for item in items]


def _choices(options: list[JsonObject]) -> Iterator[ev.Event]:
    choices, others = [], []
    for option in options:
        utterance = take_text(option, "utterance", "userMessage")
        label = take_text(option, "content", "title", "text", "label") or utterance
        leads_away = not utterance and any(key in option for key in ("link", "anchor"))
        if label and not leads_away:
            description = take_text(option, "description", "subtitle")
            choices.append(ev.Choice(label, utterance or label, description))
        if option:
            others.append(card(option, label))
    if others:
        yield ev.Cards(tuple(others))
    if choices:
        yield ev.Choices(tuple(choices))


def _quick_actions(fields: JsonObject) -> Iterator[ev.Event]:
    return _choices(_take_objects(fields, "actions"))


def _products(fields: JsonObject) -> Iterator[ev.Event]:
    if products := _take_objects(fields, "productDetails"):
        yield ev.Cards(tuple(map(card, products)))


def _product(fields: JsonObject) -> Iterator[ev.Event]:
    if "productDetails" in fields:
        yield from _products(fields)
    elif fields:
        yield ev.Cards((card(fields, "Product"),))
        fields.clear()


def _order_summary(fields: JsonObject) -> Iterator[ev.Event]:
    cards = [card(item, "Item") for item in _take_objects(fields, "productItem")]
    offered, details = _order_actions(fields)
    for key in ("costBreakdown", "paymentMethod"):
        cards += [card(part, words(key).capitalize()) for part in _take_objects(fields, key)]
    if details:
        cards.append(card(details, "Actions"))
    if cards:
        yield ev.Cards(tuple(cards))
    yield from _choices(offered)


def _order_actions(fields: JsonObject) -> tuple[list[JsonObject], JsonObject]:
    """Here `actions` may be one object that names each button by its role."""
    if not isinstance(actions := fields.get("actions"), dict) or "content" in actions:
        return _take_objects(fields, "actions"), {}
    details = dict(fields.pop("actions"))
    return [action for role in actions for action in _take_objects(details, role)], details


def _rich_content(fields: JsonObject) -> Iterator[ev.Event]:
    if not isinstance(groups := fields.get("richContent"), list):
        return
    del fields["richContent"]
    for group in groups:
        for item in group if isinstance(group, list) else [group]:
            yield from _rich_item(item)


def _rich_item(item: Json) -> Iterator[ev.Event]:
    rest = dict(item) if isinstance(item, dict) else {}
    kind = take_text(rest, "type")
    if kind == "chips" and (options := _take_objects(rest, "options")):
        yield from _choices(options)
        if rest:
            yield ev.Payload("Chips", rest)
    elif kind in ("info", "description", "accordion", "list", "button", "image") and rest:
        lines = rest.get("text")
        if isinstance(lines, list) and all(isinstance(line, str) for line in lines):
            rest["text"] = "\n".join(lines)
        title = take_text(rest, "title", "accessibilityText", "text") or kind.capitalize()
        yield ev.Cards((card({"title": title} | rest),))
    elif kind != "divider" or rest:
        yield ev.Payload("Rich content", item)


def _template(fields: JsonObject) -> Iterator[ev.Event]:
    """A context can hold script text. It is shown as a fact, like any other."""
    name, context = fields.get("template_id"), fields.get("context")
    if name not in ("cesm_mcq", "cesm_button") or not (context and isinstance(context, dict)):
        return
    del fields["template_id"], fields["context"]
    rest = dict(context)
    if message := take_text(rest, "agentMessage"):
        yield ev.Text(message)
    if name == "cesm_button":
        yield from _choices([rest])
        return
    yield from _choices(_take_objects(rest, "options"))
    if rest:
        fields["context"] = rest


_WIDGETS: dict[str, _Widget] = {
    "quick_actions": _quick_actions,
    "product_detail_carousel": _products,
    "base_product_detail": _product,
    "order_summary": _order_summary,
}
