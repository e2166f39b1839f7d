"""An agent, its tools and its conversations from the command line."""

import json
import os

import pytest

from tests.catalogue.apps import DEPLOYED, LOOKUP, NUMBERED, by, logged, serve_app, user
from tests.support.command import run
from tests.support.google_types import check_request
from tests.support.server import APP, Response
from tests.transport.frames import answer

TICKET = "projects/demo/locations/us/apps/garden-support/conversations/ticket-4711"


def test_the_support_demo_is_described():
    done = run("agent", "demo:support")
    assert done.returncode == 0 and done.stdout.startswith("Garden support  draft\n")
    for wanted in ("Plant doctor", "slot.day", "max_price  number", "basket  array of string"):
        assert wanted in done.stdout


@pytest.mark.parametrize(
    "named", [["demo:analytics@staging"], ["demo:analytics", "--context=staging"]]
)
def test_the_analytics_demo_is_described_as_json(named):
    agent = json.loads(run("agent", *named, "--format", "json").stdout)
    assert (agent["name"], agent["version"]) == ("World development", "staging")
    assert agent["sources"][0]["columns"][2]["name"] == "year"


def test_a_context_reaches_the_request_and_is_refused_for_an_app(server):
    server.reply([answer("Yes")])
    target = "projects/p/locations/global/dataAgents/d@staging"
    assert run("ask", target, "Hi", "--endpoint", server.url).returncode == 0
    assert server.turns[0].json["dataAgentContext"]["contextVersion"] == "STAGING"
    assert run("agent", "demo:support@staging").returncode == 2


def test_a_description_that_is_not_whole_says_so(server):
    serve_app(server)
    del server.routes[":retrieveToolSchema"]
    done = run("agent", APP, "--endpoint", server.url)
    assert done.returncode == 4 and "details of find, refund could not be read" in done.stderr
    assert "Refund kindly." in done.stdout


def test_a_tool_of_the_demo_is_run():
    done = run("tool", "demo:support", "search_stock", "--args", '{"max_price": 5}')
    assert [row["plant"] for row in json.loads(done.stdout)["plants"]] == ["Moroccan mint"]


def test_a_deployments_tool_is_run_by_its_name_and_an_error_fails(server):
    serve_app(server)
    server.routes[":executeTool"] = Response({"response": {"error": "No."}})
    flags = ["--args", '{"amount": 2}', "--var", "tier=gold", "--endpoint", server.url]
    done = run("tool", DEPLOYED, "refund", *flags)
    assert (done.returncode, json.loads(done.stdout)) == (1, {"error": "No."})
    assert "draft's version" in done.stderr
    sent = {"tool": f"{APP}/tools/t-2", "args": {"amount": 2}, "variables": {"tier": "gold"}}
    assert server.requests[-1].json == sent
    check_request(server.requests[-1])


def test_a_user_who_may_only_chat_runs_a_tool_by_its_id(server):
    server.routes[":executeTool"] = Response({"response": {"ok": True}})
    assert json.loads(run("tool", APP, "t-2", "--endpoint", server.url).stdout) == {"ok": True}


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        (["lookup"], "client tool"),
        (["refnd"], "Did you mean `refund`"),
        (["refund", "--args", "[1]"], "must be a JSON object"),
    ],
)
def test_nothing_runs_on_wrong_usage(server, words, problem):
    serve_app(server, [LOOKUP, {"name": "t-2", "displayName": "refund"}])
    done = run("tool", APP, *words, "--endpoint", server.url)
    assert done.returncode == 2 and problem in done.stderr
    assert not any("executeTool" in request.path for request in server.requests)


def test_a_customers_conversation_becomes_a_scenario_that_passes(tmp_path):
    scenario = tmp_path / "ticket.toml"
    assert run("export", TICKET, "--format", "scenario", "-o", scenario).returncode == 0
    assert all(word in scenario.read_text() for word in ('"Ada"', '"lost"', '"2001"'))
    assert run("check", "demo:support", scenario).returncode == 0


def test_a_data_agents_conversation_is_a_source():
    name = "projects/demo/locations/global/conversations/largest-countries"
    assert "China" in run("export", name, "--format", "txt").stdout


def test_a_conversations_name_finds_the_profile_of_its_app(home, server):
    profile = f'[profiles.shop]\ntarget = "{DEPLOYED}"\nendpoint = "{server.url}"'
    (home / "config.toml").write_text(profile)
    server.routes[f"{APP}/conversations/c1"] = Response(logged([user("Hi"), by("Shop", "Yes?")]))
    assert "Yes?" in run("export", f"{NUMBERED}/conversations/c1", "--format", "md").stdout


def test_the_shell_completes_declared_variables():
    words = {"COMP_WORDS": "callboard ask demo:support --var cu", "COMP_CWORD": "4"}
    done = run(env=os.environ | words | {"_CALLBOARD_COMPLETE": "bash_complete"})
    assert done.stdout == "plain,customer_name=\n"
