"""What `ask` does with an agent's description, and with a tool's back end."""

import json

from tests.catalogue.apps import DEPLOYED, LOOKUP, by, call, serve_app
from tests.support.command import run
from tests.support.server import APP, Response

CALLS = {"outputs": [{"toolCalls": {"toolCalls": [call(LOOKUP, order=7)["toolCall"]]}}]}
THANKS = {"outputs": [{"text": "Thanks."}]}


def answer_in(request):
    return request.json["inputs"][0]["toolResponses"]["toolResponses"][0]["response"]


def write_profiles(home, server, more=""):
    (home / "config.toml").write_text(f"""
        [profiles.draft]
        target = "{APP}"
        endpoint = "{server.url}"
        [profiles.draft.tools.lookup]
        url = "{server.url}/back-end"
        automatic = true
        {more}
        [profiles.live]
        extends = "draft"
        target = "{DEPLOYED}"
    """)


def test_a_session_is_listed_found_and_exported_under_the_agents_name(server):
    serve_app(server)
    trace = {"messages": [by("Billing", "Thanks.")]}
    server.reply({"outputs": [{"text": "Thanks.", "diagnosticInfo": trace}]})
    done = run("ask", DEPLOYED, "Hi", "--var", "teir=gold", "--endpoint", server.url)
    assert (done.returncode, done.stdout) == (0, "Thanks.\n")
    assert "no variable teir, so it is ignored. Did you mean `tier`?" in done.stderr
    [listed] = json.loads(run("sessions", "helper", "autumn", "--format", "json").stdout)
    assert (listed["agent"], listed["version"]) == ("Shop helper", "Web (Autumn)")
    text = run("export", "last", "--format", "txt").stdout
    assert "Shop helper · Web (Autumn)" in text and "Agent (Billing):" in text
    page = run("export", "last", "--format", "html").stdout
    assert "Shop helper" in page and "Autumn" not in page and "Billing" not in page


def test_a_user_who_may_only_chat_is_told_nothing(server):
    server.reply(THANKS)
    done = run("ask", APP, "Hi", "--var", "any=1", "--endpoint", server.url)
    assert (done.returncode, done.stderr) == (0, "")


def test_an_inherited_url_answers_and_is_held_to_the_deployments_schema(home, server):
    serve_app(server)
    write_profiles(home, server)
    server.routes["/back-end"] = lambda request: Response({"status": str(request.json["order"])})
    server.reply(CALLS)
    server.reply(THANKS)
    done = run("ask", "live", "Hi")
    assert (done.returncode, answer_in(server.turns[1])) == (0, {"status": "7"})
    assert "The answer to lookup goes against its schema: code is required." in done.stderr


def test_a_failure_ends_the_run_unless_it_is_to_go_to_the_agent(home, server):
    server.routes["/back-end"] = Response(b"Stack trace", 500)
    write_profiles(home, server)
    server.reply(CALLS)
    done = run("ask", "draft", "Hi")
    assert (done.returncode, len(server.turns)) == (1, 1) and "Stack trace" in done.stderr
    write_profiles(home, server, "send_failures = true")
    server.reply(CALLS)
    server.reply(THANKS)
    assert run("ask", "draft", "Hi").returncode == 0
    assert answer_in(server.turns[2]) == {"error": "The tool failed with HTTP status 500."}
