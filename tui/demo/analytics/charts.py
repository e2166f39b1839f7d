"""The answers that end in a chart."""

from math import log
from statistics import correlation

from models.values import JsonObject
from tui.demo.analytics import prompts
from tui.demo.analytics.database import select
from tui.demo.analytics.messages import (
    Answer,
    channel,
    charted,
    cite,
    follow_ups,
    no_such_year,
    say,
    thinking,
)
from tui.demo.analytics.question import LIFE, PEOPLE, WEALTH, Metric, Question
from tui.demo.wording import listed

SHARES_EXAMPLE = {
    "naturalLanguageQuestion": prompts.SHARES,
    "sqlQuery": """\
SELECT continent, SUM(population) AS population,
  ROUND(100.0 * SUM(population) / SUM(SUM(population)) OVER (), 1) AS percent
FROM gapminder
WHERE year = @year
GROUP BY continent
ORDER BY population DESC""",
}
_GLOSSARY = {
    "id": "gdp",
    "title": "Glossary: GDP per capita",
    "glossaryTerm": {
        "displayName": WEALTH.name,
        "description": "A country's output ÷ its population, adjusted for inflation.",
    },
}
_GAPMINDER = {"id": "gapminder", "title": "Gapminder", "uri": "https://www.gapminder.org/data/"}


def ranking(question: Question) -> Answer:
    metric, year = question.metric, question.year
    continent = question.value("CONTINENTS")
    end, order = ("lowest", "ASC") if "LOW" in question.words else ("highest", "DESC")
    result = select(
        f"SELECT country, continent, {metric.column}\nFROM gapminder\n"
        f"WHERE year = @year{' AND continent = @continent' if continent else ''}\n"
        f"ORDER BY {metric.column} {order}\nLIMIT @count",
        year=year,
        continent=continent,
        count=int(question.value("NUMBERS", "8")),
    )
    name = f"{end}_{metric.column}"
    if not result.rows:
        return no_such_year(year, name, result)
    first, last = result.rows[0], result.rows[-1]
    region = f" in {_place(continent)}" if continent else ""
    scope = f"{end} {metric.name}{region} in {year}"
    spec = {
        "title": f"The {scope}",
        "mark": "bar",
        "encoding": {
            "y": channel("country", "nominal", None, sort="x" if order == "ASC" else "-x"),
            "x": channel(metric.column, "quantitative", metric.title, axis=_amounts(metric)),
            **({} if continent else {"color": channel("continent", "nominal", "Continent")}),
        },
    }
    gap = metric.show(abs(first[metric.column] - last[metric.column]))
    insight = f"The gap to {_place(last['country'])}, in place {len(result.rows)}, is **{gap}**."
    return [
        *thinking(f"Rank the countries by {metric.name}, and draw bars.", result),
        say(f"The {scope}: **{first['country']}**, at **{metric.show(first[metric.column])}**."),
        *charted(name, result, spec),
        *([] if first is last else [say(insight)]),
        follow_ups(prompts.TREND, prompts.JAPAN if continent else prompts.RICHEST, prompts.SCATTER),
    ]


def trend(question: Question) -> Answer:
    metric = question.metric
    countries = question.values("COUNTRIES")
    series = "country" if countries else "continent"
    names = countries or question.values("CONTINENTS")
    bound = {f"name{index}": name for index, name in enumerate(names)}
    where = f"WHERE {series} IN ({', '.join(f'@{key}' for key in bound)})\n" if names else ""
    value = f" {metric.column}" if countries else f"\n  {metric.over_countries} AS {metric.column}"
    group = "" if countries else "GROUP BY continent, year\n"
    sql = f"SELECT {series}, year,{value}\nFROM gapminder\n{where}{group}ORDER BY {series}, year"
    result = select(sql, **bound)
    start = {row[series]: row[metric.column] for row in reversed(result.rows)}
    finish = {row[series]: row[metric.column] for row in result.rows}
    period = f"{result.rows[0]['year']} to {result.rows[-1]['year']}"
    changes = [
        f"- **{name}**: from {metric.show(start[name])} to {metric.show(finish[name])} "
        f"({finish[name] / start[name] - 1:+,.0%})"
        for name in sorted(finish, key=lambda name: start[name] / finish[name])
    ]
    scope = f"in {listed([_place(name) for name in names])}" if names else "by continent"
    weighting = "" if countries or metric is PEOPLE else " Countries are weighted by population."
    spec = {
        "title": f"{metric.title}, {period}",
        "mark": "line",
        "encoding": {
            "x": channel("year", "ordinal", "Year"),
            "y": channel(
                metric.column,
                "quantitative",
                metric.title,
                scale={"zero": False},
                axis=_amounts(metric),
            ),
            "color": channel(series, "nominal", series.title()),
        },
    }
    return [
        *thinking(f"Follow {metric.name} over the years, one line for each {series}.", result),
        say(f"Here is {metric.name} {scope}, from {period}.{weighting}"),
        *charted(f"{metric.column}_by_{series}", result, spec),
        say("### Insights\n\n" + "\n".join(changes)),
        follow_ups(
            prompts.SHARES if countries else prompts.COMPARE, prompts.FALLS, prompts.FORECAST
        ),
    ]


