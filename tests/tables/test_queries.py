"""The list of every query that ran, and what it cost."""

from tests.support.screen import open_screen
from tests.support.server import Response
from tests.support.waiting import until
from tests.tables.making import table
from tests.tables.wire import after_turn, copied, data, result
from tui.core.sources import read_source


def step(sql):
    parts = ["Running a query", f"Executing: {sql}"]
    return {"systemMessage": {"text": {"parts": parts, "textType": "THOUGHT"}}}


def job(name):
    return data(bigQueryJob={"projectId": "shop", "jobId": name, "location": "EU"})


def billed(count, cache_hit=False):
    return Response({"statistics": {"query": {"totalBytesBilled": count, "cacheHit": cache_hit}}})


ROWS = table("n", [1])
MATCHED = {
    "exampleQuery": {"sqlQuery": "SELECT @n"},
    "queryParameterValues": [{"name": "n", "value": "3"}],
}
TURN = [
    *map(step, ["SELECT 'trial'", "SELECT\n  2;", "SELECT 3"]),
    *(data(generatedSql="SELECT 2"), job("paid"), result(ROWS, "two")),
    *(data(query={}, matchedQuery=MATCHED), job("cached"), result(ROWS, "three")),
    *(data(generatedSql="SELECT 2"), job("paid")),  # as it comes again before a chart
]


def lookups(server):
    return [request for request in server.requests if "/jobs/" in request.path]


async def test_every_query_is_listed_with_its_cost_and_a_replay_looks_nothing_up(server, tmp_path):
    server.routes = {"/jobs/paid": billed("31457280"), "/jobs/cached": billed("0", True)}
    recording = tmp_path / "session.jsonl"
    async with after_turn(server, TURN) as screen:
        server.reply([data(generatedSql="SELECT 4"), job("denied"), result(ROWS, "four")])
        await screen.say("second question")
        await screen.settled(2)
        assert not lookups(server)
        await screen.say("/queries")
        await screen.sees("4 queries · at least 30.00 MiB billed · 1 cache hit · 2 of unknown cost")
        await screen.sees("1. four, 1 row · cost not read")
        await screen.sees("A job could not be read. The service denied")
        await screen.press("left_square_bracket")
        await screen.sees("1. Only in the steps")
        assert "2. two, 1 row · 30.00 MiB billed" in screen.text
        assert "3. three, 1 row · 0 bytes billed · cache hit" in screen.text
        assert (await copied(screen, "c")).startswith("SELECT 'trial'\n\nSELECT 2")
        await screen.press("escape")
        await screen.say("/export recording")
        await screen.sees("Save it as")
        await screen.say(str(recording))
        await until(recording.exists)
    assert "/bigquery/v2/projects/shop/jobs/paid?location=EU" in [r.path for r in lookups(server)]

    def replay(opener):
        return opener.play(read_source(str(recording), opener.workspace), instant=True)

    async with open_screen(opener=replay) as screen:
        screen.app.main.run_command("queries", "1")  # as the palette does, since nothing is typed
        await screen.sees("A replay looks nothing up")
        assert "30.00 MiB billed" in screen.text
    assert len(lookups(server)) == 3


async def test_the_demo_serves_its_jobs():
    async with open_screen("demo:analytics", no_save=True) as screen:
        await screen.say("Which countries have the most people?")
        await screen.settled(1)
        await screen.say("/queries")
        await screen.sees("Session: 1 query · 10.00 MiB billed")
