"""What is asked of the services about an agent, and what is made of their answers."""

import pytest
from hypothesis import given
from msgspec import to_builtins

from models.errors import InputError, ServiceError
from models.inputs import Say
from models.records import Record, Start, latest_start
from models.targets import parse_target, split_context
from tests.catalogue.apps import DEPLOYED, LOOKUP, paged, query_of, serve_app
from tests.support.google_types import check_request
from tests.support.server import APP, DATA_AGENT, Response
from tests.translation.reading import json_with
from tests.transport.frames import answer, error, question
from tui.render.description import description_json, description_lines
from tui.render.lines import line_width, plain
from tui.services.analytics.description import describe_data_agent
from tui.services.analytics.requests import inline_context
from tui.services.ces.description import describe_app
from tui.services.ces.tools import read_tool


def check_posts(server):
    posts = [request for request in server.requests if request.method == "POST"]
    assert posts
    for request in posts:
        check_request(request)


async def test_a_draft_is_described_from_its_lists(server, service):
    serve_app(server)
    catalogue = service().catalogue
    app = await catalogue.describe()
    assert (app.name, app.version, app.unread) == ("Shop helper", "draft", ())
    root = app.agents[0]
    assert (root.name, root.root, root.children) == ("Front desk", True, ("Billing",))
    assert root.tools == ("lookup", "refund", "CRM")
    assert [(t.full_name, t.client) for t in app.tools] == [
        ("lookup", True),
        ("refund", False),
        ("CRM/find", False),
    ]
    assert [(v.name, v.predefined) for v in app.variables] == [
        ("tier", False),
        ("current_date", True),
    ]
    for tool in app.tools[1:]:
        assert (await catalogue.with_schemas(tool)).input_schema["required"] == ["amount"]
    check_posts(server)


async def test_a_deployment_is_described_by_its_own_version(server, service):
    serve_app(server)
    deployed = service(DEPLOYED)
    app = await deployed.catalogue.describe()
    assert (app.description, app.version) == ("Older.", "Web (Autumn)")
    info = await deployed.catalogue.called_tool({"tool": LOOKUP["name"]})
    assert (info.output_schema["required"], info.from_draft) == (["code"], False)
    assert len(server.requests) == 2
    assert (await deployed.catalogue.with_schemas(app.tools[1])).from_draft


async def test_a_deployment_that_cannot_be_read_falls_back_on_the_drafts_schema(server, service):
    server.routes["/tools/t-1"] = Response(LOOKUP)
    info = await service(DEPLOYED).catalogue.called_tool({"tool": LOOKUP["name"]})
    assert (info.output_schema["required"], info.from_draft) == (["status"], True)


async def test_a_part_that_cannot_be_read_is_named(server, service):
    serve_app(server)
    del server.routes["/s-1:retrieveTools"]
    app = await service().catalogue.describe()
    assert len(app.tools) == 2 and app.unread[0].startswith("The tools of CRM could not be")


@pytest.mark.parametrize(
    "failing", [Response({}, 503), Response({}, 429), Response(b"{", cut=True)]
)
async def test_a_tool_is_run_once_whatever_fails(server, service, failing):
    server.routes[":executeTool"] = failing
    catalogue = service().catalogue
    with pytest.raises(ServiceError):
        await catalogue.run_tool(catalogue.tool_by_id("s-1/find"), {"q": 1}, {"tier": "a"})
    [request] = server.requests
    assert request.json["toolsetTool"] == {"toolset": f"{APP}/toolsets/s-1", "toolId": "find"}
    check_posts(server)


