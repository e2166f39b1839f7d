import base64
import json
import time
import tomllib

import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st
from msgspec import to_builtins

from models.records import Record, Start
from tests.scenarios.replies import calls, responses, says
from tests.support.command import run
from tests.support.server import APP
from tests.transport.frames import error, output
from tui.checks.scenario import prepared_lines
from tui.checks.scenario.shape import Data
from tui.checks.scenario.writing import data_item
from tui.demo.agents import AGENTS
from tui.storage.recording import to_recording


@pytest.fixture
def export_log(cli, folder):
    def export(*records):
        start = ("start", to_builtins(Start("ces", APP)))
        log = [Record(time.time(), *record) for record in (start, *records)]
        (folder / "r.jsonl").write_bytes(to_recording("Recorded", log))
        return cli("export", "r.jsonl", "--format", "scenario")

    return export


def turn(*inputs, reply="Received."):
    return ("sent", {"inputs": list(inputs)}), ("received", says(reply)[0]), ("done",)


@pytest.mark.parametrize(("demo", "other"), [("support", "analytics"), ("analytics", "support")])
def test_a_demos_scenario_passes_against_it_and_no_other(cli, folder, demo, other):
    lines = AGENTS[demo].lines
    answer = 'lookup_order={"status": "shipped"}'
    assert cli("ask", f"demo:{demo}", *lines, "--answer", answer, "--format=jsonl").exit_code == 0
    cli("export", "last", "--format", "scenario", "-o", "tour.toml")
    assert prepared_lines(folder / "tour.toml") == list(lines)
    passed = run("check", f"demo:{demo}", "tour.toml")
    assert (passed.returncode, passed.stdout.splitlines()[-1]) == (0, "1 passed")
    assert cli("check", f"demo:{other}", "tour.toml").exit_code == 1


@pytest.mark.parametrize(
    ("call", "reply", "code"),
    [
        (calls({"id": "7", "why": "asked about it just now"}), "It has **Shipped**, good news!", 0),
        (calls({"id": "7"}), "Your order has been cancelled.", 1),
        (calls({"id": "8"}), "Your order has shipped.", 1),
        (calls({"id": "7"}, tool="refund"), "Your order has shipped.", 1),
    ],
)
def test_rewording_passes_and_other_behaviour_fails(record, check, server, call, reply, code):
    server.reply(calls({"id": "7", "why": "the customer wants to know"}))
    server.reply(says("Your order has shipped."))
    scenario = record("Where is my order?", "--answer", 'lookup={"status": "shipped"}')
    server.reply(call)
    server.reply(says(reply))
    assert check(scenario).exit_code == code


@pytest.mark.parametrize(
    ("first", "reworded", "changed"),
    [
        (
            "Returns are free for 30 days.",
            "You have 30 days, free.",
            "Returns are free for 14 days.",
        ),
        ("Welcome to the garden shop.", "Our shop is glad to help.", "Sorry, something broke."),
        ("返品は無料で承ります。", "無料で返品できますよ。", "申し訳ございません。"),
        ("OK", "ok!", "No"),
        ("That isn't allowed.", "Not allowed.", "Isn't that fine?"),
    ],
)
def test_a_turn_of_words_alone(record, check, server, first, reworded, changed):
    for text in (first, reworded, changed):
        server.reply(says(text))
    scenario = record("Hi")
    assert [check(scenario).exit_code, check(scenario).exit_code] == [0, 1]


@pytest.mark.parametrize(
    "answer",
    [
        {"id": 2**70 + 1, "none": None, "list": [1.0, None], "quote": "''' \"\x1b\ud800"},
        {"long": ["it's '''" * 5] * 5, "a.b": {"": -0.1}, "day": "2027-01-02"},
        {"error": "Not found"},
        {"error": {"code": 5, "details": None}},
        {"output": None},
        {},
    ],
)
def test_answers_go_again_exactly(record, check, server, answer):
    for reply in [calls({}), says("Thanks.")] * 2:
        server.reply(reply)
    assert check(record("Hi", "--answer", f"lookup={json.dumps(answer)}")).exit_code == 0
    assert json.dumps(responses(server.turns[3])) == json.dumps([answer])


