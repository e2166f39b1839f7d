"""The main screens, cell for cell. UPDATE_SNAPSHOTS=1 writes them again."""

import pytest

from tests.charts.gallery import GALLERY
from tests.charts.test_by_keys import agents_chart
from tests.support.frames import buttons, calls, ces, result, said, sql
from tests.support.server import APP, DATA_AGENT, Response
from tests.support.snapshots import matches_snapshot
from tui.core.session import Session
from tui.render.wording import clock
from tui.ui.tools import call_lines

SMALL, WIDE = (80, 24), (140, 40)
STARTER = "begin with a suggestion"


def euros(units, cents):
    return {"units": units, "nanos": cents * 10**7, "currencyCode": "EUR"}


ORDER = {
    "type": "order_summary",
    "productItem": {"title": "Steel kettle", "subtitle": "1.5 litres", "price": euros(30, 0)},
    "costBreakdown": {"shipping": euros(4, 50), "total": euros(34, 50)},
}
STOCK = {
    "type": "OBJECT",
    "required": ["left"],
    "properties": {
        "left": {"type": "INTEGER", "description": "How many are in stock."},
        **{name: {"type": "STRING"} for name in ("aisle", "colour", "next_delivery", "note")},
    },
}
SALES = [
    said("Planning", "Sum the sales of each shop.", kind="THOUGHT"),
    said(
        "**Shop 1** sold the most kettles last year, with 9,600, and the sixteen shops sold "
        "81,600 between them. Here they are, from the best to the worst:",
        citation={"sources": [{"id": "a", "title": "Glossary: units sold"}]},
    ),
    sql("SELECT shop_name, SUM(units) AS units_sold\nFROM sales\nGROUP BY 1\nORDER BY 2 DESC"),
    result(
        "kettle_sales_by_shop",
        [{"shop_name": f"Shop {n}", "units_sold": 600 * (17 - n)} for n in range(1, 17)],
        shop_name="STRING",
        units_sold="INTEGER",
    ),
    said("### Insights\n\n* Each shop sold 600 fewer than the one above it."),
    said("And toasters?", "How did Shop 1 do by month?", kind="FOLLOWUP_QUESTIONS"),
]


@pytest.fixture(autouse=True)
def still_clocks(monkeypatch):
    """A tool call has always just arrived, and a turn has always taken the same time."""
    monkeypatch.setattr(call_lines, "clock", lambda seconds: clock(seconds // 30 * 30))
    monkeypatch.setattr(Session, "seconds", lambda _, turn: 1.5 if turn.seconds else 0)


def configure(home, target, theme):
    profile = f"[profiles.shop]\ntarget = '{target}'\ntitle = 'Kitchen shop'"
    (home / "config.toml").write_text(f"theme = '{theme}'\n{profile}")


async def test_a_support_agent(home, server, connect):
    configure(home, APP, "dark")
    choices = buttons("Pay now", "Add a toaster", "Change the address", "Talk to a person")
    server.reply(ces("Here is your **order**.", {"payload": ORDER}, choices))
    server.reply(ces("Let me look.", calls("stock")))
    tool = {"clientFunction": {"name": "stock", "description": "Counts stock.", "response": STOCK}}
    server.routes["/tools/stock"] = Response(tool)
    # A stored session would be listed with today's date.
    async with connect("shop", size=SMALL, no_save=True) as screen:
        await screen.sees(STARTER)
        await matches_snapshot(screen, "first_screen")
        await screen.say("Buy the steel kettle")
        await screen.settled(1)
        await matches_snapshot(screen, "cards")
        await screen.press("f1")
        await screen.sees("Right now")
        await matches_snapshot(screen, "help")
        await screen.press("escape")
        await screen.say("Is the copper one in stock?")
        await screen.sees("next_delivery")
        await matches_snapshot(screen, "tool_form")
        await screen.press("alt+t")
        await screen.sees(STARTER)
        await matches_snapshot(screen, "tabs")


@pytest.mark.parametrize(
    ("name", "size", "theme", "present"),
    [
        ("answer", SMALL, "dark", False),
        ("answer_wide", WIDE, "light", False),
        ("answer_on_stage", WIDE, "light", True),
    ],
)
async def test_a_data_agent(home, server, connect, name, size, theme, present):
    configure(home, DATA_AGENT, theme)
    server.reply(SALES)
    async with connect("shop", size=size, present=present) as screen:
        await screen.sees(STARTER)
        await screen.say("Which shop sold the most kettles?")
        await screen.settled(1)
        await matches_snapshot(screen, name)


async def test_charts(home, server, connect):
    configure(home, DATA_AGENT, "dark")
    server.reply([agents_chart(GALLERY["bars"])])
    server.reply([agents_chart(GALLERY["lines"])])
    async with connect("shop", size=SMALL, present=True) as screen:
        await screen.sees(STARTER)
        await screen.say("How was the harvest?")
        await screen.sees("Harvest")
        await screen.press("shift+tab", "enter")
        await screen.sees("The arrow keys")
        await screen.press("right")
        await matches_snapshot(screen, "chart_with_cursor")
        await screen.press("escape", "escape")
        await screen.say("And sales by region?")
        await screen.settled(2)
        await screen.press("pagedown")
        await screen.sees("October")
        await matches_snapshot(screen, "chart_on_stage")
