"""The answers that are a table."""

import sqlite3

from tui.demo.analytics import prompts
from tui.demo.analytics.database import SCHEMA, distinct, select
from tui.demo.analytics.messages import (
    TABLE,
    Answer,
    coverage,
    follow_ups,
    no_such_year,
    query,
    say,
    thinking,
    thought,
)
from tui.demo.analytics.question import LIFE, PEOPLE, WEALTH, Question

_CHANGE = "life_expectancy - LAG(life_expectancy) OVER (PARTITION BY country ORDER BY year)"
_LOOKER_FIELDS = {
    "world.continent": {"type": "string", "displayName": "Continent", "category": "DIMENSION"},
    "world.countries": {"type": "count", "displayName": "Countries", "category": "MEASURE"},
    "world.total_gdp": {
        "type": "sum",
        "displayName": "Total GDP",
        "category": "MEASURE",
        "valueFormat": '$#,##0,,," B"',
    },
}


def schema(_: Question) -> Answer:
    countries = len(distinct("country"))
    table = TABLE | {"schema": SCHEMA}
    return [
        thought("Reading the schema", "There is one table."),
        {"schema": {"query": {"question": prompts.SCHEMA}}},
        {"schema": {"result": {"datasources": [table]}}},
        say(f"I have one table from Gapminder, with **{countries} countries**. {coverage()}"),
        follow_ups(prompts.LARGEST, prompts.EVERYTHING, prompts.EXAMPLES),
    ]


def everything(_: Question) -> Answer:
    result = select("SELECT *\nFROM gapminder\nORDER BY country, year")
    return [
        *thinking("No filter and no limit.", result),
        say(f"Here are all **{len(result.rows):,} rows**, to sort, filter or take away."),
        *query("gapminder", result),
        follow_ups(prompts.JAPAN, prompts.LOOKER, prompts.SCHEMA),
    ]


def profile(question: Question) -> Answer:
    country = question.value("COUNTRIES")
    result = select(
        "SELECT year, population, gdp_per_capita, life_expectancy,\n"
        f"  ROUND({_CHANGE}, 2) AS years_gained\n"
        "FROM gapminder\nWHERE country = @country\nORDER BY year",
        country=country,
    )
    first, last = result.rows[0], result.rows[-1]
    changes = "".join(
        f"\n- Its {metric.name} went from {metric.show(first[metric.column])} "
        f"to **{metric.show(last[metric.column])}**"
        for metric in (LIFE, WEALTH, PEOPLE)
    )
    return [
        *thinking("Fetch every year, and compare each with the one before.", result),
        say(f"**{country}**, between {first['year']} and {last['year']}:\n{changes}"),
        *query("country_profile", result),
        say(f"The gain for {first['year']} is null: there is no earlier year to compare it with."),
        follow_ups(prompts.COMPARE, prompts.FALLS, prompts.OVER_90),
    ]


def figure(question: Question) -> Answer:
    country, year = question.value("COUNTRIES"), question.year
    metrics = [question.metric] if question.values("METRICS") else [LIFE, WEALTH, PEOPLE]
    result = select(
        f"SELECT country, year, {', '.join(metric.column for metric in metrics)}\n"
        "FROM gapminder\nWHERE country = @country AND year = @year",
        country=country,
        year=year,
    )
    if not result.rows:
        return no_such_year(year, "figures", result)
    facts = ", ".join(f"{m.name} **{m.show(result.rows[0][m.column])}**" for m in metrics)
    return [
        *thinking("One row holds the answer.", result),
        say(f"{country} in {year}: {facts}."),
        *query("figures", result),
        follow_ups(f"Tell me about {country}", prompts.COMPARE),
    ]


def above(question: Question) -> Answer:
    age, year = question.value("NUMBERS"), question.year
    result = select(
        "SELECT country, life_expectancy\nFROM gapminder\n"
        "WHERE year = @year AND life_expectancy > @age\nORDER BY life_expectancy DESC",
        year=year,
        age=float(age),
    )
    if str(year) not in distinct("year"):
        return no_such_year(year, "long_lives", result)
    count = len(result.rows)
    subject = {0: "No country", 1: "One country"}.get(count, f"{count} countries")
    return [
        *thinking("Filter by life expectancy.", result),
        say(f"**{subject}** had a life expectancy above {age} in {year}."),
        *query("long_lives", result),
        follow_ups(prompts.LARGEST if count else "What about 80?", prompts.FORECAST),
    ]


def falls(_: Question) -> Answer:
    """List the steepest falls, after a query that is wrong on purpose and really fails."""
    draft = f"SELECT country, year\nFROM gapminder\nWHERE {_CHANGE} < 0"
    answer = [thought("Running a query", f"Executing: {draft}")]
    try:
        select(draft)
    except sqlite3.OperationalError as error:
        answer.append({"error": {"text": f"The query failed: {error}"}})
    result = select(
        f"WITH changes AS (\n  SELECT country, year, life_expectancy,\n"
        f"    ROUND({_CHANGE}, 1) AS change\n  FROM gapminder\n)\n"
        "SELECT *\nFROM changes\nWHERE change < 0\nORDER BY change\nLIMIT 6"
    )
    worst = result.rows[0]
    return [
        *answer,
        *thinking("A window function cannot go in WHERE. Compute the change first.", result),
        say(
            f"The steepest fall was in **{worst['country']}**, which lost "
            f"**{LIFE.show(-worst['change'])}** in the five years to {worst['year']}. "
            f"These are the {len(result.rows)} steepest."
        ),
        *query("steepest_falls", result),
        follow_ups(f"Tell me about {worst['country']}", prompts.FORECAST, prompts.SCATTER),
    ]


def looker(question: Question) -> Answer:
    year, name = question.year, "gdp_by_continent"
    continent, countries, total = _LOOKER_FIELDS
    result = select(
        f'SELECT continent AS "{continent}", COUNT(*) AS "{countries}",\n'
        f'  CAST(SUM(gdp_per_capita * population) AS INTEGER) AS "{total}"\n'
        "FROM gapminder\nWHERE year = @year\nGROUP BY 1\nORDER BY 3 DESC",
        year=year,
    )
    if not result.rows:
        return no_such_year(year, name, result)
    shown = [
        {key: str(value) for key, value in row.items()} | {total: f"${row[total] / 1e9:,.0f} B"}
        for row in result.rows
    ]
    explore = {
        "model": "gapminder",
        "explore": "world",
        "fields": list(_LOOKER_FIELDS),
        "filters": [{"field": "world.year", "value": str(year)}],
        "sorts": [f"{total} desc"],
        "limit": "500",
    }
    years = {
        "name": "world_year_sample_values",
        "schema": {"fields": [{"name": "world.year", "type": "string"}]},
        "data": [{"world.year": known} for known in distinct("year")],
    }
    fields = [{"name": field, **details} for field, details in _LOOKER_FIELDS.items()]
    table = {"name": name, "schema": {"fields": fields}, "data": result.rows}
    return [
        thought("Choosing fields", "Total GDP by continent comes from the world explore."),
        {"text": {"parts": ["Looking up values", "Checking the years."], "textType": "PROGRESS"}},
        {"data": {"result": years}},
        {"data": {"query": {"name": name, "looker": explore}}},
        {"data": {"result": table | {"formattedData": shown}}},
        say(
            f"The largest total GDP in {year} was **{shown[0][total]}** ({shown[0][continent]}). "
            "This answer has the shape of one from Looker, though SQLite did the sums."
        ),
        follow_ups(prompts.RICHEST, prompts.EVERYTHING, prompts.EXAMPLES),
    ]
