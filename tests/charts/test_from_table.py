"""A table's chart is a sensible one, and says how it differs from the table."""

import math
import random
import statistics
from collections import defaultdict
from datetime import datetime, timedelta
from decimal import Decimal
from typing import get_args

import pytest

from models.tables import Column, Table
from tests.charts.gallery import FORECAST, GALLERY, chart, field, over, view
from tests.charts.reading import DARK
from tui.render.charts.from_table.fields import amounts_as_rows, fields_of
from tui.render.charts.from_table.from_spec import read_spec
from tui.render.charts.from_table.settings import Aggregate, Kind, Settings, first_choice
from tui.render.charts.from_table.spec import table_spec
from tui.render.charts.specs import chart_table
from tui.render.lines import plain

NAMES = ["fern", "ivy", "moss", "rose"]
YEARS = [2020, 2021, 2022, 2023]
SALES = [5, 9, 2, 7]


def fields(**columns):
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return amounts_as_rows(fields_of(Table(tuple(map(Column, columns)), rows)))


def chart_of(kind=None, **columns):
    """Return the first choice's rows as tuples, and its title and notes as one text."""
    found = fields(**columns)
    settings = first_choice(found)
    spec = table_spec(found, settings._replace(kind=kind or settings.kind))
    words = " ".join([spec["title"]["text"], *spec["title"]["subtitle"]])
    return [tuple(row.values()) for row in spec["data"]["values"]], words


@pytest.mark.parametrize(
    ("columns", "choice"),
    [
        ({"plant": NAMES, "sales": SALES}, "bar plant sales"),
        ({"plant": NAMES, "sales": ["$5.10", "$1,900", "N/A", "$7"]}, "bar plant sales"),
        ({"order_id": SALES, "plant": NAMES, "paid": SALES}, "bar plant paid"),
        ({"year": YEARS, "sales": SALES}, "line year sales"),
        ({"when": YEARS, "sales": SALES}, "line when sales"),
        ({"season": ["1999-00", "2000-01", "2001-02", "2002-03"], "n": SALES}, "line season n"),
        ({"day": [f"2024-03-0{n}" for n in SALES], "sales": SALES}, "line day sales"),
        ({"plant": NAMES, "sales_per_year": SALES}, "bar plant sales_per_year"),
        ({"plant": NAMES, "sales_last_year": SALES}, "bar plant sales_last_year"),
        (
            {"rank": [1, 2, 3, 4], "plant": NAMES, "year": [2009, 1988, 1994, 1991], "n": SALES},
            "bar plant n",
        ),
        ({"plant": NAMES, "age": SALES, "sales": [40, 30, 20, 10]}, "bar plant sales"),
        (
            {"year": YEARS * 2, "shop": ["a"] * 4 + ["b"] * 4, "sales": SALES * 2},
            "line year sales shop",
        ),
        ({"height": SALES, "spread": [1.5, 0.2, 3.1, 2]}, "scatter height spread"),
        ({"height": SALES}, "bar height"),
        ({"plant": NAMES * 2, "customer_id": range(8)}, "bar plant"),
        ({"total": [42]}, "bar total"),
        ({"plant": NAMES, "2019": SALES, "2020": SALES, "2023": SALES}, "line Year Value plant"),
        ({"plant": NAMES, "2024-Q1": SALES, "2024-Q2": SALES}, "bar plant Value Period"),
        ({"wins": [42], "losses": [7]}, "bar Column Value"),
        (
            {"plant": list("abac"), "year": [2009, 1988, 1994, 1991], "n": [9, 8, 7, 6]},
            "bar plant (year) n",
        ),
    ],
)
def test_the_first_choice_follows_the_columns(columns, choice):
    kind, *chosen = first_choice(fields(**columns))[:4]
    assert " ".join([kind, *(one.column.name for one in chosen if one)]) == choice


@pytest.mark.parametrize(
    ("columns", "shown"),
    [
        ({"north_sales": SALES, "south_sales": SALES}, ["north_sales", "south_sales"]),
        ({"total_sales": SALES, "total_staff": SALES}, ["total_sales"]),
        ({"unit_sales": SALES, "euro_sales": [n * 100 for n in SALES]}, ["unit_sales"]),
        ({"old_score": SALES, "new_score": [9, 8, 7, 6]}, ["new_score"]),
    ],
)
def test_amounts_that_are_alike_are_charted_together(columns, shown):
    assert [one.name for one in first_choice(fields(plant=NAMES, **columns)).amounts] == shown


def changed(spec, **changes):
    found, settings, notes = read_spec(spec, chart_table(spec))
    return table_spec(found, settings._replace(**changes), notes)


