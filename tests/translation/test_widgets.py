import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models import events as ev
from tests.translation.reading import Reader, json_with, kinds
from tui.render.markdown import visible_text
from tui.services.ces.cards import money


def shown(payload):
    return Reader("ces").outputs({"payload": payload})


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ({"units": 42, "nanos": 500_000_000, "currencyCode": "USD"}, "42.50 USD"),
        ({"nanos": -10_000_000, "currencyCode": "EUR"}, "-0.01 EUR"),
        ({"units": 1200.0, "currencyCode": "JPY"}, "1,200 JPY"),
        ({"currencyCode": "USD"}, "0.00 USD"),
        ({"units": "9007199254740993", "nanos": 1}, "9,007,199,254,740,993.000000001"),
        ({"units": 3}, None),
        ({"units": "many", "currencyCode": "USD"}, None),
    ],
)
def test_money_is_exact(value, text):
    assert money(value) == text


def test_quick_actions():
    actions = [{"content": "Buy", "utterance": "Order it", "description": "Now"}, {"content": "No"}]
    assert shown({"type": "quick_actions", "actions": actions}) == [
        ev.Choices((ev.Choice("Buy", "Order it", "Now"), ev.Choice("No", "No")))
    ]


def test_a_carousel_keeps_what_it_has_no_place_for():
    product = {"inStock": False, "title": "Fern", "price": "$4", "imageUris": ["https://a.test/f"]}
    facts, links = (("Price", "$4"), ("In stock", "false")), (ev.Link("Image", "https://a.test/f"),)
    assert shown({"type": "product_detail_carousel", "productDetails": [product], "page": 2}) == [
        ev.Cards((ev.Card("Fern", facts=facts, links=links),)),
        ev.Payload("Product detail carousel", {"page": 2}),
    ]


def test_an_order_summary():
    costs = {name: {"units": n, "currencyCode": "GBP"} for name, n in (("total", 6), ("tax", 1))}
    actions = {"primary": {"label": "Pay"}}
    cards, choices = shown({"type": "order_summary", "costBreakdown": costs, "actions": actions})
    assert cards.cards[0].facts == (("Tax", "1.00 GBP"), ("Total", "6.00 GBP"))
    assert choices.choices == (ev.Choice("Pay", "Pay"),)


def test_rich_content():
    items = [
        {"type": "description", "title": "Hours", "text": ["Mon", "Tue"]},
        {"type": "divider"},
        {"type": "chips", "options": [{"text": "Thanks"}]},
        {"type": "video", "source": "v"},
    ]
    assert shown({"richContent": [items]}) == [
        ev.Cards((ev.Card("Hours", text="Mon\nTue"),)),
        ev.Choices((ev.Choice("Thanks", "Thanks"),)),
        ev.Payload("Rich content", items[3]),
    ]


def test_a_template_is_a_payload_or_stands_beside_its_call():
    context = {"agentMessage": "Which?", "options": [{"title": "A", "userMessage": "I take A"}]}
    template = {"template_id": "cesm_mcq", "context": context}
    assert shown(template) == [ev.Text("Which?"), ev.Choices((ev.Choice("A", "I take A"),))]
    events = Reader("ces").outputs({"toolCalls": {"toolCalls": [{"args": template}]}})
    assert kinds(events) == ["Text", "Choices", "ToolCalls"]
    assert events[-1].calls[0].args == template


def test_a_custom_template_is_read_by_what_it_holds():
    inner = {"name": "quick_actions", "actions": [{"content": "Rates"}], "page": 2}
    assert shown({"type": "custom_template", "summary": "Menu", "payload": inner}) == [
        ev.Text("Menu"),
        ev.Choices((ev.Choice("Rates", "Rates"),)),
        ev.Payload("Quick actions", {"page": 2}),
    ]


def test_a_comparison_is_a_table_of_features_by_product():
    specs = [{"text": "2.0"}, {"text": "*4* | 6", "anchor": {"href": "https://h/a"}}]
    features = [{"label": "Watts", "productSpecs": specs}]
    products = [{"title": "Lamp"}, {"title": "Torch"}]
    widget = {"type": "product_comparison", "productDetails": products, "features": features}
    cards, table = shown(widget)
    assert cards == ev.Cards((ev.Card("Lamp"), ev.Card("Torch")))
    assert visible_text(table.text).split("\n") == [
        "Feature | Lamp | Torch",
        "Watts | 2.0 | text: *4* | 6; anchor href: https://h/a",
    ]
    specs.pop()  # it is now unknown which product the value describes
    assert shown(widget)[1] == ev.Payload("Product comparison", {"features": features})


def test_any_other_payload_stays_whole():
    payload = {"type": "loyalty_card", "points": 3}
    assert shown(payload) == [ev.Payload("Loyalty card", payload)]


TOP = ["actions", "productDetails", "productItem", "richContent", "context", "payload", "features"]
KEYS = ["title", "text", "content", "utterance", "options", "price", "agentMessage", "x"]
FORMS = [
    *({"type": kind} for kind in ("quick_actions", "product_detail_carousel", "order_summary")),
    *({"template_id": name} for name in ("cesm_mcq", "cesm_button")),
    {"type": "base_product_detail"},
    {"type": "custom_template"},
]


def leaves(value):
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


@given(st.dictionaries(st.sampled_from(TOP), json_with(KEYS, st.uuids().map(str)), max_size=3))
def test_no_value_is_lost_and_the_frame_is_left_as_it_was(fields):
    before = copy.deepcopy(fields)
    for form in FORMS:
        text = repr(shown(form | fields))
        assert [leaf for leaf in leaves(before) if leaf not in text] == []
        assert "Malformed" not in text
    assert fields == before


def test_a_chip_that_is_a_link_is_not_also_a_button():
    chips = {"type": "chips", "options": [{"text": "Map", "link": "https://example.com/map"}]}
    link = ev.Link("Link", "https://example.com/map")
    assert shown({"richContent": [[chips]]}) == [ev.Cards((ev.Card("Map", links=(link,)),))]
