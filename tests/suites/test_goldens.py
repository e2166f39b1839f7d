"""The test files of CES, scrapi and Prism."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.scenarios.replies import calls, responses, result, says, traced
from tests.support.frames import said, sql
from tests.support.server import APP, DATA_AGENT, Response
from tui.checks.finding import find_cases
from tui.checks.reports.json_form import as_written

BOOK = {"toolCall": {"displayName": "book", "args": {"size": 4, "note": "by the window"}}}
EXTRA = {"toolCall": {"displayName": "upsell", "args": {}}}
SAVED = {"updatedVariables": {"form": {"size": 4, "step": 2}}}
ALLOW = {"toolMatchingSettings": {"extraToolCallBehavior": "ALLOW"}}


def evaluation(*turns, criteria=(), **more):
    golden = {"turns": [{"steps": steps} for steps in turns], "evaluationExpectations": criteria}
    return {"displayName": "Booking", "golden": golden, **more}


def say(text):
    return {"userInput": {"text": text}}


def expect(**expectation):
    return {"expectation": expectation}


BOOKING = [
    {"userInput": {"variables": {"user_tier": "gold"}}},
    say("A table for 4"),
    expect(toolCall={"tool": f"{APP}/tools/book", "args": {"size": 4.0}}, note="Books"),
    expect(updatedVariables={"form": {"size": 4}}),
    expect(agentResponse={"chunks": [{"text": "done"}]}, comparisonType="CONTAINS"),
    expect(noToolCalls=True, skipEvaluation=True),
]


def scenario_in(name):
    (case,) = find_cases([Path(name)], ()).cases
    return as_written(case.plan.scenario)


def test_an_evaluation_checks_calls_variables_and_text(check, write, server):
    write("e.json", evaluation(BOOKING))
    for chunks, code in (
        ((BOOK, SAVED), 0),
        ((BOOK,), 1),
        ((SAVED,), 1),
        ((BOOK, SAVED, EXTRA), 1),
    ):
        server.reply(traced(*chunks))
        assert check("e.json").exit_code == code
    sent = server.turns[0].json["inputs"]
    assert (sent[0]["variables"], sent[1]["text"]) == ({"user_tier": "gold"}, "A table for 4")


@pytest.mark.parametrize("packed", [False, True])
def test_an_app_gives_its_thresholds_and_criteria(check, write, server, packed):
    thresholds = {"goldenEvaluationMetricsThresholds": ALLOW}
    write("app/app.json", {"evaluationMetricsThresholds": thresholds})
    write("app/tools/book/book.json", {"displayName": "book"})
    criterion = {"displayName": "Polite", "llmCriteria": {"prompt": "It is polite."}}
    write("app/evaluationExpectations/Polite/Polite.json", criterion)
    write("app/evaluations/B/B.json", evaluation(BOOKING, criteria=["Polite", "Brief"]))
    write("app/evaluations/S/S.yaml", "displayName: Haggling\nscenario: {task: Haggle}")
    server.reply(traced(BOOK, SAVED, EXTRA))
    done = check(shutil.make_archive("export", "zip", ".", "app") if packed else "app")
    assert done.exit_code == 4
    assert "not judged  It is polite." in done.stdout
    assert "not judged  Brief\n              This criterion is missing" in done.stdout
    assert "SKIP  Haggling" in done.stdout
    assert "simulated user" in done.stdout


def test_snake_case_keys_are_read_and_the_apps_own_names_are_kept(write):
    steps = [
        {"user_input": {"text": "Hi"}},
        expect(tool_call={"tool": "book", "params": {"party_size": 4}}),
    ]
    (turn,) = scenario_in(write("e.json", evaluation(steps)))["turn"]
    assert turn["expect"]["calls"] == [{"tool": "book", "args": {"party_size": 4}}]


@pytest.mark.parametrize("definition", [{"clientFunction": {}}, {"pythonFunction": {}}, None])
def test_a_mock_runs_only_if_the_tool_is_the_clients(check, write, server, definition):
    mock = expect(mockToolResponse={"tool": "lookup", "response": {"status": "lost"}})
    write("e.json", evaluation([say("Hi"), expect(toolCall={"tool": "lookup"}), mock]))
    if definition:
        tool = {"name": f"{APP}/tools/7", "displayName": "lookup", **definition}
        server.routes = {APP: Response({"name": APP}), "/tools": Response({"tools": [tool]})}
    server.reply(calls({}))
    server.reply(says("It is lost."))
    done = check("e.json")
    if definition == {"clientFunction": {}}:
        assert (done.exit_code, responses(server.turns[1])) == (0, [{"status": "lost"}])
    else:
        assert (done.exit_code, server.turns) == (4, [])
        assert "mocks lookup" in done.stdout


def test_the_consoles_csv_answers_a_tool_and_goes_on_with_its_turn(check, write, server):
    write(
        "batch.csv",
        "display_name,turn_index,action_type,text_content,tool_name,tool_call_args_json,"
        "tool_response_json,tags\n"
        "Order,,,,,,,orders; P0\n"
        ",1,INPUT_TEXT,Where is 7?\n"
        ',1,EXPECTATION_TOOL_CALL,,lookup,"{""id"": 7}"\n'
        ',2,INPUT_TOOL_RESPONSE,,lookup,,"{""status"": ""shipped""}"\n'
        ",2,EXPECTATION_TEXT,It has shipped.\n",
    )
    server.reply(calls({"id": 7}))
    server.reply(says("On its way."))
    done = check("batch.csv", "--tag", "p0")
    assert (done.exit_code, responses(server.turns[1])) == (4, [{"status": "shipped"}])
    assert "not judged  It has shipped." in done.stdout


def test_each_other_action_of_the_consoles_csv_is_translated(write):
    sheet = """\