async def test_a_busy_apps_first_page_takes_one_request(server, service):
    def conversation(index):
        turns = [{"messages": [{"role": "user", "chunks": [{"text": f"Words {index}"}]}]}]
        return {"name": f"x/c{index}", "turnCount": 3, "source": "LIVE", "turns": turns}

    server.routes["/conversations"] = paged("conversations", 100_000, conversation)
    catalogue = service().catalogue
    page = await catalogue.conversations()
    assert [(c.id, c.turns, c.title) for c in page.conversations[:1]] == [("c0", 3, "Words 0")]
    [request] = server.requests
    assert "sources=LIVE&sources=SIMULATOR" in request.path
    assert (await catalogue.conversations("", page.next_page)).conversations[0].id == "c50"


async def test_a_search_stays_text_within_its_filter(server, service):
    server.routes["/conversations"] = Response({})
    await service().catalogue.conversations('a") OR x="\\')
    assert query_of(server.requests[0])["filter"] == r'ces_transcript.search("a\") OR x=\"\\")'


async def test_a_pasted_id_is_found_though_the_search_is_refused(server, service):
    server.routes["/conversations/ab-12"] = Response({"turnCount": 2})
    page = await service().catalogue.conversations(f"{APP}/conversations/ab-12")
    assert [(c.id, c.turns) for c in page.conversations] == [("ab-12", 2)]


async def test_a_data_agents_conversations_are_its_own_and_newest_first(server, service):
    mine = ["projects/123/locations/global/dataAgents/sales"]
    listed = [
        *[{"name": "x/other", "agents": ["x/dataAgents/stock"]}] * 100,
        {"name": "x/old", "agents": mine, "createTime": "2026-01-01T00:00:00Z", "title": "By Day"},
        {"name": "x/new", "agents": mine, "lastUsedTime": "2026-02-01T00:00:00Z"},
    ]
    server.routes["/conversations"] = paged("conversations", len(listed), listed.__getitem__)
    catalogue = service(DATA_AGENT).catalogue
    assert [c.id for c in (await catalogue.conversations()).conversations] == ["new", "old"]
    assert [c.id for c in (await catalogue.conversations("day")).conversations] == ["old"]


async def test_stored_messages_become_a_log_in_order(server, service):
    messages = [question("one"), answer("1"), question("two"), answer("2")]
    server.routes["/c1/messages"] = paged("messages", 4, lambda i: {"message": messages[3 - i]})
    log = await service(DATA_AGENT).catalogue.conversation("c1", Start("analytics"))
    assert [record.data for record in log if record.kind in ("sent", "received")] == messages
    assert latest_start(log).remote_id == "projects/shop/locations/global/conversations/c1"


async def test_a_read_is_tried_again(server, service):
    replies = [Response(error(503, "Busy"), 503), Response(b"{", cut=True)]
    replies.append(Response({"displayName": "Shop"}))
    server.routes[APP] = lambda _: replies.pop(0)
    assert (await service().catalogue.identify()).name == "Shop"


async def test_a_list_that_repeats_is_refused(server, service):
    server.routes["/messages"] = Response({"nextPageToken": "same"})
    with pytest.raises(ServiceError, match="repeats"):
        await service(DATA_AGENT).catalogue.conversation("c1", Start("analytics"))
    assert len(server.requests) == 2


@pytest.mark.parametrize(("target", "name"), [(APP, ".."), ("bq:p.d.t", "c1")])
async def test_what_names_no_conversation_is_refused(service, target, name):
    with pytest.raises(InputError):
        await service(target).catalogue.conversation(name, Start("ces"))


