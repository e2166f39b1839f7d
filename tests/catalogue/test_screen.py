"""The first screen, the Agent pane, tools run by hand and customers' conversations, by keys."""

import threading

import pytest

from tests.catalogue.apps import DEPLOYED, REFUND, by, call, paged, query_of, serve_app, server_tool
from tests.catalogue.test_ask import CALLS, THANKS, answer_in, write_profiles
from tests.support.screen import open_screen
from tests.support.server import APP, DATA_AGENT, Response
from tests.support.waiting import until
from tests.transport.frames import answer

SMALL = (80, 24)


def executions(server):
    return [request.json for request in server.requests if request.path.endswith(":executeTool")]


def serve_data_agent(server):
    table = {"projectId": "shop", "datasetId": "ledger", "tableId": "receipts"}
    asked = ["Which month sold most?", "How big is shop.ledger.receipts?"]
    context = {
        "datasourceReferences": {"bq": {"tableReferences": [table]}},
        "exampleQueries": [{"naturalLanguageQuestion": question} for question in asked],
    }
    about = {"displayName": "Till", "description": "Knows the [b]takings[/b]."}
    server.routes[DATA_AGENT] = Response(
        about | {"dataAnalyticsAgent": {"publishedContext": context}}
    )


async def confirm(screen):
    await screen.sees("Run it")
    await screen.press("down", "enter")


async def test_the_first_screen_introduces_the_agent_and_hides_its_parts_from_an_audience(server):
    serve_data_agent(server)
    server.reply([answer("May.")])
    async with open_screen(DATA_AGENT, SMALL, endpoint=server.url) as screen:
        await screen.sees("Callboard  Till · published")
        for wanted in ("Knows the [b]takings[/b].", "Data: receipts", "Which month sold most?"):
            await screen.sees(wanted)
        await screen.press("alt+1")
        await screen.sees("May.")
        await screen.say("/rename Takings by month")
        await screen.sees("Renamed")
        await screen.press("ctrl+n")
        await screen.sees("Recent sessions")
    async with open_screen(DATA_AGENT, SMALL, endpoint=server.url, present=True) as screen:
        await screen.sees("Which month sold most?")
        await until(lambda: screen.session.agent.recent)
        for command, refusal in (("/agent", "Agent pane is"), ("/conversations", "Other conv")):
            await screen.say(command)
            await screen.sees(refusal)
            screen.app.main.prompt.clear()
        assert not any(word in screen.text for word in ("receipts", "ledger", "by month"))


async def test_a_stalled_or_denied_description_holds_up_nothing_and_shows_no_error(server):
    released = threading.Event()
    server.routes[APP] = lambda _: released.wait(30) and Response({}, 403)
    server.reply(THANKS)
    async with open_screen(APP, endpoint=server.url) as screen:
        await screen.say("Hi")
        await screen.sees("Thanks.")
        released.set()
        await screen.press("f4")
        await screen.sees("Trace")
        await screen.loses("Trace   Agent")
        assert not screen.app._notifications


async def test_variables_are_completed_and_others_are_warned_of():
    async with open_screen() as screen:
        await screen.sees("Tools: book_delivery")
        await screen.type("/var cu")
        await screen.press("tab")
        await screen.sees("/var customer_name=")
        screen.app.main.prompt.clear()
        await screen.say("/var baskit=1")
        await screen.sees("no variable baskit")


async def test_a_data_agents_pane_shows_its_columns_and_there_is_no_tools_pane():
    async with open_screen("demo:analytics") as screen:
        await screen.press("alt+a")
        await screen.sees("Glossary")
        await screen.click("demo.world.gapminder")
        await screen.sees("life_expectancy  FLOAT")
        assert "Tools" not in screen.text


async def test_a_tool_is_run_from_the_pane_and_its_response_opens_as_a_table():
    async with open_screen(size=SMALL) as screen:
        await screen.say("/agent")
        await screen.sees("Plant doctor")
        await screen.press("slash")
        await screen.type("search_stock  python")
        await screen.sees("1 of 1")
        await screen.press("enter", "r")
        await screen.sees("max_price")
        await screen.press("tab", "5", "ctrl+s")
        await screen.sees("search_stock(max_price=5)")
        await confirm(screen)
        await screen.sees('plant: "Moroccan mint"')
        await screen.press("ctrl+t")
        await screen.sees("search_stock.plants")


