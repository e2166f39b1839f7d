import threading
from urllib.parse import parse_qs, urlsplit

import pytest

from models.errors import InputError
from models.inputs import Say, Trigger
from tests.support.google_types import check_request
from tests.support.server import DATA_AGENT, Response
from tests.support.waiting import until
from tests.transport.frames import answer, error, question
from tui.config import Secret

PARENT = DATA_AGENT.partition("/dataAgents")[0]
CONTEXT = {"dataAgent": DATA_AGENT, "contextVersion": "PUBLISHED"}


@pytest.fixture(autouse=True)
def every_request_parses(server):
    yield
    for request in server.requests:
        if request.path != "/token":
            check_request(request)


async def test_history_is_resent_unchanged_without_failed_or_stopped_turns(server, chat):
    agent = chat(DATA_AGENT)
    first = [
        {"systemMessage": {"text": {"parts": ["Hm"], "thoughtSignature": "c2ln"}}},
        {"systemMessage": {"error": {"text": "A query failed, and was mended."}}},
        {"systemMessage": {"data": {"result": {"data": [{"id": 2**63 + 1}]}}}},
    ]
    server.reply(first)
    server.reply([answer("Half"), error(500, "Lost")])
    server.reply(iter([b'[{"systemMessage": {}},', hold := threading.Event()]))
    server.reply([answer("Done")])
    assert not await agent.send("one")
    assert await agent.send("fails")
    agent.session.send(Say("stopped"))
    await until(lambda: len(agent.received) == 6)
    await agent.session.stop()
    hold.set()
    await agent.send("two")
    assert server.turns[-1].path == f"/v1/{PARENT}:chat"
    assert server.turns[-1].json == {
        "messages": [question("one"), *first, question("two")],
        "dataAgentContext": CONTEXT,
    }


async def test_a_fresh_start_forgets_the_history(server, chat):
    agent = chat(DATA_AGENT)
    for text in ("old", "new"):
        server.reply([answer("Yes")])
        await agent.send(text)
        await agent.restart()
    assert server.turns[1].json["messages"] == [question("new")]


async def test_inline_tables_with_every_option(server, chat):
    server.reply([answer("Yes")])
    await chat(
        "bq:example.com:data.sales.orders,p.d.t",
        project="mine",
        location="EU",
        api_version="v1beta",
        thinking="thinking",
        system_instruction="Be brief.",
        max_billed_bytes=10**12,
        python_analysis=True,
        chart_images=True,
    ).send("Hi")
    tables = [
        {"projectId": "example.com:data", "datasetId": "sales", "tableId": "orders"},
        {"projectId": "p", "datasetId": "d", "tableId": "t"},
    ]
    assert server.turns[0].path == "/v1beta/projects/mine/locations/eu:chat"
    assert server.turns[0].json == {
        "messages": [question("Hi")],
        "thinkingMode": "THINKING",
        "inlineContext": {
            "datasourceReferences": {"bq": {"tableReferences": tables}},
            "systemInstruction": "Be brief.",
            "options": {
                "datasource": {"bigQueryMaxBilledBytes": "1000000000000"},
                "analysis": {"python": {"enabled": True}},
                "chart": {"image": {"svg": {}}},
            },
        },
    }


async def test_looker_and_studio(server, chat, monkeypatch):
    monkeypatch.setenv("CALLBOARD_ACCESS_TOKEN", "given-token")
    server.reply([answer("Yes")])
    server.reply([answer("Yes")])
    await chat(
        "looker:shop/orders",
        project="mine",
        trust_endpoint=True,
        looker_url="https://looker.example.com",
        looker_access_token=Secret("looker-token"),
    ).send("Hi")
    await chat("studio:abc-1", project="mine").send("Hi")
    looker, charts = (turn.json for turn in server.turns)
    assert looker["credentials"] == {"oauth": {"token": {"accessToken": "looker-token"}}}
    assert looker["inlineContext"]["datasourceReferences"]["looker"]["exploreReferences"] == [
        {
            "lookerInstanceUri": "https://looker.example.com",
            "lookmlModel": "shop",
            "explore": "orders",
        }
    ]
    sources = charts["inlineContext"]["datasourceReferences"]
    assert sources == {"studio": {"studioReferences": [{"datasourceId": "abc-1"}]}}


@pytest.mark.parametrize("trusted", [True, False])
async def test_tables_run_in_the_project_of_the_credentials(server, chat, key_file, trusted):
    server.reply([answer("Yes")])
    await chat("bq:public.d.t", credentials=str(key_file), trust_endpoint=trusted).send("Hi")
    assert server.turns[0].path == "/v1/projects/key-project/locations/global:chat"
    assert len(server.requests) == 1 + trusted


@pytest.mark.parametrize("created", [Response({}), Response(error(409, "It exists."), 409)])
async def test_a_stored_conversation_is_made_once_and_gets_only_the_question(server, chat, created):
    server.routes["/conversations"] = created
    agent = chat(DATA_AGENT, stored_conversation=True, context_version="staging")
    assert not server.requests
    for text in ("one", "two"):
        server.reply([answer("Yes")])
        assert not await agent.send(text)
    creation, _, second = server.requests
    assert parse_qs(urlsplit(creation.path).query)["conversationId"] == [agent.start.remote_id]
    assert creation.json == {"agents": [DATA_AGENT], "title": "one"}
    assert second.json == {
        "messages": [question("two")],
        "conversationReference": {
            "conversation": f"{PARENT}/conversations/{agent.start.remote_id}",
            "dataAgentContext": CONTEXT | {"contextVersion": "STAGING"},
        },
    }


async def test_an_existing_conversation_is_continued_and_a_rewind_leaves_it(server, chat):
    agent = chat(DATA_AGENT)
    server.reply([answer("Yes")])
    server.reply([answer("Yes")])
    await agent.restart(remote_id=f"{PARENT}/conversations/old")
    await agent.send("one")
    await agent.restart(remote_id="callboard-new", reconstructed=True)
    await agent.send("two")
    first, second = (request.json for request in server.requests)
    assert first["conversationReference"]["conversation"] == f"{PARENT}/conversations/old"
    assert second == {
        "messages": [question("one"), answer("Yes"), question("two")],
        "dataAgentContext": CONTEXT,
    }


async def test_a_data_agent_takes_only_questions(chat):
    with pytest.raises(InputError, match="one question"):
        await chat(DATA_AGENT).send(Trigger("welcome"))