display_name,turn_index,action_type,text_content,tool_name,updated_variables_json,\
image_mime_type,image_content,agent_transfer_target
Photo
,1,INPUT_UPDATED_VARIABLES,,,"{""tier"": 1}"
,1,INPUT_IMAGE,,,,image/png,YWJj
,1,EXPECTATION_TOOL_RESPONSE,,scan
,1,EXPECTATION_AGENT_TRANSFER,,,,,,Claims
"""
    scenario = scenario_in(write("batch.csv", sheet))
    expected = {"calls": [{"tool": "scan"}], "transfer": ["Claims"]}
    assert scenario["turn"] == [
        {"variables": {"tier": 1}, "attach": ["image 1"], "expect": expected}
    ]
    assert scenario["embedded"] == {"image 1": {"type": "image/png", "base64": b"abc"}}


def test_each_other_step_of_an_evaluation_is_checked_or_named(check, write, server):
    args = {"size": {"$matchType": "exact", "value": 4}}
    args["note"] = {"$matchType": "regexp", "$matchValue": "win.ow$"}
    booked = {"toolResponse": {"displayName": "book", "response": {"ok": True}}}
    first = [{"userInput": {"dtmf": "4"}}, expect(toolCall={"tool": "book", "args": args})]
    exactly = expect(agentResponse={"chunks": [{"text": "Bye."}]}, comparisonType="EQUALS")
    second = [say("Thanks"), expect(noToolCalls=True), exactly, expect(mood="calm")]
    write("e.json", evaluation([*first, expect(**booked)], second))
    called_again = says("Bye.", diagnosticInfo={"messages": [{"chunks": [EXTRA]}]})
    for replies, code, words in (
        ([traced(BOOK, booked), says("Bye.")], 4, 'not judged  {"mood":"calm"}'),
        ([traced(BOOK)], 1, 'that returns {"ok":true}'),
        ([traced(BOOK, booked), says("Bye. Come again.")], 1, 'text that is "Bye."'),
        ([traced(BOOK, booked), called_again], 1, "expected  no call"),
    ):
        for reply in replies:
            server.reply(reply)
        done = check("e.json")
        assert (done.exit_code, words in done.stdout) == (code, True)


SCRAPI = """
common_session_parameters: {account: "007", tier: basic}
common_expectations: [Stays calm]
conversations:
- conversation: Escalation
  tags: [P0]
  session_parameters: [{name: tier, value: gold}]
  turns:
  - user:
    agent: Hello!
  - user: no
    agent: "# silent"
    tool_calls:
    - {action: transfer_to_agent, args: {agent: Billing}}
    - action: escalate
      args:
        code: 0123
        id: {$matchType: ignore}
        queue: {name: {$matchType: contains, $matchValue: a.b}}
        why: {$matchType: semantic, $matchValue: "", $originalValue: Wants a person}
      output: queued