async def test_a_recorded_call_is_run_again_only_once_confirmed_and_never_retried(server):
    trace = {"messages": [by("Billing", call(REFUND, amount=3), "Refunded.")]}
    server.reply({"outputs": [{"text": "Refunded.", "diagnosticInfo": trace}]})
    server.routes[":executeTool"] = Response({"error": {"message": "Too busy."}}, 503)
    async with open_screen(DEPLOYED, endpoint=server.url) as screen:
        await screen.say("Hi")
        await screen.sees("Billing")
        await screen.say("/var tier=gold")
        await screen.press("f4")
        await screen.click("refund server")
        await screen.press("r")
        await screen.sees('"amount": 3')
        await screen.press("up", "end", "5", "ctrl+s")
        await screen.sees("draft's version")
        await screen.press("enter")
        await screen.loses("draft's version")
        assert not executions(server)
        await screen.press("ctrl+s")
        await confirm(screen)
        await screen.sees("Too busy.")
    sent = {"tool": f"{APP}/tools/t-2", "args": {"amount": 35}, "variables": {"tier": "gold"}}
    assert executions(server) == [sent]


async def test_500_tools_are_listed_with_no_request_for_each(server):
    serve_app(server, [server_tool(f"t{n}", f"tool_{n:03}") for n in range(500)])
    async with open_screen(APP, endpoint=server.url) as screen:
        await screen.sees("and 495 more")
        await screen.press("alt+a")
        await screen.sees("Tools 501")
    assert len(server.requests) == 9


async def test_a_url_is_called_after_a_confirmation(home, server):
    write_profiles(home, server)
    config = home / "config.toml"
    config.write_text(config.read_text().replace("automatic = true", ""))
    server.routes["/back-end"] = Response({"status": "late"})
    server.reply(CALLS)
    server.reply(THANKS)
    async with open_screen("draft") as screen:
        await screen.say("Hi")
        await screen.sees("This tool has a URL")
        await screen.press("ctrl+k")
        await screen.sees("Post to")
        await screen.press("enter")
        await confirm(screen)
        await screen.sees('"late"')
        await screen.press("ctrl+s")
        await screen.sees("Thanks.")
    assert answer_in(server.turns[1]) == {"status": "late"}


async def test_a_busy_apps_conversations_come_a_page_at_a_time(server):
    listed = paged("conversations", 100_000, lambda n: {"name": f"x/c-{n}", "turnCount": 2})
    server.routes["/conversations"] = listed
    async with open_screen(APP, endpoint=server.url) as screen:

        def lists():
            return [query_of(r) for r in server.requests if "/conversations?" in r.path]

        await screen.say("/conversations")
        await screen.sees("2 turns · c-0")
        assert len(lists()) == 1
        await screen.press(*["pagedown"] * 6)
        await screen.sees("100 conversations")
        await screen.type("late parcel")
        await until(lambda: len(lists()) == 3)
        assert lists()[2]["filter"] == 'ces_transcript.search("late parcel")'


async def test_a_customers_conversation_is_opened_by_its_id_and_rewound_with_its_answers():
    async with open_screen() as screen:
        await screen.say("/conversations")
        await screen.sees("Why are my tomato leaves yellow?")
        await screen.say("ticket-4711")
        await screen.sees("send_replacement(")
        assert "on the server" not in screen.text
        await screen.app.main.action_command("rewind")
        await screen.click('lookup_order(order_id="1042") →')
        await screen.sees("This turn runs again")
        await screen.press("down", "enter")
        await screen.sees("Send ^s")
        await until(lambda: "lost" in screen.view.side.panes["tools"].entry.result)
        assert screen.session.conversation.variables["customer_name"] == "Ada"


async def test_spans_stand_under_their_sub_agents_and_a_tools_span_can_be_run_again():
    async with open_screen() as screen:
        await screen.say("Why are my tomato leaves yellow?")
        await screen.settled(1)
        await screen.press("f4")
        await screen.click("Tool search_care")
        rows = [row.node.title for row in screen.view.side.panes["trace"].outline.rows]
        assert rows[2] == "Garden support" and rows[5] == "Plant doctor"
        await screen.press("r")
        await screen.sees("Finds the shop's guides")
        await screen.sees("Such as tomato.")


@pytest.mark.parametrize("from_palette", [False, True])
async def test_a_customers_conversation_takes_a_command_to_run_it_again(from_palette):
    async with open_screen(size=SMALL) as screen:
        await screen.say("/conversations")
        await screen.sees("Why are my tomato leaves yellow?")
        await screen.say("ticket-4711")
        await screen.sees("Type /compare")
        if from_palette:
            await screen.press("ctrl+p")
            await screen.type("compare")
            await screen.sees("Compare this session")
            await screen.loses("/conversations")
            await screen.press("enter")
            await screen.sees("> /compare")
        else:
            await screen.press("slash")
            await screen.type("compare ")
        await screen.say("demo:support")
        await screen.sees("Run it again")
        await screen.press("enter")
        await screen.sees("Type /compare")
        await screen.press("home")
        await screen.loses("send_replacement(")
