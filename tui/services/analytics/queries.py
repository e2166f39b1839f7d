"""Ties each result of a turn to its question, its query and its job."""

from collections.abc import Iterator
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from models import events as ev
from models.values import to_json
from models.wire import analytics as wire
from models.wire.datasources import Datasource
from tui.services.analytics.results import result_table

LOOKER_ROW_CAP = 5_000
DATABASE_ROW_CAP = 1_000
UNFINISHED = "The agent began another query, and no result arrived for it."

_CONSOLE = "https://console.cloud.google.com/bigquery"


class _Retrieval(Struct):
    """The question, query and job of a result that has not arrived yet."""

    question: str = ""
    code: ev.Code | None = None
    job_url: str = ""
    row_caps: tuple[int, ...] = (LOOKER_ROW_CAP, DATABASE_ROW_CAP)  # until the source is known
    repeats: bool = False  # its query has been shown in this turn
    withheld: list[ev.Event] = []


class Queries:
    """Translates the data messages of one turn.

    Before a chart, the service sends a query and its job again with no result. So a repeated
    query is withheld, and is shown only if a result follows it.
    """

    def __init__(self, question: str) -> None:
        self._question = question
        self._current = _Retrieval()
        self._named: dict[str, _Retrieval] = {}
        self._shown: set[ev.Event] = set()
        self._has_result = False
        self._is_only_announced = False  # the latest query has had no code, result or error

    def drop_repeated(self) -> None:
        """Forget a query that was only sent again for a chart."""
        self._current, self._is_only_announced = _Retrieval(), False

    def note_error(self) -> None:
        self._is_only_announced = False

    def finish(self) -> list[ev.Event]:
        """Report a last query that came to nothing, so no earlier result stands in for it."""
        is_unfinished = self._is_only_announced and self._has_result
        self._is_only_announced = False
        return [ev.Notice(UNFINISHED, True, "unfinished query")] if is_unfinished else []

    def read(self, data: wire.DataMessage) -> Iterator[ev.Event]:
        if data.query:
            yield from self._begin(data.query)
        if data.generated_sql:
            yield from self._query(ev.Code("SQL", data.generated_sql, "sql"))
        if matched := data.matched_query:
            example = matched.example_query or wire.ExampleQuery()
            values = matched.query_parameter_values
            yield from self._query(example_code("Matched query", example, values))
        if data.generated_looker_query:
            yield from self._looker_query(data.generated_looker_query)
        if data.big_query_job:
            yield from self._job(data.big_query_job)
        if data.result:
            yield from self._result(data.result)

    def _begin(self, query: wire.DataQuery) -> Iterator[ev.Event]:
        self._current = self._named[query.name] = _Retrieval(query.question)
        self._is_only_announced = True
        if query.datasources:
            self._current.row_caps = tuple(filter(None, map(_row_cap, query.datasources)))
        subject = ", ".join(filter(None, (source.name for source in query.datasources)))
        step = ev.Thought(f"Querying {subject or query.name or 'the data'}", query.question)
        if step not in self._shown:
            self._shown.add(step)
            yield step
        if query.looker:
            yield from self._looker_query(query.looker)

    def _looker_query(self, query: wire.LookerQuery) -> Iterator[ev.Event]:
        self._current.row_caps = (LOOKER_ROW_CAP,)
        return self._query(ev.Code("Looker query", to_json(query.as_given(), indent=2), "json"))

    def _query(self, code: ev.Code) -> Iterator[ev.Event]:
        current, code = self._current, replace(code, is_query=True)
        self._is_only_announced = False
        if code != current.code:
            current.code, current.job_url, current.withheld = code, "", []
            current.repeats = code in self._shown
            self._shown.add(code)
            yield from self._unless_repeated(code)

    def _job(self, job: wire.BigQueryJob) -> Iterator[ev.Event]:
        self._current.job_url, self._current.row_caps = _console_url(job), ()
        label = f"BigQuery job {job.job_id}" if job.job_id else "BigQuery job"
        url = self._current.job_url
        name = ev.JobName(job.project_id, job.location, job.job_id) if url else None
        return self._unless_repeated(ev.Job(ev.Link(label, url), name))

    def _unless_repeated(self, event: ev.Event) -> Iterator[ev.Event]:
        if self._current.repeats:
            self._current.withheld.append(event)
        else:
            yield event

    def _result(self, result: wire.DataResult) -> Iterator[ev.Event]:
        table = result_table(result)
        self._has_result, self._is_only_announced = self._has_result or not table.aside, False
        named = self._named.pop(result.name, None) if result.name else None
        retrieval = named or (_Retrieval() if table.aside else self._current)
        if retrieval is self._current:
            self._current = _Retrieval()
        yield from retrieval.withheld
        code = retrieval.code
        yield ev.Result(
            replace(
                table,
                question=retrieval.question or self._question,
                query=code.text if code else "",
                query_language=code.language if code else "",
                job_url=retrieval.job_url,
                capped=table.capped or len(table.rows) in retrieval.row_caps,
            )
        )


def example_code(
    title: str, example: wire.ExampleQuery, values: list[wire.QueryParameterValue]
) -> ev.Code:
    """Return a prepared query, with its parameters as comments above it."""
    given = {item.name: f" = {to_json(item.value)}" for item in values}
    described = {
        item.name: " ".join(f"{item.data_type} {item.description}".split())
        for item in example.parameters
    }
    comments = [
        f"-- @{' '.join(name.split())}{given.get(name, '')}  {described.get(name, '')}".rstrip()
        for name in described | given
    ]
    if question := example.natural_language_question:
        title = f"{title}: {question}"
    return ev.Code(title, "\n".join([*comments, example.sql_query]), "sql")


def _row_cap(source: Datasource) -> int | None:
    if source.looker_explore_reference:
        return LOOKER_ROW_CAP
    return DATABASE_ROW_CAP if source.database else None


def _console_url(job: wire.BigQueryJob) -> str:
    if not (job.project_id and job.job_id):
        return ""
    project, location, job_id = (
        quote(part, safe="", errors="replace")
        for part in (job.project_id, job.location, job.job_id)
    )
    reference = ":".join(filter(None, ("bq", location, job_id)))
    return f"{_CONSOLE}?project={project}&j={reference}&page=queryresults"
