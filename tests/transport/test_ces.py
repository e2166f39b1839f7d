import asyncio
import datetime
import re

import pytest

from models.errors import InputError
from models.inputs import Answer, Attach, Dtmf, Say, SetVariables, Trigger
from tests.support.google_types import check_request
from tests.support.server import APP, Response
from tests.transport.frames import HELLO, error, output
from tui.services.ces.requests import MAX_ATTACHMENT_BYTES

CALL = {"id": "c1", "tool": f"{APP}/tools/t1", "displayName": "lookup", "args": {"order": 7}}
MEMBER = {"toolset": f"{APP}/toolsets/crm", "toolId": "find"}


@pytest.fixture(autouse=True)
def every_request_parses(server):
    yield
    for request in server.requests:
        if request.method == "POST":
            check_request(request)


def calls(*listed):
    return [output(toolCalls={"toolCalls": list(listed)}, turnCompleted=True)]


async def test_by_default_text_streams_from_the_draft_in_one_session(server, chat):
    agent = chat()
    for text in ("Hi", "語 \u2028"):
        server.reply(HELLO)
        assert not await agent.send(text)
    session = f"{APP}/sessions/{agent.start.remote_id}"
    assert re.fullmatch(r"[a-zA-Z0-9][\w-]{4,62}", agent.start.remote_id)
    assert {turn.path for turn in server.turns} == {f"/v1/{session}:streamRunSession"}
    assert server.turns[1].json == {
        "config": {"session": session, "enableTextStreaming": True},
        "inputs": [{"text": "語 \u2028"}],
    }
    assert agent.start.variant == "draft"


async def test_every_setting_reaches_the_config(server, chat):
    agent = chat(
        f"{APP}/deployments/web",
        api_version="v1beta",
        streaming=False,
        entry_agent="returns",
        time_zone="Asia/Tokyo",
        tool_fakes=True,
        traces=False,
        progress_updates=True,
        thought_summaries=True,
        dialogflow={"payload": {"a": 1}},
        http_audio=True,
        output_encoding="MULAW",
        output_rate=8000,
    )
    server.reply(HELLO[0])
    assert not await agent.send("Hi")
    assert re.fullmatch(r"/v1beta/.*:runSession", server.turns[0].path)
    assert server.turns[0].json["config"] == {
        "session": f"{APP}/sessions/{agent.start.remote_id}",
        "deployment": f"{APP}/deployments/web",
        "entryAgent": f"{APP}/agents/returns",
        "timeZone": "Asia/Tokyo",
        "useToolFakes": True,
        "excludeDiagnosticInfo": True,
        "includeProgressUpdate": True,
        "includeLlmThoughtSummary": True,
        "remoteDialogflowQueryParameters": {"payload": {"a": 1}},
        "outputAudioConfig": {"audioEncoding": "MULAW", "sampleRateHertz": 8000},
    }
    assert (agent.start.variant, agent.start.text_deltas) == ("web", False)


async def test_each_input_holds_one_thing(server, chat):
    server.reply(HELLO)
    await chat().send(
        SetVariables({"since": datetime.date(2026, 1, 2)}),
        Trigger("welcome"),
        Dtmf("1#a"),
        Attach("image/png", b"png"),
        Attach("application/pdf", b"pdf"),
    )
    assert server.turns[0].json["inputs"] == [
        {"variables": {"since": "2026-01-02"}},
        {"event": {"event": "welcome"}},
        {"dtmf": "1#A"},
        {"image": {"mimeType": "image/png", "data": "cG5n"}},
        {"blob": {"mimeType": "application/pdf", "data": "cGRm"}},
    ]


async def test_what_cannot_be_sent_is_refused_at_once(server, chat):
    large = Attach("image/png", bytes(MAX_ATTACHMENT_BYTES + 1))
    for item in (Say(" "), Dtmf("12x"), Trigger(""), Attach("image/png", b""), large):
        with pytest.raises(InputError):
            await chat().send(item)
    assert not server.requests


