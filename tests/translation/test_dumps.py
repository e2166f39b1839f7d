"""Dumps made by Google's own library read the same as the wire."""

import json

import pytest
from google.cloud import ces_v1, geminidataanalytics_v1beta
from msgspec import to_builtins

from tests.support.frames import calls, result, said, sql
from tests.support.server import APP
from tui.services.saved import log_from_saved
from tui.services.translate import translator

OWN_KEYS = {"order_id": "7", "tool_calls": "order_id", "empty_one": ""}
TABLE = {"projectId": "p", "datasetId": "d", "tableId": "t"}
SOURCE = {"bigqueryTableReference": TABLE, "schema": {"fields": [{"name": "a", "type": "DATE"}]}}
MESSAGES = [
    {"userMessage": {"text": "Stock?"}, "timestamp": "2026-01-02T03:04:05Z"},
    said("Looking", "at it", kind="THOUGHT"),
    {"systemMessage": {"schema": {"result": {"datasources": [SOURCE]}}}},
    sql("SELECT 1", groupId=1),
    {"systemMessage": {"data": {"bigQueryJob": {"projectId": "p", "jobId": "j"}}}},
    result("stock", [OWN_KEYS], order_id="INTEGER", tool_calls="STRING", empty_one="STRING"),
    {"systemMessage": {"chart": {"result": {"vegaConfig": OWN_KEYS}}}},
    said("Four are left."),
]
CHUNKS = [
    {"agentTransfer": {"targetAgent": f"{APP}/agents/a", "displayName": "Returns"}},
    {"toolCall": {"id": "s", "displayName": "find", "args": OWN_KEYS}},
    {"updatedVariables": OWN_KEYS},
]
TRACE = {
    "messages": [{"role": "user", "chunks": [{"text": "Hi"}]}, {"role": "a", "chunks": CHUNKS}],
    "rootSpan": {"name": "root", "childSpans": [{"childSpans": [{"attributes": OWN_KEYS}]}]},
}
RESPONSE = {"outputs": [{"text": "Hello."}, {"payload": OWN_KEYS}, calls("stock")]}
RESPONSE["outputs"][-1]["diagnosticInfo"] = TRACE
SOUND = {"audioEncoding": "MULAW", "sampleRateHertz": 8000}
REQUEST = {"config": {"outputAudioConfig": SOUND}, "inputs": [{"variables": OWN_KEYS}]}
CASES = [
    (geminidataanalytics_v1beta.Message, MESSAGES),
    (geminidataanalytics_v1beta.ListMessagesResponse, [{"messages": [{"message": said("A")}]}]),
    (ces_v1.RunSessionResponse, [RESPONSE]),
    (ces_v1.RunSessionRequest, [REQUEST]),
    (ces_v1.Conversation, [{"turns": [TRACE]}]),
    (ces_v1.BidiSessionServerMessage, [{"sessionOutput": {"text": "A", "turnCompleted": True}}]),
]


def events(values):
    translate = translator()
    found = [event for record in log_from_saved(values) for event in translate(record)]
    return [(type(event), to_builtins(event)) for event in found]


@pytest.mark.parametrize(("kind", "wire"), CASES)
def test_to_dict_reads_like_the_wire(kind, wire):
    dump = [kind.to_dict(kind.from_json(json.dumps(message))) for message in wire]
    assert dump != wire
    assert events(dump) == events(wire)


@pytest.mark.parametrize(
    ("dump", "wire"),
    [
        ({"systemMessage": {"kind": "text", **said("A")["systemMessage"]}}, said("A")),
        ({"systemMessage": {"data": {"kind": "generatedSql", "generatedSql": "S"}}}, sql("S")),
        ({"outputs": [{"outputType": "text", "text": "text"}]}, {"outputs": [{"text": "text"}]}),
    ],
)
def test_the_consoles_dump_reads_like_the_wire(dump, wire):
    assert events([{"data": dump}]) == events([wire])


def test_an_unknown_field_is_kept():
    (_, frame, _) = log_from_saved([{"system_message": {"new_kind": {"a_b": 1}}}])
    assert frame.data == {"systemMessage": {"new_kind": {"a_b": 1}}}
