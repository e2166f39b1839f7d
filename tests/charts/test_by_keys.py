"""Charting a table, changing a chart and reading its values, in the running app."""

import copy
import re
from decimal import Decimal
from types import SimpleNamespace

from rich.segment import Segment

from models import events as ev
from tests.charts.gallery import FRUIT, GALLERY, chart, field
from tests.support.waiting import until
from tests.tables.making import table
from tests.tables.wire import after_turn, result
from tui.conversation.audience import for_audience
from tui.ui.figures.chart_screen import open_chart
from tui.ui.figures.pixels import Pixels
from tui.ui.figures.viewers import Viewer

SALES = table(
    "plant:STRING shop:STRING order_id:INTEGER sales:INTEGER cost:FLOAT",
    ["fern", "north", 1, 120, 7.5],
    ["fern", "south", 2, 30, 9],
    ["ivy", "north", 3, 45, 2],
    ["moss", "north", 4, 5, 1],
    ["moss", "north", 5, None, 8],
)
SMALL = (80, 24)


def agents_chart(spec):
    spec = spec | {"usermeta": {"data_result_name": "some_result"}}
    return {"systemMessage": {"chart": {"result": {"vegaConfig": spec}}}}


async def choose(screen, key, option):
    await screen.press(key)
    await screen.sees("(now)")
    options = screen.app.screen.options
    index = next(n for n, name in enumerate(options) if name.startswith(option))
    await screen.press("home", *["down"] * index, "enter")


def readout(screen):
    return " ".join(screen.text.splitlines()[-3].split())


async def reads(screen, keys, words):
    await screen.press(*keys.split())
    await until(lambda: readout(screen) == words, explain=lambda: screen.text)


async def test_a_table_in_the_chat_is_charted_changed_and_kept(server):
    async with after_turn(server, [result(SALES)], size=SMALL) as screen:
        await screen.press("shift+tab", "v")
        await screen.sees("Sum of sales by plant")
        assert "Leaves out 1 row with no sales." in " ".join(screen.text.split())
        await reads(screen, "right", "plant fern Sum of sales 150")
        await choose(screen, "a", "maximum")
        await screen.sees("Maximum of sales by plant")
        await choose(screen, "y", "cost")
        await choose(screen, "x", "shop")
        await choose(screen, "c", "plant")
        await screen.sees("Sum of cost by shop and plant")
        await reads(screen, "home up", "shop north Sum of cost 9 plant moss")
        await screen.press("enter")
        await screen.loses("esc close")
        await screen.sees("Made by you")
        turn = screen.session.conversation.turn
        assert turn.entries[-1].own
        assert turn.entries[-1] not in turn.response
        assert for_audience(turn.entries[-1]) is None
        assert len(server.turns) == 1


async def test_the_grid_charts_its_filtered_rows_and_the_column_at_its_cursor(server):
    async with after_turn(server, [result(SALES)], size=(140, 40)) as screen:
        await screen.press("shift+tab", "d")
        await screen.sees("1 of 5")
        await screen.press("slash")
        await screen.say("shop = north")
        await screen.sees("(from 5)")
        await screen.press("end", "v", "v")
        await screen.sees("Sum of cost by plant")
        assert "Only the 4 filtered rows." in screen.text
        await reads(screen, "right right", "plant fern Sum of cost 7.5")
        await screen.press("escape", "slash")
        await screen.say("cost > 99")
        await screen.sees("0 rows")
        await screen.press("v")
        await screen.sees("no rows to chart")


async def test_a_pivot_is_charted_with_all_its_columns_until_one_is_chosen(server):
    async with after_turn(server, [result(SALES)], size=SMALL) as screen:
        await screen.say("/sql PIVOT t1 ON shop USING sum(sales) GROUP BY plant ORDER BY plant")
        await screen.sees("Made by you")
        await screen.press("shift+tab", "v")
        await screen.sees("north and south by plant")
        await reads(screen, "right right", "plant fern Value 30 Amount south")
        await choose(screen, "y", "south")
        await screen.loses("north")
        await choose(screen, "y", "north and south")
        await screen.sees("north and south by plant")


