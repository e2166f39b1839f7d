import asyncio
import time
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.server import APP, DATA_AGENT, Response
from tests.transport.frames import error
from tui.config import Profile
from tui.services.listing import ListedAgent, list_agents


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


async def test_a_listing_signs_in_once(server, key_file):
    settings = {"endpoint": server.url, "trust_endpoint": True, "credentials": str(key_file)}
    await list_agents("shop", Profile(target="", **settings))
    tokens = {r.headers["authorization"] for r in server.requests if r.method == "GET"}
    assert tokens == {"Bearer minted-1"}


async def test_a_list_that_repeats_a_page_is_refused(server, profile):
    server.routes["/us/apps"] = Response({"apps": [{"name": APP}], "nextPageToken": "again"})
    agents, failures = await asyncio.wait_for(list_agents("shop", profile, ["us"]), 10)
    assert agents == [] and "a list that repeats" in failures[0].cause
    assert sum("/us/apps" in request.path for request in server.requests) == 2
