import time
from urllib.parse import parse_qs, urlsplit

import pytest

from models.errors import InputError, ServiceError
from models.records import latest_start
from models.targets import parse_target
from tests.support.server import APP, DATA_AGENT, Response
from tests.transport.frames import answer, error, question
from tui.config import Profile
from tui.services.catalog import ListedAgent, fetch_conversation, list_agents, list_conversations


def paged(key, *items):
    """One item a page, after an empty page."""

    def page(request):
        number = int(parse_qs(urlsplit(request.path).query).get("pageToken", [0])[0])
        more = {"nextPageToken": str(number + 1)} if number < len(items) else {}
        return Response(({key: [items[number - 1]]} if number else {}) | more)

    return page


@pytest.fixture
def profile(server):
    return Profile(target="", endpoint=server.url)


async def test_agents_are_listed_from_every_page_and_location(server, profile):
    numbered = "projects/123/locations/us/apps/help"
    server.routes = {
        "/us/apps": paged("apps", {"name": numbered, "displayName": "Help"}, {"name": "a b"}),
        "/help/deployments": paged("deployments", {"name": f"{numbered}/deployments/web"}),
        "/global/dataAgents:listAccessible": paged("dataAgents", {"name": DATA_AGENT}),
    }
    agents, failures = await list_agents("shop", profile)
    assert agents == [
        ListedAgent(APP, "Help", "app (draft)"),
        ListedAgent(f"{APP}/deployments/web", "Help, web", "deployment"),
        ListedAgent(DATA_AGENT, "sales", "data agent"),
    ]
    assert [failure.status for failure in failures] == [403]


async def test_a_listing_names_the_locations_that_did_not_answer(server, profile):
    server.routes = {
        "/apps": Response({"unreachable": ["locations/us"]}),
        "/dataAgents": Response({"dataAgents": [{"name": "x/a"}], "unreachable": ["locations/b"]}),
    }
    agents, failures = await list_agents("shop", profile, ["us"])
    assert [agent.title for agent in agents] == ["a"]
    assert [failure.cause.split()[-1] for failure in failures] == ["locations/us.", "locations/b."]


async def test_a_listing_waits_as_long_as_it_is_told_to(server, profile):
    times, waits = [], []

    def apps(_):
        times.append(time.monotonic())
        busy = Response(error(429, "Quota", {"retryDelay": "0.3s"}), 429)
        return busy if len(times) == 1 else Response({})

    too_long = Response(error(429, "Quota", {"retryDelay": "200s"}), 429)
    server.routes = {"/apps": apps, "/dataAgents": too_long}
    _, failures = await list_agents("shop", profile, ["us"], waits.append)
    assert times[1] - times[0] >= 0.3
    assert (waits, [failure.retry_after for failure in failures]) == ([0.3], [200])


async def test_a_failed_listing_speaks_of_no_turn(server, profile):
    server.routes = dict.fromkeys(["/apps", "/dataAgents"], Response(error(503, "Busy"), 503))
    _, [failure] = await list_agents("shop", profile, ["us"])
    assert failure.advice == "Try again in a moment."


async def test_a_data_agents_conversations_are_its_own_and_newest_first(server, profile):
    mine = ["projects/123/locations/global/dataAgents/sales"]
    server.routes["/conversations"] = paged(
        "conversations",
        {"name": "x/old", "agents": mine, "createTime": "2026-01-01T00:00:00Z"},
        {"name": "x/other", "agents": ["x/dataAgents/stock"]},
        {"name": "x/new", "agents": mine, "lastUsedTime": "2026-02-01T00:00:00Z"},
    )
    found = await list_conversations(parse_target(DATA_AGENT), profile)
    assert [item.id for item in found] == ["new", "old"]


async def test_an_apps_conversations_come_from_every_source(server, profile):
    listed = {"name": "x/c1", "source": "SIMULATOR", "turnCount": 3}
    server.routes["/conversations"] = paged("conversations", listed)
    [found] = await list_conversations(parse_target(APP), profile)
    assert (found.id, found.title, found.turns) == ("c1", "Simulator", 3)
    assert all("sources=LIVE&sources=SIMULATOR" in request.path for request in server.requests)


async def test_stored_messages_become_a_log_in_order(server, profile):
    messages = [question("one"), answer("1"), question("two"), answer("2")]
    wrapped = [{"messageId": "m", "message": message} for message in reversed(messages)]
    server.routes["/c1/messages"] = paged("messages", *wrapped)
    log = await fetch_conversation(parse_target(DATA_AGENT), profile, "c1")
    assert [record.data for record in log if record.kind in ("sent", "received")] == messages
    assert latest_start(log).remote_id == "projects/shop/locations/global/conversations/c1"


async def test_a_read_is_tried_again(server, profile):
    turn = {"messages": [{"role": "user", "chunks": [{"text": "Hi"}]}]}
    replies = [Response(error(503, "Busy"), 503), Response(b"{", cut=True)]
    replies.append(Response({"turns": [turn]}))
    server.routes[f"{APP}/conversations/c1"] = lambda _: replies.pop(0)
    log = await fetch_conversation(parse_target(APP), profile, "projects/123/x/c1")
    assert [record.data for record in log if record.kind == "sent"] == [
        {"inputs": [{"text": "Hi"}]}
    ]


async def test_a_list_that_repeats_is_refused(server, profile):
    server.routes["/conversations"] = Response({"nextPageToken": "same"})
    with pytest.raises(ServiceError, match="repeats"):
        await list_conversations(parse_target(APP), profile)
    assert len(server.requests) == 2


@pytest.mark.parametrize(("target", "name"), [(APP, ".."), ("bq:p.d.t", "c1")])
async def test_what_names_no_conversation_is_refused(profile, target, name):
    with pytest.raises(InputError):
        await fetch_conversation(parse_target(target), profile, name)


async def test_a_listing_signs_in_once(server, key_file):
    settings = {"endpoint": server.url, "trust_endpoint": True, "credentials": str(key_file)}
    await list_agents("shop", Profile(target="", **settings))
    tokens = {r.headers["authorization"] for r in server.requests if r.method == "GET"}
    assert tokens == {"Bearer minted-1"}