def test_calls_to_one_tool_keep_their_own_answers(export_log, check, server):
    asked = calls({"n": 1}, {"n": 2})[0]
    given = [{"id": f"c{n}", "tool": f"{APP}/tools/lookup", "response": {"is": n}} for n in (0, 1)]
    first = ("sent", {"inputs": [{"text": "Hi"}]}), ("received", asked), ("done",)
    scenario = export_log(*first, *turn({"toolResponses": {"toolResponses": given}})).stdout
    server.reply(calls({"n": 2}, {"n": 1}))
    server.reply(says("Received."))
    assert check(scenario).exit_code == 0
    assert responses(server.turns[1]) == [{"is": 1}, {"is": 0}]


def test_a_call_that_was_left_unanswered_is_expected_so(record, check, server):
    for reply in (calls({"n": 1}), calls({"n": 1}), says("No need.")):
        server.reply(reply)
    scenario = record("Hi")
    assert [check(scenario).exit_code, check(scenario).exit_code] == [0, 1]


def test_every_kind_of_input_goes_again(export_log, check, server):
    picture = {"image": {"mimeType": "image/png", "data": base64.b64encode(b"\x89PNG").decode()}}
    turns = [
        [{"variables": {"vip": True, "seen": None}}, {"event": {"event": "welcome"}}],
        [{"dtmf": "12#"}],
        [picture, {"text": 'Two\nlines, "quoted" \\ \x7f'}],
    ]
    scenario = export_log(*(record for inputs in turns for record in turn(*inputs))).stdout
    for _ in turns:
        server.reply(says("Received."))
    assert check(scenario).exit_code == 0
    assert [request.json["inputs"] for request in server.turns] == turns


def test_a_large_attachment_has_to_be_put_beside_the_scenario(export_log, check, server, folder):
    data = bytes(600_000)
    blob = {"blob": {"mimeType": "application/pdf", "data": base64.b64encode(data).decode()}}
    scenario = export_log(*turn(blob)).stdout
    assert "600,000 bytes" in scenario
    refused = check(scenario)
    assert (refused.exit_code, "attachment-1.pdf" in refused.stderr) == (2, True)
    (folder / "attachment-1.pdf").write_bytes(data)
    server.reply(says("Received."))
    assert check(scenario).exit_code == 0
    assert server.turns[0].json["inputs"] == [blob]


def test_speech_becomes_its_words_and_unfinished_turns_are_left_out(export_log):
    stopped = ("sent", {"inputs": [{"text": "Never mind"}]}), ("stop",)
    heard = ("received", {"recognitionResult": {"transcript": "opening hours"}})
    answered = ("received", {"sessionOutput": {"text": "Nine.", "turnCompleted": True}})
    scenario = export_log(*stopped, heard, answered).stdout
    assert [each["say"] for each in tomllib.loads(scenario)["turn"]] == ["opening hours"]
    assert "Turn 1 of the session did not finish" in scenario


def test_a_session_with_nothing_to_run_is_refused(cli, server, export_log):
    server.reply(error(500, "Broken"), status=500)
    cli("ask", APP, "Hi", "--endpoint", server.url)
    failed = cli("export", "last", "--format", "scenario")
    for refused in (failed, export_log(("received", output(text="Unasked")))):
        assert (refused.exit_code, refused.stdout) == (2, "")
        assert "no finished turn" in refused.stderr


_TEXT = st.text(st.characters() | st.sampled_from("'\"\\\n\x7f\ud800"))
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e300, 1e300) | _TEXT,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(_TEXT, inner, max_size=4),
)


@given(st.dictionaries(_TEXT, _JSON, max_size=3))
def test_any_object_survives_the_file(value):
    written = tomlkit.dumps({"result": data_item(value)}).encode().decode()
    assert json.dumps(Data(tomllib.loads(written)["result"]).value) == json.dumps(value)