async def values_drawn(charts, spec):
    drawing = await charts.drawing(spec, 120, 40, DARK)
    return [set(point.fields.values()) for group in drawing.groups for point in group]


@pytest.mark.parametrize("kind", get_args(Kind))
@pytest.mark.parametrize("how", ["layer", "own scales", "hconcat", "repeat", "facet", "grid"])
async def test_a_changed_chart_keeps_every_value_of_its_layers_and_facets(charts, how, kind):
    rows = [
        {"plant": plant, "shop": "ab"[n % 2], "size": "SL"[n // 2], "won": 10 + n, "lost": 20 + n}
        for n in range(4)
        for plant in [NAMES[n // 2 if how in ("facet", "grid") else n]]
    ]
    won, lost = view("bar", x="plant:N", y="won:Q"), view("line", x="plant:N", y="lost:Q")
    repeated = view("line", x="plant:N", y={"field": {"repeat": "layer"}, "type": "quantitative"})
    parts = {
        "layer": {"layer": [won, lost]},
        "own scales": {"layer": [won, lost], "resolve": {"scale": {"y": "independent"}}},
        "hconcat": {"hconcat": [won, lost]},
        "repeat": {"repeat": {"layer": ["won", "lost"]}, "spec": repeated},
        "facet": {"facet": field("shop:N"), "spec": {"layer": [won, lost]}},
        "grid": {
            "facet": {"row": field("shop:N"), "column": field("size:N")},
            "spec": {"layer": [won, lost]},
        },
    }
    spec = changed(over(rows, **parts[how]), kind=kind)
    assert spec["title"]["subtitle"] == []
    drawn = await values_drawn(charts, spec)
    for row in rows:
        for amount in "won", "lost":
            assert any({row["plant"], str(row[amount])} <= values for values in drawn)


async def test_a_changed_chart_keeps_the_colours_that_were_chosen_for_it(charts):
    scale = {"domain": ["past", "forecast"], "range": ["#55aa55", "#ee7777"]}
    spec = chart(FORECAST, "line", x="year:T", y="value:Q", color=field("kind:N", scale=scale))
    drawing = await charts.drawing(changed(spec, kind="bar"), 100, 30, DARK)
    colours = {point.fields["kind"]: point.colour for group in drawing.groups for point in group}
    assert colours == dict(zip(*scale.values(), strict=True))


async def test_a_forecast_keeps_its_interval_or_says_that_it_does_not(charts):
    for kind in "bar", "line", "area", "scatter":
        drawn = await values_drawn(charts, changed(GALLERY["forecast"], kind=kind))
        assert any({"1", "11"} <= values for values in drawn), kind
    notes = changed(GALLERY["forecast"], x=None)["title"]["subtitle"]
    assert "Leaves out the range from low to high." in notes


@pytest.mark.parametrize(
    ("name", "left_out"),
    [
        ("mean_rule", "line (mean of amount)"),
        ("regression", "line (b)"),
        ("two_axes", "line (stdev of sales)"),
        ("bubbles", "size by seeds"),
        ("box_plot", "box plot (height)"),
        ("bars_labelled", None),
    ],
)
def test_a_changed_chart_names_what_it_cannot_keep(name, left_out):
    notes = changed(GALLERY[name], kind="scatter")["title"]["subtitle"]
    assert notes == ([f"Leaves out the original's {left_out}."] if left_out else [])


def test_a_plain_table_keeps_its_order_and_needs_no_note():
    assert chart_of(plant=NAMES, n=[5, -9, 0, 7]) == (
        [("fern", 5), ("ivy", -9), ("moss", 0), ("rose", 7)],
        "n by plant",
    )


def test_duplicates_are_summed_exactly_and_rates_are_averaged():
    rows, words = chart_of(plant=["ivy", "fern", "fern"], sales=[0.25, 0.1, 0.2])
    assert rows == [("fern", Decimal("0.3")), ("ivy", Decimal("0.25"))]
    assert words == "Sum of sales by plant Each bar is the sum of its rows."
    rows, words = chart_of(plant=["ivy", "fern", "fern"], avg_price=[1, 2, 5])
    assert rows[0] == ("fern", 3.5)
    assert words.startswith("Mean of avg_price")


def test_nulls_are_never_drawn_as_zero():
    rows, words = chart_of(plant=["ivy", None, "fern", "moss"], sales=[1, 2, None, "NaN"])
    assert rows == [("ivy", 1), ("(empty)", 2)]
    assert "Leaves out 2 rows with no sales." in words
    rows, words = chart_of(year=[*YEARS, None], sales=[1, None, 3, 4, 5])
    assert rows == [(2020, 1), (2021, None), (2022, 3), (2023, 4)]
    assert "1 row with no year" in words


def test_many_categories_keep_the_largest_and_a_pie_stays_whole():
    amounts = random.Random(1).sample(range(1, 1000), 200)
    names = [f"plant {n}" for n in amounts]
    rows, words = chart_of(plant=names, n=amounts)
    assert [n for _, n in rows] == sorted(amounts, reverse=True)[:25]
    assert "Shows the 25 largest of 200 values of plant." in words
    rows, words = chart_of(plant=names, n=[-5000, *amounts[1:]])
    assert rows[-1][1] == -5000
    assert "furthest from zero" in words
    rows, words = chart_of(plant=names, n=sorted(amounts))
    assert "Shows the first 25 of 200" in words
    rows, _ = chart_of("pie", plant=names, n=amounts)
    assert (len(rows), sum(n for _, n in rows)) == (10, sum(amounts))
    assert "191 others" in dict(rows)


def test_a_pie_of_negative_values_is_refused():
    assert "so these are bars" in chart_of("pie", plant=NAMES, n=[5, -9, 1, 7])[1]


def test_fifty_thousand_rows_keep_their_spikes_outliers_and_counts():
    rng = random.Random(2)
    values = [round(rng.gauss(0, 1), 3) for _ in range(50_000)]
    values[12_345], values[40_001] = 99, -99
    times = [str(datetime(2024, 1, 1) + timedelta(minutes=n)) for n in range(len(values))]
    for columns in {"at": times}, {"other": values[::-1]}:
        rows, words = chart_of(**columns, level=values)
        assert len(rows) <= 3100
        assert {99, -99} <= {row[1] for row in rows}
        assert f"Shows {len(rows):,} of 50,000 points" in words
    rows, words = chart_of(level=values)
    assert "ranges of 10." in words
    assert [n for *_, n in rows] == [sum(a <= v < b for v in values) for a, b, _ in rows]
    assert sum(n for *_, n in rows) == 50_000


def test_many_times_are_grouped_into_periods_for_bars():
    days = [str(datetime(2024, 1, 1) + timedelta(n))[:10] for n in range(91)]
    rows, words = chart_of("bar", day=days, sales=[1] * 91)
    assert [n for _, n in rows] == [31, 29, 31]
    assert "grouped by month" in words


ORACLES = {
    "sum": math.fsum,
    "mean": statistics.mean,
    "median": statistics.median,
    "minimum": min,
    "maximum": max,
}


@pytest.mark.parametrize("aggregate", get_args(Aggregate))
async def test_the_cursor_reads_what_the_standard_library_computes(charts, aggregate):
    rng = random.Random(aggregate)
    rows = [(rng.choice(NAMES), rng.choice("ab"), rng.randint(-400, 900) / 4) for _ in range(60)]
    plant, shop, n = found = fields(
        **dict(zip(["plant", "shop", "n"], zip(*rows, strict=True), strict=True))
    )
    groups = defaultdict(list)
    for *key, value in rows:
        groups[tuple(key)].append(value)
    for kind in "bar", "line", "area":
        spec = table_spec(found, Settings(kind, plant, n, shop, aggregate))
        drawing = await charts.drawing(spec, 100, 30, DARK)
        points = [point.fields for group in drawing.groups for point in group]
        read = {(p["plant"], p["shop"]): float(p[f"{aggregate.title()} of n"]) for p in points}
        assert read == pytest.approx({key: ORACLES[aggregate](v) for key, v in groups.items()})


async def test_any_settings_give_a_chart(charts):
    rng = random.Random(3)
    columns = {
        'a."b"\\c': [rng.choice([*NAMES, None]) for _ in range(150)],
        "it's [many]": [f"name {rng.randrange(90)}" for _ in range(150)],
        "_day": [f"2024-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}" for _ in range(150)],
        "year": [rng.choice([*YEARS, None]) for _ in range(150)],
        "constructor": [rng.random() < 0.5 for _ in range(150)],
        "orders.total": [rng.choice([None, rng.uniform(-5, 50)]) for _ in range(150)],
    }
    found = fields(**columns)
    for _ in range(40):
        x, colour = rng.choices([*found, None], k=2)
        kind, y = rng.choice(get_args(Kind)), rng.choice([found[-1], found[-1], None])
        settings = Settings(kind, x, y, colour, rng.choice(["sum", "mean"]))
        drawing = await charts.drawing(table_spec(found, settings), 100, 30, DARK)
        text = "\n".join(map(plain, drawing.lines))
        assert drawing.groups, text
        values = {v for group in drawing.groups for point in group for v in point.fields.values()}
        assert not values & {"undefined", "NaN"}, text
