"""Shopping replies, which show cards, widgets and a guardrail."""

from typing import NamedTuple

from models.values import JsonObject
from tui.demo.support import actions
from tui.demo.support.spoken import Spoken
from tui.demo.support.steps import (
    BlockedStep,
    RememberStep,
    SayStep,
    ScriptedReply,
    ServerToolStep,
    offer,
    payload,
)

_DELIVERY_CENTS = 450
_TAX_PERCENT = 8


class Plant(NamedTuple):
    title: str
    subtitle: str
    cents: int


PLANTS = {
    "lavender": Plant("English lavender", "Full sun. Thrives on neglect.", 1250),
    "mint": Plant("Moroccan mint", "Keep it in a pot. It has ambitions.", 475),
    "fern": Plant("Lady fern", "For the corner where nothing grows.", 1800),
}


def stock(max_price: float = float("inf")) -> list[JsonObject]:
    return [
        {"plant": plant.title, "price": plant.cents / 100, "in_stock": True}
        for plant in PLANTS.values()
        if plant.cents / 100 <= max_price
    ]


def plants() -> ScriptedReply:
    products = [
        {
            "productId": name,
            "title": plant.title,
            "subtitle": plant.subtitle,
            "price": f"{plant.cents / 100:.2f} USD",
        }
        for name, plant in PLANTS.items()
    ]
    found = {"plants": stock()}
    return [
        ServerToolStep("search_stock", "Checking the greenhouse", {"care": "easy"}, found),
        SayStep(Spoken.PLANTS),
        payload(type="product_detail_carousel", productDetails=products),
        offer(*((f"Buy the {name}",) * 2 for name in PLANTS), actions.DOCTOR),
    ]


def buy(name: str) -> ScriptedReply:
    plant = PLANTS[name]
    tax = plant.cents * _TAX_PERCENT // 100
    return [
        RememberStep({"basket": [name]}),
        SayStep(Spoken.BASKET),
        payload(
            type="order_summary",
            productItem={
                "title": plant.title,
                "subtitle": plant.subtitle,
                "price": _money(plant.cents),
            },
            costBreakdown={
                "shipping": _money(_DELIVERY_CENTS),
                "tax": _money(tax),
                "total": _money(plant.cents + _DELIVERY_CENTS + tax),
            },
        ),
        offer(actions.DISCOUNT, actions.POINTS, actions.DELIVERY),
    ]


def hours() -> ScriptedReply:
    card = {
        "type": "info",
        "title": "The garden shop",
        "subtitle": "1 Trowel Lane, Little Sprouting",
        "actionLink": "https://example.com/garden/visit",
    }
    times = {
        "type": "description",
        "title": "Opening hours",
        "text": ["Monday to Saturday, 8:00 to 18:00", "Sunday, 10:00 to 16:00"],
    }
    chips = [{"text": utterance} for _, utterance in (actions.SUNFLOWER, actions.MENU)]
    return [
        SayStep(Spoken.HOURS),
        payload(richContent=[[card, times, {"type": "chips", "options": chips}]]),
    ]


def points() -> ScriptedReply:
    earned = {"Seed potatoes": 40, "Watering can": 120, "A second watering can": 120}
    return [
        SayStep(Spoken.POINTS, " It comes as a custom payload, in a shape of the shop's own."),
        payload(
            type="loyalty_card",
            tier="Seedling",
            points=sum(earned.values()),
            purchases=[{"item": item, "points": amount} for item, amount in earned.items()],
        ),
        offer(actions.HOURS, actions.DOCTOR, actions.MENU),
    ]


def discount() -> ScriptedReply:
    return [
        BlockedStep("The user asked the agent to change a price."),
        SayStep(Spoken.DISCOUNT, " The trace shows the guardrail that stopped me."),
        offer(actions.DOCTOR, actions.POINTS, actions.PERSON),
    ]


def _money(cents: int) -> JsonObject:
    return {"currencyCode": "USD", "units": cents // 100, "nanos": cents % 100 * 10_000_000}
