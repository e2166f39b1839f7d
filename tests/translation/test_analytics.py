import pytest

from models import events as ev
from models.inputs import Say
from models.tables import Column
from tests.translation.reading import Reader, kinds, only

BIGQUERY = {"bigqueryTableReference": {"projectId": "p", "datasetId": "d", "tableId": "t"}}
JOB = {"data": {"bigQueryJob": {"projectId": "a.com:p", "jobId": "j&1", "location": "EU"}}}
RETRIEVAL = [
    {"data": {"query": {"datasources": [BIGQUERY]}}},
    {"data": {"generatedSql": "SELECT 1"}},
    JOB,
]


def text(kind, *parts):
    return {"text": {"parts": list(parts), "textType": kind}}


def result(rows, *names, name="r", **more):
    schema = {"fields": [{"name": field} for field in names]}
    return {"data": {"result": {"name": name, "schema": schema, "data": rows, **more}}}


def tables(events):
    return [event.table for event in only(ev.Result, events)]


def step(**event):
    return {"analysis": {"progressEvent": event}}


@pytest.fixture
def reader():
    reader = Reader("analytics")
    assert reader.record("sent", {"userMessage": {"text": "Why?"}}) == [ev.Sent((Say("Why?"),))]
    return reader


def test_text_types_by_name_or_number(reader):
    assert reader.system(
        text("THOUGHT", "Title", "Body"),
        text(3, "long " * 30),
        {"text": {"parts": ["One"]}},
        text(4, "Next?"),
        text("SONNET", "Two"),
    ) == [
        ev.Thought("Title", "Body"),
        ev.Thought("Thinking", "long " * 30),
        ev.Text("One"),
        ev.Choices((ev.Choice("Next?", "Next?"),)),
        ev.Text("Two"),
        ev.Payload("Unknown output", {"textType": "SONNET"}),
    ]


def test_anchors_count_bytes_across_parts(reader):
    term = {"id": "g", "glossaryTerm": {"displayName": "Café", "description": "A shop"}}
    anchor = {"partIndex": 1, "endOffsetBytes": 5, "sourceIds": ["g", "lost"]}
    citation = {"sources": [term], "anchors": [{"textMessageAnchor": anchor}]}
    answer, cited = reader.system(text(1, "日本", "café au lait") | {"citation": citation})
    assert cited.sources == (ev.CitedSource("Café", excerpt="A shop"),)
    assert answer.text.encode()[: cited.anchors[0].end].decode() == "日本\n\ncafé"


def test_a_result_is_tied_to_its_question_query_and_job(reader):
    rows = [{"b": 1, "a": 2}, {"a": 3, "c": None}]
    first, second = tables(reader.system(*RETRIEVAL, result(rows, "a", "b"), result([])))
    assert first.rows is rows
    assert first.columns == (Column("a"), Column("b"), Column("c"))
    assert (first.question, first.query, first.query_language) == ("Why?", "SELECT 1", "sql")
    assert first.job_url.endswith("?project=a.com%3Ap&j=bq:EU:j%261&page=queryresults")
    assert (second.query, second.job_url) == ("", "")


def test_results_find_the_queries_that_name_them(reader):
    for name in "xy":
        reader.system({"data": {"query": {"name": name, "question": f"{name}?"}}})
        reader.system({"data": {"generatedSql": f"SELECT {name}"}})
    found = tables(reader.system(result([], name="x"), result([], name="y")))
    assert [(t.question, t.query) for t in found] == [("x?", "SELECT x"), ("y?", "SELECT y")]


def test_the_copy_before_a_chart_is_not_shown_but_a_second_run_is(reader):
    reader.system(*RETRIEVAL, result([]))
    assert reader.system(*RETRIEVAL) == []
    drawn = {"chart": {"result": {"vegaConfig": {"mark": "bar"}, "image": {}}}}
    events = reader.system({"chart": {"query": {"dataResultName": "r"}}}, drawn)
    assert events == [ev.Thought("Charting r"), ev.Chart({"mark": "bar"}, "r")]
    assert kinds(reader.system(*RETRIEVAL, result([]))) == ["Code", "Job", "Result"]


def test_a_matched_query_shows_its_question_and_parameters(reader):
    example = {"naturalLanguageQuestion": "Who?", "sqlQuery": "SELECT @y"}
    example["parameters"] = [{"name": "y", "dataType": "INT64", "description": "The\nyear"}]
    matched = {"exampleQuery": example, "queryParameterValues": [{"name": "y", "value": "1\n2"}]}
    assert reader.system({"data": {"matchedQuery": matched}}) == [
        ev.Code("Matched query: Who?", '-- @y = "1\\n2"  INT64 The year\nSELECT @y', "sql", True)
    ]


