import subprocess
import sys

import pytest
from hypothesis import given
from msgspec import to_builtins

from models import events as ev
from models.errors import Failure
from models.records import Record
from models.wire import analytics, ces
from models.wire.base import json_name
from tests.translation.reading import Reader, conversation_of, json_with, kinds
from tui.services.translate import translator


def keys_of(*models):
    return sorted({json_name(name) for model in models for name in model.model_fields})


def test_local_records():
    reader, failure = Reader("ces"), Failure("cut", "It stopped.")
    assert reader.record("done") == [ev.Completed()]
    assert reader.record("failure", to_builtins(failure)) == [ev.Failed(failure)]
    assert reader.record("stop") == [ev.Stopped()]
    assert reader.record("cut", 2) == [ev.PlaybackCut(2.0)]
    assert reader.record("note", "Call ended.") == [ev.Notice("Call ended.")]


@pytest.mark.parametrize("kind", ["start", "sent", "received", "failure", "cut", "note", "new"])
def test_a_damaged_record_is_shown_as_json(kind):
    assert Reader("ces").record(kind, [1]) == [ev.Payload("Malformed output", [1])]


def test_a_frame_before_any_start_is_shown_as_json():
    assert kinds(translator()(Record(0, "received", {"outputs": []}))) == ["Payload"]


@pytest.mark.parametrize("service", ["ces", "analytics"])
def test_an_error_element_is_left_to_the_failure_record(service):
    assert Reader(service).receive({"error": {"code": 500}}) == []


@given(json_with(keys_of(ces.SessionOutput, ces.ToolCalls, ces.DiagnosticInfo, ces.Message)))
def test_no_output_costs_its_neighbours(output):
    reader = Reader("ces")
    events = reader.outputs({"text": "before"}, output, {"text": "after"})
    assert events[0] == ev.Text("before", True)
    assert ev.Text("after", True) in events
    conversation_of(reader.log)


@given(json_with(keys_of(analytics.SystemMessage, analytics.DataMessage, analytics.DataResult)))
def test_no_message_costs_the_turn(message):
    reader = Reader("analytics")
    reader.system(message, {"text": {"parts": ["after"]}})
    assert conversation_of(reader.log).turn.entries[-1].text == "after"


def test_a_service_is_loaded_only_by_its_first_frame():
    program = """
import sys
from models.records import Record
from tui.services.translate import translator
translate = translator()
translate(Record(0, "start", {"service": "ces"}))
assert "pydantic" not in sys.modules
assert translate(Record(0, "received", {"outputs": [{"text": "a"}]}))[0].text == "a"
assert "models.wire.analytics" not in sys.modules
assert not sys.modules["models.wire.ces"].SessionOutput.__pydantic_complete__
"""
    subprocess.run([sys.executable, "-P", "-c", program], check=True)
