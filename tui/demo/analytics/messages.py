"""The system messages of an answer, in the order that the service sends them."""

from typing import TypeAlias
from uuid import uuid4

from models.values import JsonObject
from tui.demo.analytics.database import COLUMNS, QueryRows, distinct
from tui.demo.wording import byte_span

Answer: TypeAlias = list[JsonObject]

TABLE = {
    "bigqueryTableReference": {"projectId": "demo", "datasetId": "world", "tableId": "gapminder"}
}
CACHED_JOB = "cached"  # begins the job id of a prepared query, which plays a cache hit
_VEGA_LITE = "https://vega.github.io/schema/vega-lite/v4.17.0.json"


def thought(title: str, body: str) -> JsonObject:
    return {"text": {"parts": [title, body], "textType": "THOUGHT"}}


def say(text: str) -> JsonObject:
    return {"text": {"parts": [text], "textType": "FINAL_RESPONSE"}}


def cite(text: str, claims: dict[str, JsonObject]) -> JsonObject:
    """Return a reply with citations. `claims` gives the source of each cited stretch."""
    anchors = []
    for claim, source in claims.items():
        start, end = byte_span(text, claim)
        span = {"startOffsetBytes": start, "endOffsetBytes": end}
        anchors.append({"textMessageAnchor": span | {"sourceIds": [source["id"]]}})
    return say(text) | {"citation": {"sources": list(claims.values()), "anchors": anchors}}


def follow_ups(*questions: str) -> JsonObject:
    return {"text": {"parts": list(questions), "textType": "FOLLOWUP_QUESTIONS"}}


def thinking(plan: str, result: QueryRows) -> Answer:
    return [thought("Planning", plan), thought("Running a query", f"Executing: {result.sql}")]


def query(name: str, result: QueryRows, matched: JsonObject | None = None) -> Answer:
    """Return the messages of a query, its SQL, its job and, last, its result."""
    job_id = f"{CACHED_JOB if matched else 'sqlite'}_{uuid4().hex[:8]}"
    job = {"projectId": "demo", "jobId": job_id, "location": "US"}
    fields = [
        {"name": column, "type": _type(column, result), "mode": "NULLABLE"}
        for column in result.columns
    ]
    rows = {"data": result.rows} if result.rows else {}
    return [
        {"data": {"query": {"datasources": [TABLE]}}},
        {"data": {"matchedQuery": matched} if matched else {"generatedSql": result.sql}},
        {"data": {"bigQueryJob": job}},
        {"data": {"result": {"name": name, "schema": {"fields": fields}, **rows}}},
    ]


def charted(
    name: str, result: QueryRows, spec: JsonObject, matched: JsonObject | None = None
) -> Answer:
    """Return a query and its chart. As in the service, the query is repeated between them."""
    steps = query(name, result, matched)
    return [
        *steps,
        *steps[:-1],
        {"chart": {"query": {"dataResultName": name}}},
        {"chart": {"result": {"vegaConfig": vega_lite(spec, result.rows)}}},
    ]


def vega_lite(spec: JsonObject, rows: list[JsonObject]) -> JsonObject:
    return {"$schema": _VEGA_LITE, "width": 560, "height": 300, **spec, "data": {"values": rows}}


def channel(field: str, kind: str, title: str | None, **options: object) -> JsonObject:
    return {"field": field, "type": kind, "title": title, **options}


def no_such_year(year: int, name: str, result: QueryRows) -> Answer:
    years = distinct("year")
    return [
        *thinking(f"Look for rows from {year}.", result),
        say(f"There are no rows for {year}. {coverage()}"),
        *query(name, result),
        follow_ups(f"What about {min(years, key=lambda known: abs(int(known) - year))}?"),
    ]


def coverage() -> str:
    first, *_, last = distinct("year")
    return f"The data covers every fifth year from {first} to {last}."


def _type(column: str, result: QueryRows) -> str:
    if column in COLUMNS:
        return COLUMNS[column][0]
    return "INTEGER" if all(isinstance(row[column], int) for row in result.rows) else "FLOAT"
