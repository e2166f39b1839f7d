"""Expectations in prose, before a local command and before a stand-in for Gemini."""

import json
import sys

import pytest

from tests.scenarios.replies import traced
from tests.support.server import Response, Server
from tests.transport.frames import error

CASE = '[[turn]]\nsay = "Open on Sunday?"\nexpect.meaning = "It says that the shop is closed."\n'
FIELDS = {
    "question": "Open on Sunday?",
    "expectation": "It says that the shop is closed.",
    "reply": "Sorry, no.",
}


def graded(score, reason="Because."):
    parts = [
        {"text": "Hm", "thought": True},
        {"text": json.dumps({"reason": reason, "score": score})},
    ]
    return Response({"candidates": [{"finishReason": "STOP", "content": {"parts": parts}}]})


@pytest.fixture
def gemini(home):
    with Server() as running:
        settings = f'[judge]\nlocation = "eu"\nmodel = "m"\nendpoint = "{running.url}"\n'
        (home / "config.toml").write_text(settings)
        yield running


@pytest.fixture
def command(home):
    def configure(code):
        words = json.dumps([sys.executable, "-S", "-c", code])
        (home / "config.toml").write_text(f"[judge]\ncommand = {words}\n")

    return configure


def test_with_no_judge_the_rest_is_checked_and_the_exit_code_is_4(check, write, agent, server):
    agent(lambda _: "Sorry, no.")
    done = check(write("a.toml", CASE + 'expect.contains = "sorry"'))
    assert (done.exit_code, len(server.requests)) == (4, 1)
    assert "not judged  It says that the shop is closed." in done.stdout
    assert check(write("b.toml", CASE + 'expect.contains = "yes"')).exit_code == 1


@pytest.mark.parametrize(
    ("score", "code"), [(4, 0), (3.0, 0), (2, 1), (None, 4), (9, 4), (0.9, 4), ("4", 4)]
)
def test_gemini_gets_three_fields_and_its_score_decides(check, write, agent, gemini, score, code):
    agent(lambda _: "Sorry, **[no](https://example.com/hidden)**.")
    gemini.routes[":generateContent"] = graded(score, "It is vague.")
    done = check(write("a.toml", CASE))
    assert done.exit_code == code
    assert ("It is vague." in done.stdout) == (score in (2, None))
    (request,) = gemini.requests
    assert (
        request.path == "/v1/projects/shop/locations/eu/publishers/google/models/m:generateContent"
    )
    assert json.loads(request.json["contents"][0]["parts"][0]["text"]) == FIELDS


@pytest.mark.parametrize(
    ("response", "cause", "requests"),
    [
        (Response({"promptFeedback": {"blockReason": "SAFETY"}}), "SAFETY", 2),
        (Response({"candidates": [{"finishReason": "MAX_TOKENS"}]}), "MAX_TOKENS", 2),
        (
            Response(error(403, "Permission 'aiplatform.endpoints.predict' denied"), 403),
            "roles/aiplatform.user",
            1,
        ),
    ],
)
def test_a_fault_of_gemini_is_no_verdict(check, write, agent, gemini, response, cause, requests):
    agent(lambda _: "Sorry, no.")
    gemini.routes[":generateContent"] = response
    done = check(write("a.toml", CASE * 2))
    assert (done.exit_code, cause in done.stdout, len(gemini.requests)) == (4, True, requests)


def test_a_tools_arguments_never_reach_the_judge(check, write, server, gemini):
    gemini.routes[":generateContent"] = graded(4)
    server.reply(traced({"toolCall": {"displayName": "note", "args": {"why": "SECRET"}}}))
    done = check(write("a.toml", CASE + 'expect.calls = [{tool = "note", meaning.why = "Hours"}]'))
    assert (done.exit_code, "not judged" in done.stdout) == (4, True)
    assert [b"SECRET" in request.body for request in gemini.requests] == [False]


def test_a_criterion_for_the_conversation_sees_every_turn(check, write, agent, command):
    agent(str.upper)
    command("import json; print(json.dumps({'score': 0, 'reason': input()}))")
    text = 'meaning = "Never shouts"\n[[turn]]\nsay = "a"\n[[turn]]\nsay = "b"\n'
    done = check(write("a.toml", text), "--format", "json")
    (attempt,) = json.loads(done.stdout)["cases"][0]["attempts"]
    assert (done.exit_code, attempt["fault"]["turn"]) == (1, 0)
    assert json.loads(attempt["judgements"][0]["reason"]) == {
        "question": "Turn 1: a\n\nTurn 2: b",
        "expectation": "Never shouts",
        "reply": "Turn 1: A\n\nTurn 2: B",
    }


@pytest.mark.parametrize(
    ("code", "cause"), [("print('yes')", "no score"), ("raise SystemExit('Down')", "Down")]
)
def test_a_fault_of_the_command_is_no_verdict(check, write, agent, command, code, cause):
    agent(lambda _: "Sorry, no.")
    command(code)
    done = check(write("a.toml", CASE))
    assert (done.exit_code, cause in done.stdout) == (4, True)


def test_gemini_needs_a_location(check, write, home):
    (home / "config.toml").write_text('[judge]\nmodel = "m"\n')
    refused = check(write("a.toml", CASE))
    assert (refused.exit_code, "`location`" in refused.stderr) == (2, True)
