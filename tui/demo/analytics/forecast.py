"""An analysis in Python. The code that it shows is the code that it runs."""

from functools import partial
from io import StringIO
from traceback import format_exception_only

from models.values import JsonObject, to_json
from tui.demo.analytics import prompts
from tui.demo.analytics.database import select
from tui.demo.analytics.messages import Answer, channel, follow_ups, query, say, thinking, vega_lite
from tui.demo.analytics.question import LIFE, Question

_NAME = "world_life_expectancy"
_PROGRAM = """\
from statistics import linear_regression

recent = rows[-5:]
years = [row["year"] for row in recent]
slope, _ = linear_regression(years, [row["life_expectancy"] for row in recent])
start = recent[-1]["life_expectancy"]
forecast = {years[-1] + n: round(start + slope * n, 2) for n in range(0, 25, 5)}
print(f"{slope:.3f} years gained a year since {years[0]}")"""
_DRAFT = 'print(rows[-1]["lifeExp"])'  # wrong on purpose, to show a failed run


def forecast(_: Question) -> Answer:
    result = select(
        f"SELECT year,\n  {LIFE.over_countries} AS life_expectancy\n"
        "FROM gapminder\nGROUP BY year\nORDER BY year"
    )
    scope: JsonObject = {"rows": result.rows}
    runs = [*_run(_DRAFT, scope), *_run(_PROGRAM, scope)]
    ahead = scope["forecast"]
    rows = [row | {"series": "Measured"} for row in result.rows]
    rows += [{"year": year, LIFE.column: age, "series": "Forecast"} for year, age in ahead.items()]
    spec = {
        "title": "World life expectancy",
        "mark": "line",
        "encoding": {
            "x": channel("year", "ordinal", "Year"),
            "y": channel(LIFE.column, "quantitative", LIFE.title, scale={"zero": False}),
            "color": channel("series", "nominal", None, sort="descending"),
        },
    }
    csv = "year,life_expectancy\n" + "".join(f"{year},{age}\n" for year, age in ahead.items())
    events = [
        ("plannerReasoning", "Gains have slowed, so fit a line to the recent years only."),
        ("coderInstruction", "Find the slope, and carry it on from the last measured year."),
        *runs,
        ("error", "No confidence band: five points are too few to give an honest one."),
        ("resultReferenceData", _NAME),
        ("resultCsvData", csv),
        ("resultVegaChartJson", to_json(vega_lite(spec, rows))),
        ("resultNaturalLanguage", f"Each decade adds about {LIFE.show(scope['slope'] * 10)}."),
    ]
    analysis = [
        {"query": {"question": prompts.FORECAST, "dataResultNames": [_NAME]}},
        *({"progressEvent": {kind: text}} for kind, text in events),
    ]
    first, last = min(ahead), max(ahead)
    return [
        *thinking("Get the world's average for each year, then fit a trend in Python.", result),
        *(message | {"groupId": 1} for message in query(_NAME, result)),
        *({"analysis": step, "groupId": 2} for step in analysis),
        say(
            f"If the trend holds, the world goes from {LIFE.show(ahead[first])} in {first} to "
            f"**{LIFE.show(ahead[last])} in {last}**. It's a straight line, so take it lightly."
        ),
        follow_ups(prompts.FALLS, prompts.SCATTER, prompts.LOOKER),
    ]


def _run(program: str, scope: JsonObject) -> list[tuple[str, str]]:
    """Run one of the two programs above. Nothing from a request comes here."""
    output = StringIO()
    scope["print"] = partial(print, file=output)
    try:
        exec(program, scope)
    except KeyError as error:
        return [("code", program), ("executionError", format_exception_only(error)[0].strip())]
    return [("code", program), ("executionOutput", output.getvalue().strip())]
