"""Reads tables, columns and jobs from BigQuery, with the credentials of a data agent's session."""

from urllib.parse import quote, urlencode, urlsplit

from msgspec.structs import replace

from models.errors import CallboardError, ServiceError
from models.events import JobCost, JobName
from models.scalars import finite_number
from models.values import JsonObject
from models.wire.raw import object_at, objects_at, text_at
from tui.config import Profile
from tui.services.transport.client import Client, Request
from tui.services.transport.framing import malformed
from tui.services.transport.roles import BIGQUERY_VIEWER, JOB_VIEWER

MAX_TABLES = 1000


class BigQuery(Client):
    """A client of BigQuery, or of the session's own endpoint if that is not Google's."""

    def __init__(self, session: Client, profile: Profile) -> None:
        if (urlsplit(session.base_url).hostname or "").endswith(".googleapis.com"):
            profile = replace(profile, endpoint="https://bigquery.googleapis.com")
        super().__init__("analytics", "global", profile, session.base_url)
        self.credentials, self.redactor = session.credentials, session.redactor

    def url(self, request: Request) -> str:
        url = f"{self.base_url}/bigquery/v2/{quote(request.path, safe='/:')}"
        return f"{url}?{urlencode(request.query)}" if request.query else url

    async def tables(self, dataset: JsonObject) -> tuple[list[JsonObject], bool]:
        """Return a reference to each of a dataset's first tables, and whether it has more."""
        query: dict[str, str | list[str]] = {"maxResults": str(MAX_TABLES)}
        page = await self.fetch(Request(_tables_path(dataset), BIGQUERY_VIEWER, query=query))
        references = [object_at(table, "tableReference") for table in objects_at(page, "tables")]
        return references, bool(text_at(page, "nextPageToken"))

    async def table(self, reference: JsonObject) -> JsonObject:
        path = f"{_tables_path(reference)}/{_segment(reference, 'tableId')}"
        return await self.fetch(Request(path, BIGQUERY_VIEWER))

    async def job_cost(self, name: JobName) -> JobCost:
        reference = {"projectId": name.project, "jobId": name.id}
        path = f"projects/{_segment(reference, 'projectId')}/jobs/{_segment(reference, 'jobId')}"
        job = await self.fetch(Request(path, JOB_VIEWER, query={"location": name.location}))
        statistics = object_at(object_at(job, "statistics"), "query")
        cache_hit = statistics.get("cacheHit") is True
        billed = finite_number(statistics.get("totalBytesBilled", 0 if cache_hit else None))
        if billed is None or text_at(object_at(job, "status"), "state") not in ("", "DONE"):
            raise CallboardError(f"BigQuery does not say what the job {name.id} was billed.")
        return JobCost(name, int(billed), cache_hit)


def _tables_path(reference: JsonObject) -> str:
    project, dataset = _segment(reference, "projectId"), _segment(reference, "datasetId")
    return f"projects/{project}/datasets/{dataset}/tables"


def _segment(reference: JsonObject, key: str) -> str:
    """Return a name for use in a path. It comes from a server, so `/` and `..` are refused."""
    name = text_at(reference, key)
    if "/" in name or not name.strip("."):
        raise ServiceError(malformed("names no BigQuery table or job"))
    return name