async def test_a_data_agent_is_described_by_the_context_that_answers(server, service):
    said = {"fields": [{"name": "total", "description": "With tax."}]}
    table = {"projectId": "p", "datasetId": "d", "tableId": "t", "schema": said}
    staging = {"datasourceReferences": {"bq": {"tableReferences": [table]}}}
    contexts = {"stagingContext": staging, "publishedContext": {"systemInstruction": "Old."}}
    server.routes[DATA_AGENT] = Response({"displayName": "Sales", "dataAnalyticsAgent": contexts})
    fields = [
        {"name": "total", "type": "FLOAT", "description": "A number."},
        {"name": "lines", "type": "RECORD", "mode": "REPEATED", "fields": [{"name": "sku"}]},
    ]
    path = "/bigquery/v2/projects/p/datasets/d/tables/t"
    server.routes[path] = Response({"schema": {"fields": fields}})
    catalogue = service(DATA_AGENT, context_version="staging").catalogue
    agent = await catalogue.describe()
    assert (agent.name, agent.version, agent.instruction) == ("Sales", "staging", "")
    columns = (await catalogue.with_columns(agent.sources[0])).columns
    assert [(c.name, c.type, c.description) for c in columns] == [
        ("total", "FLOAT", "With tax."),
        ("lines", "ARRAY<RECORD>", ""),
        ("lines.sku", "", ""),
    ]


async def test_a_whole_dataset_is_searched_and_listed(server, service):
    target = "bq:example.com:p.d,p.e.t"
    tables = [{"tableReference": {"projectId": "example.com:p", "datasetId": "d", "tableId": "a"}}]
    server.routes["/projects/example.com:p/datasets/d/tables"] = Response({"tables": tables})
    opened = service(target, project="p")
    names = [source.name for source in (await opened.catalogue.describe()).sources]
    assert names == ["p.e.t", "example.com:p.d.a"]
    assert inline_context(parse_target(target), opened._profile)["datasourceReferences"]["bq"] == {
        "tableReferences": [{"projectId": "p", "datasetId": "e", "tableId": "t"}],
        "searchScope": {
            "includeDatasetReferences": [{"projectId": "example.com:p", "datasetId": "d"}]
        },
    }


@pytest.mark.parametrize("target", ["bq:p", "bq:p:d.t", "bq:p.d.t.u", "bq:p.d."])
def test_what_is_neither_a_table_nor_a_dataset_is_refused(target):
    with pytest.raises(InputError, match="DATASET"):
        parse_target(target)


def test_a_context_is_split_off_a_target():
    assert split_context("sales@Staging") == ("sales", "staging")
    assert split_context("me@work") == ("me@work", "")


async def test_a_profile_keeps_every_input_out_of_the_apps_logs(server, service):
    opened = service(app_logs=False)
    server.reply({"outputs": []})
    log = [Record(0, "start", to_builtins(Start("ces", remote_id="s")))]
    async for _ in opened.exchange(opened.frame([Say("Hi")]), log):
        pass
    sent = [{"text": "Hi", "recordingControl": "RECORDING_DISABLED"}]
    assert server.turns[0].json["inputs"] == sent
    check_posts(server)


KEYS = """app agents tools name displayName description clientFunction parameters properties type
items ref defs enum childAgents variableDeclarations schema validationErrors datasourceReferences
bq tableReferences fields subfields glossaryTerms labels exampleQueries sqlQuery"""


@given(json_with(KEYS.split()))
def test_any_json_gives_a_description_that_fits_its_width(value):
    raw = value if isinstance(value, dict) else {"app": value}
    tool = read_tool({"clientFunction": {"parameters": raw}} | raw, APP)
    for agent in (describe_app(raw, "draft", [tool]), describe_data_agent(raw, raw, "staging")):
        assert description_json(agent)["version"] == agent.version
        for line in description_lines(agent, 30):
            assert line_width(line) <= 30 and "\x1b" not in plain(line)


@pytest.mark.parametrize(("status", "is_read_again"), [(503, True), (403, False)])
async def test_a_read_is_made_again_only_after_a_transient_failure(
    server, service, status, is_read_again
):
    catalogue, address = service().catalogue, {"tool": LOOKUP["name"]}
    server.routes["/tools/t-1"] = Response(error(status, "No."), status)
    assert await catalogue.called_tool(address) is None
    server.routes["/tools/t-1"] = Response(LOOKUP)
    assert (await catalogue.called_tool(address) is not None) == is_read_again
