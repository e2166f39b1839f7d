"""Turns an object of a widget into a card. Any field may be missing, and none is dropped."""

import re
from collections.abc import Iterator
from decimal import Context, Decimal

from models.events import Card, Link
from models.values import Json, JsonObject, to_json

MAX_DEPTH = 4  # a value nested more deeply is shown as JSON

_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|[_\s-]+")
_WHOLE_NUMBER = re.compile(r"-?\d{1,19}", re.ASCII)
_URL = re.compile(r"https?://\S+")
_ADDRESS_SUFFIX = re.compile(r" (raw url|ur[il]s?|href)\b")
_NO_MINOR_UNIT = {"CLP", "ISK", "JPY", "KRW", "PYG", "UGX", "VND", "XAF", "XOF"}
_THOUSANDTHS = {"BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"}


def card(item: JsonObject, title: str = "") -> Card:
    rest = dict(item)
    title = take_text(rest, "title", "name", "displayName") or title
    subtitle = take_text(rest, "subtitle")
    text = take_text(rest, "text", "description")
    # A payload's keys come in any order.
    ordered = sorted(rest.items(), key=lambda field: (field[0] != "price", field[0] == "total"))
    facts, links = [], []
    for key, value in ordered:
        for label, shown in _facts(words(key), value, 1):
            if _URL.fullmatch(shown):
                name = _ADDRESS_SUFFIX.sub("", label).replace("action link", "open")
                links.append(Link(name.capitalize(), shown))
            else:
                facts.append((label.capitalize(), shown))
    return Card(title, subtitle, text, tuple(facts), tuple(links))


def take_text(fields: JsonObject, *keys: str) -> str:
    """Remove and return the first of these fields that holds text."""
    for key in keys:
        if (value := fields.get(key)) and isinstance(value, str):
            del fields[key]
            return value
    return ""


def words(key: str) -> str:
    return _WORD_BREAK.sub(" ", key).strip().lower()


def money(value: Json) -> str | None:
    """Write a google.type.Money to its last digit. Return None for any other value."""
    if not isinstance(value, dict) or not value.keys() <= {"units", "nanos", "currencyCode"}:
        return None
    currency = value.get("currencyCode", "")
    units, nanos = (str(value.get(key, 0)).removesuffix(".0") for key in ("units", "nanos"))
    whole = _WHOLE_NUMBER.fullmatch(units) and _WHOLE_NUMBER.fullmatch(nanos)
    if not (whole and isinstance(currency, str) and (currency or "nanos" in value)):
        return None
    amount = Decimal(int(units) * 10**9 + int(nanos)).scaleb(-9, Context(prec=40))
    figure, _, fraction = f"{amount:,.9f}".partition(".")
    places = 0 if currency in _NO_MINOR_UNIT else 3 if currency in _THOUSANDTHS else 2
    fraction = fraction.rstrip("0").ljust(places, "0")
    return f"{figure}{'.' if fraction else ''}{fraction} {currency}".rstrip()


def as_text(value: Json) -> str:
    """Write any value on one line, leaving out the name of a lone field such as `text`."""
    if isinstance(value, dict) and value.keys() == {"text"}:
        value = value["text"]
    facts = _facts("", value, 1)
    return "; ".join(f"{label.strip()}: {shown}" if label else shown for label, shown in facts)


def _facts(label: str, value: Json, depth: int) -> Iterator[tuple[str, str]]:
    if value in (None, "", [], {}):
        return
    if amount := money(value):
        yield label, amount
    elif isinstance(value, str):
        yield label, value
    elif depth > MAX_DEPTH or not isinstance(value, dict | list):
        yield label, to_json(value)
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _facts(f"{label} {words(key)}", inner, depth + 1)
    elif all(isinstance(item, str) and not _URL.fullmatch(item) for item in value):
        yield label, ", ".join(value)
    else:
        for number, item in enumerate(value, 1):
            yield from _facts(f"{label} {number}" if len(value) > 1 else label, item, depth + 1)
