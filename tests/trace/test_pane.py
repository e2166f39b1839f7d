import json

from tests.support.server import APP
from tests.tables.wire import after_turn, copied, data


def span(name, seconds, attributes=None, children=()):
    return {
        "name": name,
        "duration": f"{seconds}s",
        "attributes": attributes or {},
        "childSpans": list(children),
    }


def traced(*chunks, root=None, **output):
    trace = {"messages": [{"role": "Agent", "chunks": list(chunks)}]}
    trace |= {"rootSpan": root} if root else {}
    return [{"outputs": [{"turnCompleted": True, "diagnosticInfo": trace, **output}]}]


CALL = {"id": "1", "displayName": "search"}
FIRST = traced(
    {"updatedVariables": {"tier": "silver", "city": "Oslo"}},
    {"agentTransfer": {"displayName": "Orders"}},
    {"toolCall": {**CALL, "args": {"q": "rake"}}},
    {"toolResponse": {**CALL, "response": {"hits": [{"sku": "[/b]R-77"}]}}},
    root=span(
        "root",
        1.5,
        children=[
            span("LLM", 1, {"input token count": 1200, "model": "flash"}),
            span("Guardrail", 0.25, {"name": "Safety", "reason": "rude"}),
        ],
    ),
    context=[{"score": 0.9}],
)


async def test_a_turn_is_explained_searched_and_copied(server):
    async with after_turn(server, FIRST, APP) as screen:
        await screen.press("f4", "f9")
        for text in (
            "Client  first byte",
            "Server  1.50 s · tokens 1,200 in",
            "LLM 1,200 in · flash",
            'search server {args: {q: "rake"}',
            'to "Orders"',
            'reason: "rude"',
            "score: 0.9",
            'tier: "silver"  set',
        ):
            await screen.sees(text)
        await screen.press("down", "v")
        await screen.sees('    name: "Guardrail"')
        await screen.press("escape", "down", "right")
        await screen.sees('model: "flash"')
        await screen.click("LLM")
        await screen.loses('model: "flash"')

        await screen.press("slash")
        await screen.say("r-77")
        await screen.sees("1 of 2")
        assert await copied(screen, "c") == "[/b]R-77"
        await screen.press("n")
        await screen.sees("2 of 2")
        assert json.loads(await copied(screen, "left", "c")) == {"sku": "[/b]R-77"}

        await screen.press("f3")
        await screen.sees("search.hits")


async def test_it_follows_the_latest_turn_and_variables_stand_as_they_did(server):
    async with after_turn(server, FIRST, APP, size=(140, 40)) as screen:
        await screen.press("f4", "escape")
        server.reply(traced({"updatedVariables": {"tier": "gold", "new": 1}}))
        await screen.say("second question")
        await screen.settled(2)
        await screen.press("f9")
        await screen.sees('tier: "gold"  was "silver"')
        await screen.sees('city: "Oslo"')
        await screen.click("‹ 2/2")
        await screen.sees('tier: "silver"  set')
        assert "new: 1" not in screen.text


async def test_curl_has_the_history_of_its_own_turn_and_no_secret(server):
    stamped = [
        {**data(generatedSql="SELECT 1"), "timestamp": "2027-01-01T00:00:00Z"},
        {**data(generatedSql="SELECT 2"), "timestamp": "2027-01-01T00:00:03Z"},
    ]
    async with after_turn(server, stamped) as screen:
        server.reply(stamped)
        await screen.say("second question")
        await screen.settled(2)
        await screen.press("f4")
        await screen.sees("3.00 s ━━━")
        second = await copied(screen, "u")
        first = await copied(screen, "left_square_bracket", "u")
    assert first.startswith("curl")
    assert "first question" in first and "second question" not in first
    assert second.count("first question") == second.count("second question") == 1
    assert "a-secret-token" not in first + second


async def test_thousands_of_spans_and_frames_stand_in_ranges_and_can_be_searched(server):
    frames = [{"outputs": [{"text": f"w{n} "}]} for n in range(1200)]
    root = span("root", 9, children=[span(f"step{n}", 0.001) for n in range(3000)])
    async with after_turn(server, frames + traced(root=root), APP) as screen:
        await screen.press("f4", "f9")
        await screen.sees("[2,500 … 2,999]")
        await screen.sees("Frames 1,203")
        await screen.press("slash")
        await screen.say("step2999")
        await screen.sees("1 of 2")
        assert json.loads(await copied(screen, "c"))["name"] == "step2999"
        await screen.press("slash")
        await screen.say("no such words")
        await screen.sees("No match")
