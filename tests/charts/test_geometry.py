"""Lengths, positions and labels say what the data says."""

import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.charts.gallery import (
    DEPARTMENTS,
    FRUIT,
    GALLERY,
    PROFIT,
    SALES,
    amounts,
    chart,
    field,
    total,
)
from tests.charts.reading import (
    ACROSS,
    DARK,
    LIGHT,
    UPWARDS,
    column,
    is_braille,
    length,
    middle_of,
    row_with,
    text_of,
)
from tui.render.lines import ROLES, UNBOUNDED, clean, line_width, plain


def sideways(rows):
    return chart(rows, "bar", y=field("name:N", sort=None), x="amount:Q")


@pytest.mark.parametrize("name", GALLERY)
async def test_every_kind_of_chart_draws_within_its_room(charts, name):
    for width, height, background in (76, None, None), (136, 38, LIGHT):
        lines = await charts.draw(GALLERY[name], width, height, background)
        text = "\n".join(map(plain, lines))
        assert "Chart not drawn" not in text
        assert "…" not in text
        assert max(map(line_width, lines)) <= width
        assert len(lines) <= (height or 40)
        assert re.search("[█▇▒●■│▏⠁-⣿]", text)
        colours = {colour for line in lines for _, ink in line for colour in ink[:2]}
        assert all(re.fullmatch("(#[0-9a-f]{6})?", c) or c in ROLES for c in colours)
        assert background or not any(colour.startswith("#") for colour in colours)


@settings(max_examples=15)
@given(st.lists(st.integers(1, 10**6), min_size=2, max_size=25), st.integers(40, 140))
async def test_sideways_bars_are_in_proportion(charts, values, width):
    data = {f"bar {n:02}": value for n, value in enumerate(values)}
    rows = await text_of(charts, sideways(amounts(data)), width)
    lengths = [length(rows[row_with(rows, name)], ACROSS) for name in data]
    assert max(lengths) > width / 3
    assert min(lengths) > 0
    assert lengths == pytest.approx([max(lengths) * v / max(values) for v in values], abs=1)


async def test_upright_bars_stand_on_their_labels_and_match_the_axis(charts):
    rows = await text_of(charts, GALLERY["bars"])
    ticks = {int(row[:2]): index for index, row in enumerate(rows) if row[:2].strip().isdecimal()}
    per_unit = (ticks[0] - ticks[40]) / 40
    assert all(index == ticks[0] - value * per_unit for value, index in ticks.items())
    for fruit in FRUIT:
        height = length(column(rows, middle_of(rows, fruit["name"])), UPWARDS)
        assert height == pytest.approx(fruit["amount"] * per_unit, abs=0.07)


async def test_negative_bars_hang_from_zero_and_a_tiny_one_shows(charts):
    rows = await text_of(charts, GALLERY["bars_negative"])
    zero = row_with(rows, "  0 ")
    for item in PROFIT:
        bar = column(rows[: row_with(rows, "Bulbs")], middle_of(rows, item["name"]))
        above, below = length(bar[: zero + 1], UPWARDS), bar[zero + 1 :].strip()
        assert (bool(above), bool(below)) == (item["amount"] > 0, item["amount"] < 0)


async def test_sideways_bars_end_on_a_whole_cell_and_then_their_value(charts):
    data = {f"bar {n}": 90 - 7.3 * n for n in range(12)}
    for height in 16, 40:
        rows = await text_of(charts, sideways(amounts(data)), 80, height, DARK)
        for name, value in data.items():
            assert re.search(rf"{name} ([▇█])\1* {value:.1f}", rows[row_with(rows, f"{name} ")])


@pytest.mark.parametrize(
    ("values", "axis", "labels"),
    [
        ([4716.018, -3712.5, 0], {}, "4,716 −3,713 0"),
        ([1318683096, 999999, 12], {}, "1.32B 1M 12"),
        ([1000, 0.004, 2.5], {}, "1,000 0.004 2.5"),
        ([0.125, 0.5, 0.07], {"format": ".0%"}, "12.5% 50.0% 7.0%"),
        ([12.5, 50, 7], {"labelExpr": "datum.label + '%'"}, "12.5% 50.0% 7.0%"),
        ([1400, "20", 3], {"format": "$,.0s"}, "$1,400 $20 $3"),
    ],
)
async def test_bars_carry_their_values(charts, values, axis, labels):
    data = amounts(dict(zip(["one", "two", "six"], values, strict=True)))
    name, amount = field("name:N", sort=None), field("amount:Q", axis=axis)
    rows = await text_of(charts, chart(data, "bar", y=name, x=amount))
    assert [rows[row_with(rows, one["name"])].split()[-1] for one in data] == labels.split()
    rows = await text_of(charts, chart(data, "bar", x=name, y=amount))
    for one, label in zip(data, labels.split(), strict=True):
        middle = middle_of(rows, one["name"])
        assert label in [row[middle - 5 : middle + 5].strip() for row in rows]


