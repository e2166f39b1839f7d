"""Specs that between them use every Vega-Lite mark and kind of composition. The data is made up."""

import math
import random

TYPES = {"Q": "quantitative", "N": "nominal", "O": "ordinal", "T": "temporal"}


def field(shorthand, **options):
    name, _, kind = shorthand.rpartition(":")
    return {**({"field": name} if name else {}), "type": TYPES[kind], **options}


def view(mark, **channels):
    encoding = {key: field(v) if isinstance(v, str) else v for key, v in channels.items()}
    return {"mark": mark, "encoding": encoding}


def chart(rows, mark, **channels):
    return over(rows, **view(mark, **channels))


def over(rows, **spec):
    return {"data": {"values": rows}, **spec}


def amounts(values):
    return [{"name": name, "amount": amount} for name, amount in values.items()]


def total(name):
    return field(f"{name}:Q", aggregate="sum")


def square(name, west, south, size, rate):
    corners = [(0, 0), (0, size), (size * 0.7, size * 1.1), (size, size), (size, 0), (0, 0)]
    ring = [[west + x, south + y] for x, y in corners]
    geometry = {"type": "Polygon", "coordinates": [ring]}
    return {"type": "Feature", "properties": {"name": name, "rate": rate}, "geometry": geometry}


dice = random.Random(7)
REGIONS = ["North", "South", "East", "West"]
SALES = [
    {
        "month": f"2024-{month:02}-01",
        "quarter": f"Q{(month + 2) // 3}",
        "region": region,
        "channel": channel,
        "sales": round((40 + 25 * rank + (6 - 3 * rank) * month + dice.gauss(0, 7)) * weight),
    }
    for month in range(1, 13)
    for rank, region in enumerate(REGIONS)
    for channel, weight in (("Shop", 10), ("Web", 6))
]
PLANTS = [
    {
        "kind": kind,
        "height": round(height := dice.gauss(30 + 14 * rank, 7), 1),
        "spread": round(height * 0.6 + dice.gauss(8 - 6 * rank, 4), 1),
        "seeds": dice.randrange(5, 400),
    }
    for rank, kind in enumerate(["Aster", "Lupin", "Yarrow"])
    for _ in range(30)
]
CLOUD = [{"a": (a := dice.gauss(0, 1)), "b": a * 0.6 + dice.gauss(0, 0.7)} for _ in range(1500)]
FRUIT = amounts({"Apples": 42, "Pears": 27, "Plums": 16, "Figs": 9, "Quinces": 6})
PROFIT = amounts({"Seeds": 31, "Tools": -12, "Pots": 18, "Bulbs": -26, "Soil": 7, "Hoses": 0.2})
ROOMS = "Kitchen Bathroom Outdoor Workshop Nursery Office Pantry Cellar Attic Porch Shed"
DEPARTMENTS = amounts(
    {f"{room} and garden supplies": 950 - 70 * rank for rank, room in enumerate(ROOMS.split())}
)
FORECAST = [
    {"year": f"{2010 + n}-01-01", "value": round(5 * math.sin(n / 2) + n / 3, 2), "kind": "past"}
    for n in range(14)
] + [{"year": "2024-01-01", "value": 6, "low": 1, "high": 11, "kind": "forecast"}]
PRICES = [
    {"day": f"2024-03-{n + 1:02}", "open": (o := 50 + 8 * math.sin(n / 3)), "close": c}
    | {"low": min(o, c) - 2, "high": max(o, c) + 2}
    for n in range(18)
    for c in [50 + 8 * math.sin((n + 1) / 3) + dice.gauss(0, 1)]
]
TASKS = [
    {"task": task, "start": f"2024-{start:02}-01", "end": f"2024-{end:02}-01"}
    for task, start, end in [("Dig", 1, 3), ("Sow", 3, 5), ("Water", 4, 9), ("Harvest", 8, 11)]
]
FIELDS = [square(f"Field {n}", n % 3 * 10, n // 3 * 10, 10, n * n) for n in range(6)]

BY_MONTH = {"x": "month:T", "y": total("sales")}
BY_REGION = {"x": "region:N", "y": total("sales")}
SCATTER = {"x": "height:Q", "y": "spread:Q"}
COUNT = field(":Q", aggregate="count")
MEAN_HEIGHT = field("height:Q", aggregate="mean")
LABEL_ABOVE = {"type": "text", "dy": -6}
LABEL_AFTER = {"type": "text", "align": "left", "dx": 4}

GALLERY = {
    "bars": {**chart(FRUIT, "bar", x=field("name:N", sort="-y"), y="amount:Q"), "title": "Harvest"},
    "bars_sideways": chart(DEPARTMENTS, "bar", y=field("name:N", sort="-x"), x="amount:Q"),
    "bars_long_names": chart(DEPARTMENTS, "bar", x="name:N", y="amount:Q"),
    "bars_negative": chart(PROFIT, "bar", x="name:N", y="amount:Q"),
    "bars_negative_sideways": chart(PROFIT, "bar", y="name:N", x="amount:Q"),
    "bars_stacked": chart(SALES, "bar", x="quarter:O", y=total("sales"), color="region:N"),
    "bars_rounded": chart(
        SALES, {"type": "bar", "cornerRadiusEnd": 4}, **BY_REGION, color="channel:N"
    ),
    "bars_normalised": chart(
        SALES, "bar", y="quarter:O", x={**total("sales"), "stack": "normalize"}, color="region:N"
    ),
    "bars_grouped": chart(
        SALES, "bar", x="quarter:O", xOffset="region:N", y=total("sales"), color="region:N"
    ),
    "bars_by_month": chart(SALES, "bar", x=field("month:T", timeUnit="month"), y=total("sales")),
    "bars_by_date": chart(SALES, "bar", **BY_MONTH),
    "bars_labelled": over(
        FRUIT,
        encoding=view("", x="name:N", y="amount:Q")["encoding"],
        layer=[{"mark": "bar"}, view(LABEL_ABOVE, text="amount:Q")],
    ),
    "bars_labelled_sideways": over(
        amounts({"東京": 37, "Delhi": 33, "São Paulo": 22, "서울": 10}),
        encoding=view("", y=field("name:N", sort=None), x="amount:Q")["encoding"],
        layer=[{"mark": "bar"}, view(LABEL_AFTER, text="amount:Q")],
    ),
    "histogram": chart(CLOUD, "bar", x=field("a:Q", bin={"maxbins": 20}), y=COUNT),
    "gantt": chart(TASKS, "bar", y=field("task:N", sort=None), x="start:T", x2={"field": "end"}),
    "lines": {
        **chart(SALES, "line", **BY_MONTH, color="region:N"),
        "title": {"text": "Sales by region", "subtitle": "All channels, 2024"},
    },
    "line_points": chart(FORECAST, {"type": "line", "point": True}, x="year:T", y="value:Q"),
    "line_steps": chart(
        SALES, {"type": "line", "interpolate": "step-after"}, **BY_MONTH, strokeDash="channel:N"
    ),
    "line_log": {
        "data": {"sequence": {"start": 1, "stop": 40, "as": "n"}},
        "transform": [{"calculate": "pow(1.3, datum.n)", "as": "size"}],
        **view("line", x="n:Q", y=field("size:Q", scale={"type": "log"})),
    },
    "trail": chart(SALES, "trail", **BY_MONTH, size=total("sales"), color="channel:N"),
    "areas": chart(SALES, "area", **BY_MONTH, color="region:N"),
    "densities": {
        **chart(
            PLANTS,
            {"type": "area", "opacity": 0.6},
            x="value:Q",
            y=field("density:Q", stack=None),
            color="kind:N",
        ),
        "transform": [{"density": "height", "groupby": ["kind"]}],
    },
    "forecast": over(
        FORECAST,
        layer=[
            view({"type": "area", "opacity": 0.3}, x="year:T", y="low:Q", y2={"field": "high"}),
            view("line", x="year:T", y="value:Q", color="kind:N"),
        ],
    ),
    "error_band": over(
        SALES,
        layer=[
            view({"type": "errorband", "extent": "stdev"}, x="month:T", y="sales:Q"),
            view("line", x="month:T", y=field("sales:Q", aggregate="mean")),
        ],
    ),
    "error_bars": over(
        PLANTS,
        layer=[
            view({"type": "errorbar", "extent": "stdev", "ticks": True}, y="kind:N", x="height:Q"),
            view("point", y="kind:N", x=MEAN_HEIGHT),
        ],
    ),
    "scatter": chart(PLANTS, "point", **SCATTER, color="kind:N", shape="kind:N"),
    "bubbles": chart(PLANTS, "circle", **SCATTER, size="seeds:Q", color="kind:N"),
    "squares": chart(PLANTS, "square", **SCATTER, color="seeds:Q"),
    "regression": over(
        CLOUD,
        layer=[
            view("circle", x="a:Q", y="b:Q"),
            view({"type": "line", "color": "firebrick"}, x="a:Q", y="b:Q")
            | {"transform": [{"regression": "b", "on": "a"}]},
        ],
    ),
    "images": chart(FRUIT, "image", x="amount:Q", y="name:N", url={"value": "data:,"}),
    "ticks": chart(PLANTS, "tick", x="height:Q", y="kind:N"),
    "box_plot": chart(PLANTS, "boxplot", x="kind:N", y="height:Q", color="kind:N"),
    "box_plot_sideways": chart(PLANTS, "boxplot", y="kind:N", x="height:Q"),
    "candles": over(
        PRICES,
        encoding={"x": field("day:T")},
        layer=[
            view("rule", y=field("low:Q", scale={"zero": False}), y2={"field": "high"}),
            view("bar", y="open:Q", y2={"field": "close"}),
        ],
    ),
    "mean_rule": over(
        FRUIT,
        layer=[
            view("bar", x="name:N", y="amount:Q"),
            view({"type": "rule", "color": "red"}, y=field("amount:Q", aggregate="mean")),
        ],
    ),
    "two_axes": over(
        SALES,
        encoding={"x": field("month:O", timeUnit="month")},
        layer=[
            view("bar", y=total("sales")),
            view({"type": "line", "color": "orange"}, y=field("sales:Q", aggregate="stdev")),
        ],
        resolve={"scale": {"y": "independent"}},
    ),
    "pie": {**chart(FRUIT, "arc", theta="amount:Q", color="name:N"), "title": "Share of harvest"},
    "donut": over(
        FRUIT,
        encoding=view("", theta=field("amount:Q", stack=True), color="name:N")["encoding"],
        layer=[
            {"mark": {"type": "arc", "innerRadius": 45, "outerRadius": 90}},
            view({"type": "text", "radius": 115}, text="name:N"),
        ],
    ),
    "heat_map": chart(
        SALES, "rect", x=field("month:O", timeUnit="month"), y="region:N", color=total("sales")
    ),
    "heat_map_labelled": over(
        SALES,
        encoding=view("", x="quarter:O", y="region:N")["encoding"],
        layer=[view("rect", color=total("sales")), view("text", text=total("sales"))],
    ),
    "heat_map_binned": chart(
        CLOUD, "rect", x=field("a:Q", bin=True), y=field("b:Q", bin=True), color=COUNT
    ),
    "map": {
        **chart(FIELDS, "geoshape", color="properties.rate:Q"),
        "projection": {"type": "mercator"},
    },
    "map_with_places": {
        "layer": [
            over(FIELDS, mark={"type": "geoshape", "fill": "lightgray", "stroke": "white"}),
            chart(
                [{"e": 5, "n": 5}, {"e": 24, "n": 16}], "circle", longitude="e:Q", latitude="n:Q"
            ),
        ]
    },
    "facet_columns": chart(SALES, "bar", x="quarter:O", y=total("sales"), column="region:N"),
    "facet_grid": chart(SALES, "line", **BY_MONTH, row="channel:N", column="region:N"),
    "facet_wrapped": over(
        SALES, facet=field("region:N"), columns=2, spec=view("area", **BY_MONTH, color="channel:N")
    ),
    "facet_pies": chart(SALES, "arc", theta=total("sales"), color="region:N", column="channel:N"),
    "repeat": over(
        PLANTS,
        repeat=["height", "spread"],
        spec=view("bar", x={"field": {"repeat": "repeat"}, "bin": True}, y=COUNT, color="kind:N"),
    ),
    "repeat_layers": over(
        PRICES,
        repeat={"layer": ["low", "high"]},
        spec=view(
            "line",
            x="day:T",
            y={"field": {"repeat": "layer"}, "type": "quantitative"},
            color={"datum": {"repeat": "layer"}},
        ),
    ),
    "side_by_side": over(SALES, hconcat=[view("bar", **BY_REGION), view("line", **BY_MONTH)]),
    "one_above_another": over(
        SALES,
        vconcat=[
            view("line", **BY_MONTH) | {"title": "Total"},
            view("area", **BY_MONTH)
            | {"height": 60, "params": [{"name": "b", "select": "interval"}]},
        ],
    ),
    "dashboard": over(
        SALES,
        columns=2,
        concat=[
            view("arc", theta=total("sales"), color="channel:N"),
            view("bar", y="region:N", x=total("sales")),
            view("bar", x=total("sales"), color="channel:N"),
            view("text", text=total("sales")),
        ],
    ),
}
