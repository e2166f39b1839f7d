"""One of each kind of output, and ways to spoil them."""

import base64
import io

from PIL import Image

from tests.support.frames import buttons, calls, result, said, sql
from tests.support.server import APP

BEGAN, ENDED = "2026-01-01T00:00:00Z", "2026-01-01T00:00:01Z"


def picture(size=(2, 2)):
    file = io.BytesIO()
    Image.new("1", size).save(file, "PNG")
    return {"mimeType": "image/png", "data": base64.b64encode(file.getvalue()).decode()}


def system(**fields):
    return {"timestamp": BEGAN, "messageId": "m", "systemMessage": fields}


_TOOL = {"id": "t", "displayName": "find", "tool": f"{APP}/tools/find"}
_CHUNKS = [
    {"toolCall": _TOOL | {"args": {"word": "w"}}},
    {"toolResponse": _TOOL | {"response": {"rows": [{"a": 1, "b": "x"}, {"a": 2, "b": "y"}]}}},
    {"agentTransfer": {"targetAgent": "agent", "displayName": "Returns"}},
    {"updatedVariables": {"tier": "gold"}},
]
_SPAN = {"name": "LLM", "startTime": BEGAN, "endTime": ENDED, "duration": "1s"}
_ATTRIBUTES = {"attributes": {"input token count": 5, "model": "m"}}
_PRODUCT = {
    "title": "Rake",
    "price": {"units": "4", "nanos": 5, "currencyCode": "USD"},
    "uri": "https://example.com/rake",
    "rating": 4,
}
CES = [
    {"text": "Words", "turnIndex": 1},
    {
        "citations": {
            "citedChunks": [{"uri": "https://example.com", "title": "Guide", "text": "Quoted"}],
            "inlineCitations": [{"startIndex": 0, "endIndex": 3, "citedChunkIndices": [0]}],
        }
    },
    {"googleSearchSuggestions": {"webSearchQueries": [{"query": "q", "uri": "https://a.example"}]}},
    {"progress": "Looking"},
    {"audio": "AAAA"},
    {"image": picture() | {"altText": "A dot"}},
    buttons("Yes"),
    {"payload": {"type": "product_detail_carousel", "productDetails": [_PRODUCT]}},
    {"payload": {"richContent": [[{"type": "info", "title": "Hours", "subtitle": "Nine"}]]}},
    {"payload": {"custom": "value"}},
    {
        "diagnosticInfo": {
            "messages": [{"role": "Agent", "eventTime": BEGAN, "chunks": _CHUNKS}],
            "rootSpan": _SPAN | {"childSpans": [_SPAN | _ATTRIBUTES]},
        }
    },
    calls("stock"),
]

_SCHEMA = {"fields": [{"name": "n", "type": "INT64", "description": "A count"}]}
_TABLE = {"projectId": "p", "datasetId": "d", "tableId": "t"}
_CHART = {
    "title": "Sales",
    "mark": "bar",
    "data": {"values": [{"k": "a", "n": 1}]},
    "encoding": {"x": {"field": "k"}, "y": {"field": "n", "type": "quantitative"}},
}
_CITATION = {
    "sources": [{"id": "s", "title": "Glossary", "uri": "https://example.com"}],
    "anchors": [{"textMessageAnchor": {"endOffsetBytes": 3, "sourceIds": ["s"]}}],
}
ANALYTICS = [
    said("Plan", "Count them", kind="THOUGHT"),
    system(
        schema={"result": {"datasources": [{"bigqueryTableReference": _TABLE, "schema": _SCHEMA}]}}
    ),
    system(data={"query": {"question": "How many?", "name": "sales"}}, groupId=1),
    sql("SELECT 1"),
    system(data={"generatedLookerQuery": {"model": "m", "fields": ["f"], "limit": "5"}}),
    system(data={"bigQueryJob": {"projectId": "p", "jobId": "j", "location": "US"}}),
    result(
        "sales",
        [{"k": "a", "n": 1, "x": 1.5, "at": BEGAN}, {"k": "b", "n": 2, "x": 2.5, "at": ENDED}],
        k="STRING",
        n="INT64",
        x="FLOAT64",
        at="TIMESTAMP",
    ),
    system(analysis={"progressEvent": {"code": "print(1)", "executionOutput": "1"}}),
    system(analysis={"progressEvent": {"resultCsvData": "a,b\n1,2"}}),
    system(chart={"result": {"vegaConfig": _CHART}}),
    system(error={"text": "Trying again"}),
    system(exampleQueries={"exampleQueries": [{"naturalLanguageQuestion": "Q", "sqlQuery": "S"}]}),
    system(clarification={"questions": [{"question": "Which?", "options": ["This"]}]}),
    said("Words", citation=_CITATION),
    said("And next year?", kind="FOLLOWUP_QUESTIONS"),
]


def with_each_part(value, odd):
    """Copies of the value, each with one of its parts replaced."""
    if isinstance(value, dict):
        for key, child in value.items():
            yield from (value | {key: new} for new in (odd, *with_each_part(child, odd)))
    elif isinstance(value, list) and value:
        yield from ([new, *value[1:]] for new in (odd, *with_each_part(value[0], odd)))


def nested(levels):
    value = "core"
    for level in range(levels):
        value = [value] if level % 2 else {"in": value}
    return value
