"""Turns widget payloads into cards, choices and tables. Any other field stays a payload."""

import re
from collections.abc import Callable, Iterator
from typing import TypeAlias

from models import events as ev
from models.values import Json, JsonObject
from tui.services.ces.cards import as_text, card, take_text, words

_MARKUP = re.compile(r"[|*`~<\[]|\\(?!\w)")

# Yields the events of one kind of widget, and removes the fields that they show.
_Widget: TypeAlias = Callable[[JsonObject], Iterator[ev.Event]]


def widget_events(payload: JsonObject) -> Iterator[ev.Event]:
    rest = _unwrapped(payload)
    kind = take_text(rest, "type")
    label = words(kind).capitalize() or "Payload"
    events = [*_widget(kind, rest)]
    if not events:
        yield ev.Payload(label, payload)
        return
    if heading := take_text(rest, "title"):
        yield ev.Text(heading)
    if summary := take_text(rest, "summary"):
        yield ev.Text(summary)
    yield from events
    if rest:
        yield ev.Payload(label, rest)


def _unwrapped(payload: JsonObject) -> JsonObject:
    """Return the widget's fields, lifted out of the `payload` in which a custom one holds them."""
    outer = dict(payload)
    inner = outer.pop("payload", None)
    if not isinstance(inner, dict) or (inner.keys() & outer.keys()) - {"type"}:
        return dict(payload)
    fields = _unwrapped(outer | inner)
    if isinstance(name := fields.get("name"), str) and name in _WIDGETS:
        fields["type"] = fields.pop("name")
    return fields


def _widget(kind: str, fields: JsonObject) -> Iterator[ev.Event]:
    """Yield a widget by its kind or, since an app can name its widgets freely, by its fields."""
    if kind in _WIDGETS:
        yield from _WIDGETS[kind](fields)
    elif "productItem" in fields:
        yield from _order_summary(fields)
    else:
        yield from _products(fields)
    actions = fields.get("actions")
    if isinstance(actions, list) and all(isinstance(a, dict) and "content" in a for a in actions):
        yield from _quick_actions(fields)
    yield from _rich_content(fields)
    yield from _template(fields)


def template_events(args: JsonObject) -> Iterator[ev.Event]:
    """Yield the built-in template that a tool call's arguments hold, if any."""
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
        cards = tuple(map(card, products))
        yield ev.Cards(cards)
        yield from _comparison([product.title for product in cards], fields)


def _comparison(titles: list[str], fields: JsonObject) -> Iterator[ev.Event]:
    """Yield a table with a row for each feature, if each has a value for every product."""
    features = fields.get("features")
    rows = []
    for feature in features if isinstance(features, list) else ():
        match feature:
            case {"label": str(label), "productSpecs": list(specs), **others} if (
                len(specs) == len(titles) and not others
            ):
                rows.append([label, *map(as_text, specs)])
            case _:
                return
    if rows:
        del fields["features"]
        names = ["Feature", *(title or f"Product {n}" for n, title in enumerate(titles, 1))]
        yield ev.Text(_markdown_table([names, *rows]))


def _markdown_table(rows: list[list[str]]) -> str:
    """Write the table as part of the answer, where its cells wrap and keep their exact text."""
    lines = [" | ".join(_MARKUP.sub(r"\\\g<0>", " ".join(c.split())) for c in row) for row in rows]
    lines.insert(1, " | ".join("---" for _ in rows[0]))
    return "".join(f"| {line} |\n" for line in lines) + "\n"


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
    """Return an order's buttons and their other fields. `actions` may name each by its role."""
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
    """Yield a built-in template. Script in its context is shown as text, and never run."""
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
    "product_comparison": _products,
    "base_product_detail": _product,
    "order_summary": _order_summary,
}