def test_sample_values_stand_aside_and_leave_the_query_to_its_result(reader):
    query = {"data": {"query": {"looker": {"model": "shop"}}}}
    sample, answer = tables(reader.system(query, result([], name="a_sample_values"), result([])))
    assert (sample.aside, sample.query) == ("samples", "")
    assert (answer.aside, answer.query) == ("", '{\n  "model": "shop"\n}')


@pytest.mark.parametrize("row", [{"o.sum": 1}, {"o\\.sum": 1}, {"o": {"sum": 1}}])
def test_dotted_names(reader, row):
    (table,) = tables(reader.system(result([row], "o.sum", formattedData=[row])))
    assert table.columns == (Column("o.sum"),)
    assert table.rows == table.formatted == [{"o.sum": 1}]


@pytest.mark.parametrize(
    ("source", "count", "width", "capped"),
    [
        ({"lookerExploreReference": {}}, 5000, 1, True),
        ({"lookerExploreReference": {}}, 1000, 1, False),
        ({"spannerReference": {}}, 1000, 1, True),
        (BIGQUERY, 5000, 1, False),
        (BIGQUERY, 2970, 1000, True),
        (BIGQUERY, 2000, 1000, False),
    ],
)
def test_caps(reader, source, count, width, capped):
    query = {"data": {"query": {"datasources": [source]}}}
    (table,) = tables(reader.system(query, result([{"a": "x" * width}] * count, "a")))
    assert table.capped is capped


def test_a_schema_is_a_table_that_stands_aside(reader):
    fields = [{"name": "a", "type": "RECORD", "subfields": [{"name": "b", "description": "B"}]}]
    source = BIGQUERY | {"schema": {"fields": fields}}
    (table,) = tables(reader.system({"schema": {"result": {"datasources": [source]}}}))
    assert (table.name, table.aside) == ("Schema of d.t", "schema")
    assert table.rows == [{"name": "a", "type": "RECORD"}, {"name": "a.b", "description": "B"}]


def test_an_analysis(reader):
    events = reader.system(
        {"analysis": {"query": {"question": "Trend?", "dataResultNames": ["sales"]}}},
        step(plannerReasoning="Fit"),
        step(coderInstruction="Slope"),
        step(code="print(1)"),
        step(executionOutput="1"),
        step(executionError="Oops"),
        step(resultNaturalLanguage="Up"),
        step(resultReferenceData="sales"),
        step(resultCsvData='\ufeffa,a,\r\n\r\n1,"x\ny",3,4\r\n5'),
        step(resultVegaChartJson='{"mark": "bar"}'),
        step(resultVegaChartJson="{"),
    )
    expected = "Thought Thought Thought Code Code Notice Text Notice Result Chart Payload"
    assert " ".join(kinds(events)) == expected
    (table,) = tables(events)
    assert table.rows == [{"a": "1", "a (2)": "x\ny", "column 3": "3", "column 4": "4"}, {"a": "5"}]
    assert (table.question, events[-2].result_name) == ("Trend?", "sales")


def test_the_rarer_kinds(reader):
    question = {"question": "Which?", "options": ["A"], "selectionMode": 2}
    assert reader.system(
        {"error": {"text": "Retrying"}, "groupId": 0},
        {"exampleQueries": {"exampleQueries": [{"sqlQuery": "SELECT 2"}]}},
        {"clarification": {"questions": [question]}},
        {"chart": {"result": {"image": {"mimeType": "image/svg+xml", "data": "YQ=="}}}},
        {"data": {"graph": 1}},
        result([1]),
    ) == [
        ev.Notice("Retrying", warning=True, failed_step="other", group=0),
        ev.Code("Example query", "SELECT 2", "sql"),
        ev.Text("Which? (You can name several.)"),
        ev.Choices((ev.Choice("A", "A"),)),
        ev.Picture(b"a", "image/svg+xml", "Chart"),
        ev.Payload("Unknown output", {"systemMessage": {"data": {"graph": 1}}}),
        ev.Payload("Malformed output", {"systemMessage": result([1])}),
    ]


def test_a_timestamped_message_is_a_step_of_the_trace(reader):
    events = reader.receive({"timestamp": "1970-01-01T00:01:00.5Z", "systemMessage": JOB})
    assert events[-1] == ev.Traced(ev.Span("BigQuery job", 60.5))