async def test_the_agents_chart_is_changed_with_its_transforms_and_stays_as_it_was(server):
    steps = [{"filter": "datum.amount > 10"}, {"calculate": "upper(datum.name)", "as": "loud"}]
    spec = chart(FRUIT, "bar", y="loud:N", x="amount:Q") | {"title": "Crop", "transform": steps}
    async with after_turn(server, [agents_chart(spec)], size=SMALL) as screen:
        (original,) = (e for e in screen.session.conversation.turn.entries if type(e) is ev.Chart)
        before = copy.deepcopy(original.spec)
        await screen.press("shift+tab", "enter")
        await screen.sees("k kind")
        await choose(screen, "k", "pie")
        await screen.sees("Changed from “Crop”.")
        assert "APPLES (" in screen.text
        assert "QUINCES" not in screen.text
        await screen.press("u")
        await screen.loses("Changed from")
        await choose(screen, "k", "line")
        await screen.sees("Changed from")
        await screen.press("enter")
        await screen.loses("esc close")
        await screen.sees("Changed from")
        first, second = (e for e in screen.session.conversation.turn.entries if type(e) is ev.Chart)
        assert (first.spec, first.own, second.own) == (before, False, True)


async def test_a_chart_that_was_changed_in_pixels_is_changed_in_cells_too(server, monkeypatch):
    async def blank_pixels(viewer, *_):
        return Pixels(SimpleNamespace(cleanup=list), [[Segment("some pixels")]])

    monkeypatch.setattr(Viewer, "_in_pixels", blank_pixels)
    async with after_turn(server, [agents_chart(GALLERY["bars"])], size=SMALL) as screen:
        await screen.press("shift+tab", "enter")
        await screen.sees("some pixels")
        await choose(screen, "k", "pie")
        await screen.sees("u undo")
        await screen.press("p")
        await screen.sees("Changed from “Harvest”.")


async def test_the_cursor_reads_exact_values_by_keys_and_clicks(server):
    rows = [
        {"at": "2024-03-01T08:30:15", "k": "a", "n": 9007199254740993},
        {"at": "2024-03-01T08:30:15", "k": "b", "n": Decimal("0.12345678901234567890123")},
        {"at": "2024-03-02", "k": "a", "n": 3706.372549019608},
        {"at": "2024-03-02", "k": "b", "n": -12},
    ]
    lines = chart(rows, "line", x="at:T", y=field("n:Q", format=".0s"), color="k:N")
    async with after_turn(server, [result(SALES)], size=SMALL) as screen:
        charts = screen.app.main.tabs.around.charts
        open_chart(screen.app, charts, ev.Chart(lines), pixels=True)
        await screen.sees("The arrow keys")
        await reads(screen, "right", "at 2024-03-01 08:30:15 n 9,007,199,254,740,993 k a")
        await reads(screen, "down", "at 2024-03-01 08:30:15 n 0.12345678901234567890123 k b")
        await reads(screen, "right right", "at 2024-03-02 n -12 k b")
        await reads(screen, "up", "at 2024-03-02 n 3706.372549019608 k a")
        await screen.press("escape")
        open_chart(screen.app, charts, ev.Chart(GALLERY["heat_map"]), pixels=True)
        await screen.sees("The arrow keys")
        await screen.click("North")
        await until(lambda: "Jan region North" in readout(screen), explain=lambda: screen.text)
        assert re.search("North █*◆", screen.text)


async def test_a_chart_fits_the_chat_and_is_as_tall_on_stage_without_its_results_name(server):
    plots = []
    for present in False, True:
        frames = [agents_chart(GALLERY["lines"])]
        async with after_turn(server, frames, size=SMALL, present=present) as screen:
            await screen.press("ctrl+end")
            await screen.sees("October")
            assert "Sales by region" in screen.text
            assert "North" in screen.text
            assert ("some_result" in screen.text) != present
            plots.append(screen.place_of("October")[1] - screen.place_of("Sum of sales")[1])
    assert plots[0] == plots[1] > 12