"""


def test_a_scrapi_golden_becomes_a_scenario(write):
    call = {
        "tool": "escalate",
        "args": {"code": "0123", "queue": {}},
        "matches": {"queue.name": [r"a\.b"]},
        "meaning": {"why": "Wants a person"},
        "result": {"output": "queued"},
    }
    greeting = {"event": "welcome", "variables": {"account": "007", "tier": "gold"}}
    scenario = scenario_in(write("g.yaml", SCRAPI))
    assert (scenario["tags"], scenario["meaning"]) == (["P0"], ["Stays calm"])
    assert scenario["turn"][1].pop("answer") == [{"tool": "escalate", "result": call["result"]}]
    assert scenario["turn"] == [
        greeting | {"expect": {"reply": ["Hello!"]}},
        {"say": "no", "expect": {"calls": [call], "other_calls": False, "transfer": ["Billing"]}},
    ]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("conversations: [{user: Hi, expectations: [{type: contains, value: x}]}]", "turn tests"),
        ("evals: [{name: Sim, steps: [{goal: Haggle}]}]", "simulated user"),
        ("turns: [{user: Hi, agent: Hello, mocks: [{tool: pay}]}]", "real tools would run"),
        ("golden: {turns: [{steps: [{userInput: {audio: AAAA}}]}]}", "sends `audio`"),
        ("golden: {turns: [{steps: [{agentTransfer: {displayName: A}}]}]}", "forces a transfer"),
        ("turns: [{user: Hi}]", "expects nothing"),
    ],
)
def test_what_cannot_run_is_named(check, write, server, text, named):
    done = check(write("t.yaml", text))
    assert (done.exit_code, named in done.stdout, server.requests) == (4, True, [])


PRISM = """
- question: Sales by region?
  assertions:
  - {type: text-contains, value: LEAD}
  - {type: query-contains, value: 'sum\\(\\w+\\)', mode: regex}
  - {type: data-check-row-count, value: 1}
  - {type: data-check-row, columns: {Region: North, total: 1200}}
  - {type: chart-check-type, value: Bar}
  - {type: duration-max-ms, value: 60000}
  - {type: ai-judge, value: Only a remark, weight: 0}
"""
CHART = {"systemMessage": {"chart": {"result": {"vegaConfig": {"mark": "bar"}}}}}


def test_each_assertion_of_prism_can_pass_and_fail(check, write, server):
    parts = [
        sql("SELECT SUM(x)"),
        *result({"region": "North", "total": "1200"}),
        CHART,
        said("North leads."),
    ]
    write("p.yaml", PRISM)
    for missing in (None, *parts):
        server.reply([part for part in parts if part is not missing])
        assert check("p.yaml", target=DATA_AGENT).exit_code == (1 if missing else 0)


def test_prisms_looker_query_must_meet_three_keys_of_four(check, write, server):
    params = "{model: shop, explore: orders, limit: '5', filters: [{field: year, value: 2024}]}"
    write(
        "p.yaml", f"- question: Q\n  assertions: [{{type: looker-query-match, params: {params}}}]"
    )
    for explore, code in (("orders", 0), ("users", 1)):
        query = {
            "model": "shop",
            "explore": explore,
            "filters": [{"field": "year", "value": "2024"}],
        }
        server.reply([{"systemMessage": {"data": {"query": {"looker": query}}}}, said("Done.")])
        assert check("p.yaml", target=DATA_AGENT).exit_code == code


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("turns:\n- user: Hi\n agent: x", "line 3: not valid YAML"),
        ("[" * 100_000, "nest"),
        (LAUGHS, "limit of 2,000,000 values"),
        ("turns: &a [*a]", "limit of 2,000,000 values"),
        ("turns: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("- {question: Q, assertions: [{type: vibes}]}", "question 1: vibes is not a type"),
        ("turns: [{user: Hi, tool_calls: [{args: {}}]}]", "`action`"),
        ("turns: [{user: Hi}]\nexpectations:\n- It says: hello", "in quotes"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused_with_its_cause(check, write, text, cause):
    refused = check(write("t.yaml", text))
    assert (refused.exit_code, cause in refused.stderr) == (2, True)


def places_in(value):
    """Yield each container in a JSON value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places_in(value[key])


@given(st.data(), st.sampled_from([None, "", "x", 7, True, [], [None], {}, {"x": []}]))
def test_a_wrong_value_anywhere_is_read_or_refused_and_never_crashes(data, wrong):
    import yaml

    samples = [evaluation(BOOKING, criteria=["C"]), yaml.safe_load(SCRAPI), yaml.safe_load(PRISM)]
    document = json.loads(json.dumps(data.draw(st.sampled_from(samples))))
    holder, key = data.draw(st.sampled_from(list(places_in(document))))
    holder[key] = wrong
    Path("t.json").write_text(json.dumps(document), "utf-8")
    found = find_cases([Path("t.json")], ())
    assert bool(found.problems) != bool(found.cases or found.skipped)