async def test_answers_go_together_and_echo_their_calls(server, chat):
    agent = chat()
    server.reply(calls(CALL, {"toolsetTool": MEMBER, "displayName": "find"}))
    server.reply(HELLO)
    await agent.send("Hi")
    first, second = (exchange.call for exchange in agent.session.conversation.pending)
    await agent.send(Answer.result(first, 2**63), Answer.error(second, "down"))
    responses = [
        {"id": "c1", "tool": CALL["tool"], "displayName": "lookup", "response": {"output": 2**63}},
        {"toolsetTool": MEMBER, "displayName": "find", "response": {"error": "down"}},
    ]
    assert server.turns[1].json["inputs"] == [{"toolResponses": {"toolResponses": responses}}]


async def test_a_reconstructed_session_is_given_its_history_until_an_exchange_succeeds(
    server, chat
):
    agent = chat()
    trace = {"messages": [{"chunks": [{"text": "Shipped."}, {"updatedVariables": {"seen": 1}}]}]}
    server.reply([output(text="One "), output(text="moment."), *calls(CALL)])
    server.reply([output(text="Shipped.", diagnosticInfo=trace)])
    server.reply([output(text="Half"), error(500, "Lost")])
    server.reply(calls(CALL | {"id": "never answered"}))
    await agent.send("Where is it?")
    await agent.send(Answer.result(agent.session.conversation.pending[0].call, {"at": "sea"}))
    await agent.send("This fails")
    await agent.send("Again")
    await agent.restart(remote_id="second", reconstructed=True)
    server.reply(error(503, "Busy"), status=503)
    server.reply(HELLO)
    server.reply(HELLO)
    for text in "abc":
        await agent.send(text)

    response = {"id": "c1", "tool": CALL["tool"], "displayName": "lookup"}
    history = [
        {"role": "user", "chunks": [{"text": "Where is it?"}]},
        {"role": "agent", "chunks": [{"text": "One moment."}, {"toolCall": CALL}]},
        {"role": "user", "chunks": [{"toolResponse": response | {"response": {"at": "sea"}}}]},
        {"role": "agent", "chunks": [{"text": "Shipped."}, {"updatedVariables": {"seen": 1}}]},
        {"role": "user", "chunks": [{"text": "Again"}]},
    ]
    sent = [turn.json["config"].get("historicalContexts") for turn in server.turns]
    assert sent == [None] * 4 + [history, history, None]
    assert "/sessions/second:" in server.turns[-1].path


async def test_a_call_is_rebuilt_from_what_was_heard(chat):
    agent = chat()
    for frame in (
        {"recognitionResult": {"transcript": "Where"}},
        {"recognitionResult": {"transcript": "Where is it?"}},
        {"sessionOutput": {"audio": "AAAA"}},
        {"outputs": [7, {"text": []}, {"toolCalls": []}]},
        {"sessionOutput": {"text": "At sea.", "turnCompleted": True}},
    ):
        agent.log.add("received", frame)
    await agent.restart(remote_id="second", reconstructed=True)
    assert (await agent.service.config(agent.log.recent()))["historicalContexts"] == [
        {"role": "user", "chunks": [{"transcript": "Where is it?"}]},
        {"role": "agent", "chunks": [{"text": "At sea."}]},
    ]


async def test_a_tool_is_looked_up_once(server, chat):
    function = {"description": "Finds an order.", "response": {"type": "OBJECT"}}
    server.routes["/tools/t1"] = Response({"clientFunction": function, "timeout": "12.5s"})
    service = chat().service
    address = {"tool": "projects/123/locations/us/apps/help/tools/t1"}
    found = await asyncio.gather(*(service.catalogue.called_tool(address) for _ in range(3)))
    facts = [
        (tool.description, tool.output_schema, tool.timeout, tool.from_draft) for tool in found
    ]
    assert facts == [("Finds an order.", {"type": "OBJECT"}, 12.5, False)] * 3
    assert all(tool.client for tool in found)
    assert [request.path for request in server.requests] == [f"/v1/{APP}/tools/t1"]


async def test_a_toolset_member_has_a_schema_too(server, chat):
    server.routes[":retrieveToolSchema"] = Response({"outputSchema": {"type": "STRING"}})
    info = await chat().service.catalogue.called_tool({"toolsetTool": MEMBER})
    assert info.output_schema == {"type": "STRING"}


@pytest.mark.parametrize(("tool", "requests"), [(CALL["tool"], 1), ("a/..", 0), (7, 0)])
async def test_a_tool_that_cannot_be_read_is_no_error(server, chat, tool, requests):
    assert await chat().service.catalogue.called_tool({"tool": tool}) is None
    assert len(server.requests) == requests