async def test_bars_that_are_stacked_or_crowded_carry_no_values(charts):
    stacked = [{"name": "a", "amount": 333}, {"name": "a", "amount": 444}]
    crowded = amounts(dict.fromkeys(range(1990, 2020), 333))
    for data in stacked, crowded:
        rows = await text_of(charts, chart(data, "bar", x="name:O", y="amount:Q"))
        assert not re.search("333|444|777", "".join(rows))


async def test_lines_stand_out_more_than_their_grid(charts):
    for background in DARK, LIGHT:
        lines = await charts.draw(GALLERY["line_points"], 80, None, background)
        spans = [span for line in lines for span in line if span[1].colour.startswith("#")]
        (grid,) = {style.colour for text, style in spans if "─" in text}
        (line,) = {style.colour for text, style in spans if is_braille(text[0])}
        apart = [abs(int(colour[1:3], 16) - int(background[1:3], 16)) for colour in (grid, line)]
        assert 3 * apart[0] < apart[1]


async def test_bars_on_neighbouring_rows_do_not_merge(charts):
    rows = await text_of(charts, GALLERY["bars_sideways"])
    assert "▇▇▇" in rows[row_with(rows, "Kitchen")]
    assert "█" not in "".join(rows)


async def test_a_bar_stops_at_the_end_of_its_scale(charts):
    y = field("amount:Q", scale={"domain": [0, 20]})
    rows = await text_of(charts, chart(FRUIT, {"type": "bar", "clip": True}, x="name:N", y=y))
    height = length(column(rows, middle_of(rows, "Apples")), UPWARDS)
    assert height == row_with(rows, " 0 ") - row_with(rows, "20")


@pytest.mark.parametrize(
    "pattern", ["Wilhelmina Fotheringay-Smythe ({})", "Quarterly report {} of the northern region"]
)
async def test_labels_that_are_cut_still_differ(charts, pattern):
    years = ["1988", "1989", "1991"]
    rows = await text_of(charts, sideways(amounts({pattern.format(y): 5 for y in years})), 48)
    assert len({row.partition(" █")[0] for row in rows if "…" in row}) == 3


async def test_long_names_turn_the_bars_rather_than_being_dropped(charts):
    rows = await text_of(charts, GALLERY["bars_long_names"])
    lengths = [length(rows[row_with(rows, item["name"])], ACROSS) for item in DEPARTMENTS]
    assert lengths == sorted(set(lengths), reverse=True)


async def test_long_names_under_a_line_are_all_kept(charts):
    rows = await text_of(charts, chart(DEPARTMENTS, "line", x="name:N", y="amount:Q"))
    assert all(item["name"].split()[0] in "".join(rows) for item in DEPARTMENTS)


async def test_crowded_years_are_thinned_to_round_ones(charts):
    data = amounts({year: year - 1900 for year in range(1983, 2025)})
    rows = await text_of(charts, chart(data, "line", x="name:O", y="amount:Q"))
    assert rows[-2].split() == [str(year) for year in range(1985, 2025, 5)]


async def test_a_point_lies_where_its_ticks_meet(charts):
    data = [{"a": 20, "b": 300}, {"a": 60, "b": 500}]
    rows = await text_of(charts, chart(data, "point", x="a:Q", y="b:Q"))
    ticks = [index for index, glyph in enumerate(rows[-3]) if glyph == "┬"]
    at = dict(zip(rows[-2].split(), ticks, strict=True))
    assert rows[row_with(rows, "300")][at["20"]] == rows[row_with(rows, "500")][at["60"]] == "●"


async def test_a_line_breaks_at_missing_values(charts):
    data = [{"a": a, "b": None if a == 5 else 1 + a} for a in range(11)]
    rows = await text_of(charts, chart(data, "line", x="a:Q", y="b:Q"))
    drawn = [any(map(is_braille, column(rows, index))) for index in (15, 38, 60)]
    assert drawn == [True, False, True]


async def test_lines_that_run_close_together_keep_their_own_colours(charts):
    data = [{"a": a, "b": b, "k": str(b)} for a in (0, 1) for b in (1, 50, 51, 100)]
    lines = await charts.draw(chart(data, "line", x="a:Q", y="b:Q", color="k:N"), 80, None, DARK)
    dotted = Counter(ink for line in lines for text, ink in line for c in text if is_braille(c))
    assert len(dotted) == 4
    assert min(dotted.values()) > 25


async def test_a_forecast_of_one_point_keeps_its_band(charts):
    rows = await text_of(charts, GALLERY["forecast"])
    margin = [row[:2] for row in rows]
    band = [index for index, row in enumerate(rows) if row.endswith("░")]
    assert band[0] < row_with(margin, "10") < row_with(margin, " 4") < band[-1]


async def test_slices_have_their_share_of_the_pie(charts):
    rows = await text_of(charts, GALLERY["pie"], 120, 40)
    keys = {name: key[0] for key, name in re.findall(r"(\S\S) (\w+) \(", "\n".join(rows))}
    cells = Counter("".join(rows))
    whole = sum(cells[glyph] for glyph in keys.values())
    for fruit in FRUIT:
        assert cells[keys[fruit["name"]]] / whole == pytest.approx(fruit["amount"] / 100, abs=0.03)
        assert row_with(rows, f"{fruit['name']} ({fruit['amount']}.0%)")