def scatter(question: Question) -> Answer:
    year, name = question.year, "wealth_and_health"
    result = select(
        "SELECT country, continent, gdp_per_capita, life_expectancy\n"
        "FROM gapminder\nWHERE year = @year\nORDER BY gdp_per_capita DESC",
        year=year,
    )
    if not (rows := result.rows):
        return no_such_year(year, name, result)
    lives = [row[LIFE.column] for row in rows]
    strength = correlation([log(row[WEALTH.column]) for row in rows], lives)
    quarter = len(rows) // 4
    rich, poor = (LIFE.show(sum(part) / quarter) for part in (lives[:quarter], lives[-quarter:]))
    exception = min(rows[: len(rows) // 2], key=lambda row: row[LIFE.column])
    spec = {
        "title": f"Wealth and health in {year}",
        "mark": "circle",
        "encoding": {
            "x": channel(
                WEALTH.column,
                "quantitative",
                WEALTH.title,
                scale={"type": "log", "nice": False},
                axis={"values": [300, 1000, 3000, 10000, 30000]},
            ),
            "y": channel(LIFE.column, "quantitative", LIFE.title, scale={"zero": False}),
            "color": channel("continent", "nominal", "Continent"),
        },
    }
    sample = f"{len(rows)} countries in {year}"
    return [
        *thinking("Plot income against life expectancy. Incomes need a log scale.", result),
        cite(
            f"**On the whole, yes.** Across {sample}, life expectancy rises with "
            f"GDP per capita: on a log scale the correlation is **{strength:.2f}**.",
            {sample: _GAPMINDER, WEALTH.name: _GLOSSARY},
        ),
        *charted(name, result, spec),
        say(
            f"### Insights\n\n- The {quarter} richest countries average **{rich}**, and the "
            f"{quarter} poorest **{poor}**.\n- Money isn't everything: {exception['country']} is "
            f"in the richer half, at {LIFE.show(exception[LIFE.column])}."
        ),
        follow_ups(prompts.SHARES, prompts.OVER_90, prompts.LOOKER),
    ]


def shares(question: Question) -> Answer:
    year, name = question.year, "population_by_continent"
    result = select(SHARES_EXAMPLE["sqlQuery"], year=year)
    if not result.rows:
        return no_such_year(year, name, result)
    first, second, *_ = result.rows
    total = sum(row["population"] for row in result.rows)
    matched = {
        "exampleQuery": SHARES_EXAMPLE,
        "queryParameterValues": [{"name": "year", "value": str(year)}],
    }
    source = {"id": "shares", "title": "Verified query", "exampleQuery": SHARES_EXAMPLE}
    spec = {
        "title": f"Population by continent in {year}",
        "mark": "arc",
        "encoding": {
            "theta": channel("population", "quantitative", "Population"),
            "color": channel("continent", "nominal", "Continent"),
        },
    }
    claim = (
        f"In {year}, **{first['continent']}** was home to **{first['percent']}%** of the "
        f"{total / 1e9:.2f} billion people in this data"
    )
    return [
        *thinking("A verified query answers this. Shares of a whole suit a pie.", result),
        cite(f"{claim}.", {claim: source}),
        *charted(name, result, spec, matched),
        say(f"Next came {_place(second['continent'])}, with {second['percent']}%."),
        follow_ups(
            f"What about {2007 if year == 1952 else 1952}?", prompts.JAPAN, prompts.EVERYTHING
        ),
    ]


def _amounts(metric: Metric) -> JsonObject:
    return {"labelExpr": "replace(format(datum.value, '~s'), 'G', 'B')"} if metric is PEOPLE else {}


def _place(name: str) -> str:
    return f"the {name}" if name in ("Americas", "United States", "United Kingdom") else name
