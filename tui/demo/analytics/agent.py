"""What the data agent is made of, and its table as BigQuery describes it."""

from models.values import JsonObject
from tui.demo.agents import AGENTS
from tui.demo.analytics import prompts
from tui.demo.analytics.charts import SHARES_EXAMPLE
from tui.demo.analytics.database import SCHEMA
from tui.demo.analytics.messages import CACHED_JOB, TABLE
from tui.demo.protocol import RefusalError

STAGING_YEAR = "2002"  # the staging context takes it where the published one takes the latest

_REFERENCE = TABLE["bigqueryTableReference"]
_GLOSSARY = [
    {
        "displayName": "Income",
        "description": "GDP per person, in dollars adjusted for inflation.",
        "labels": ["wealth", "richest"],
    },
    {"displayName": "Life expectancy", "description": "The years that a newborn can expect."},
]


def data_agent() -> JsonObject:
    questions = (prompts.LARGEST, prompts.TREND, prompts.SCATTER)
    context = {
        "systemInstruction": "Answer from the table alone. With no year given, use the latest.",
        "datasourceReferences": {"bq": {"tableReferences": [_REFERENCE]}},
        "exampleQueries": [*({"naturalLanguageQuestion": q} for q in questions), SHARES_EXAMPLE],
        "glossaryTerms": _GLOSSARY,
    }
    instruction = f"Answer from the table alone. With no year given, use {STAGING_YEAR}."
    staging = context | {"systemInstruction": instruction}
    return {
        "name": AGENTS["analytics"].target,
        "displayName": AGENTS["analytics"].title,
        "description": "A scripted agent for health, wealth and population, from 1952 to 2007.",
        "dataAnalyticsAgent": {"publishedContext": context, "stagingContext": staging},
    }


def read_bigquery(path: list[str]) -> JsonObject:
    """Answer a GET of a dataset's tables, of one table, or of a job."""
    match path:
        case ["projects", "demo", "jobs", job]:
            # The figure is scripted: it is the least that BigQuery bills for a query.
            cached = job.startswith(CACHED_JOB)
            query = {"totalBytesBilled": "0" if cached else str(10 << 20), "cacheHit": cached}
            return {"status": {"state": "DONE"}, "statistics": {"query": query}}
        case ["projects", "demo", "datasets", "world", "tables"]:
            return {"tables": [{"tableReference": _REFERENCE}]}
        case ["projects", "demo", "datasets", "world", "tables", "gapminder"]:
            about = "Gapminder's figures for each country and year."
            return {"tableReference": _REFERENCE, "description": about, "schema": SCHEMA}
    raise RefusalError("The demo has only the table demo.world.gapminder.", "NOT_FOUND")