async def test_stacks_are_told_apart_without_colour(charts):
    rows = await text_of(charts, GALLERY["bars_normalised"])
    first = [row for row in SALES if row["quarter"] == "Q1"]
    bar = rows[row_with(rows, "Q1")].split()[1]
    keys = re.findall(r"(\S)\1 (\w+)", rows[0])
    assert len({glyph for glyph, _ in keys}) == 4
    for glyph, region in keys:
        share = sum(r["sales"] for r in first if r["region"] == region) / sum(
            r["sales"] for r in first
        )
        assert bar.count(glyph) == pytest.approx(share * len(bar), abs=1.5)


async def test_lines_are_named_by_markers_without_colour(charts):
    rows = await text_of(charts, GALLERY["lines"])
    markers = re.findall("━(.)", rows[row_with(rows, "North")])
    assert len(set(markers)) == 4
    assert all("".join(rows).count(marker) > 3 for marker in markers)


async def test_heat_is_darker_shading_without_colour(charts):
    data = amounts({f"level {n}": n for n in range(5)})
    spec = chart(data, "rect", y="name:N", color=field("amount:Q", scale={"scheme": "viridis"}))
    rows = await text_of(charts, spec)
    assert "".join(rows[row_with(rows, item["name"])][-1] for item in data) == "·░▒▓█"


async def test_a_box_plot_has_its_median_and_whiskers(charts):
    data = [{"k": "all", "v": v} for v in (10, 20, 20, 30, 50, 50, 60)]
    rows = await text_of(charts, chart(data, "boxplot", y="k:N", x="v:Q"))
    box, axis = rows[row_with(rows, "all")], rows[-2]
    assert re.search("─+.?█+│█+.?─+$", box)
    assert box.index("│") == pytest.approx(axis.index("30") + 0.5, abs=1)
    assert box.index("─") == pytest.approx(axis.index("10") + 0.5, abs=1)


async def test_facets_share_one_scale_and_an_empty_one_keeps_its_place(charts):
    data = [{"r": r, "c": c, "v": v} for r, c, v in [("a", "x", 8), ("a", "y", 2), ("b", "y", 4)]]
    spec = chart(data, "bar", y=total("v"), row="r:N", column="c:N")
    rows = await text_of(charts, spec)
    upper, lower = rows[: row_with(rows, "b · x")], rows[row_with(rows, "b · x") :]
    left, right = middle_of(rows, "a · x") + 8, middle_of(rows, "b · y") + 8
    heights = [length(column(part, at), UPWARDS) for part in (upper, lower) for at in (left, right)]
    assert [8 * height / heights[0] for height in heights] == [8, 2, 0, 4]


async def test_values_are_written_above_their_bars(charts):
    rows = await text_of(charts, GALLERY["bars_labelled"])
    assert rows[row_with(rows, "27") + 1][middle_of(rows, "Pears")] in UPWARDS


@pytest.mark.parametrize("name", ["orders.total", "total [net]", "it's"])
async def test_a_field_is_first_looked_up_by_its_very_name(charts, name):
    data = [{"k": "small", name: 1}, {"k": "large", name: 4}]
    rows = await text_of(charts, chart(data, "bar", y="k:N", x=f"{name}:Q"))
    small, large = (length(rows[row_with(rows, key)], ACROSS) for key in ("small", "large"))
    assert large == 4 * small > 0
    assert rows[-1].strip() == name


@settings(max_examples=15)
@given(st.lists(st.text(st.characters(), max_size=60), min_size=1, max_size=4), st.integers(16, 90))
async def test_any_label_stays_text(charts, names, width):
    data = amounts(dict.fromkeys([*names, "\x1b[2J\ud800\uffff漢"], 1))
    spec = {**chart(data, "bar", x="name:N", y="amount:Q", color="name:N"), "title": names[0]}
    lines = await charts.draw(spec, width, None, DARK)
    assert not plain(lines[0]).startswith("Chart not")
    assert all(clean(plain(line)) == plain(line) and line_width(line) <= width for line in lines)


async def test_marks_show_on_either_theme_and_leave_the_page_alone(charts):
    for colour, background in ("black", DARK), ("white", LIGHT):
        spec = chart(FRUIT, {"type": "bar", "color": colour}, x="name:N", y="amount:Q")
        spans = [span for line in await charts.draw(spec, 80, None, background) for span in line]
        (fill,) = {ink.colour for text, ink in spans if "█" in text}
        assert abs(int(fill[1:3], 16) - int(background[1:3], 16)) > 20
        assert not any(ink.background for text, ink in spans if text.isspace())


async def test_a_pipe_gets_a_chart_of_an_ordinary_width(charts):
    assert 80 < max(map(len, await text_of(charts, GALLERY["lines"], UNBOUNDED))) <= 100


async def test_a_chart_grows_into_the_height_it_is_given(charts):
    short, tall = [len(await text_of(charts, GALLERY["lines"], 80, rows)) for rows in (16, 50)]
    assert 10 < short <= 16
    assert 42 < tall <= 50
