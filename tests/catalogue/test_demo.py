"""What the demo server says of its agents, held against Google's own types."""

import httpx
import pytest
from google.cloud import ces_v1, geminidataanalytics_v1
from google.protobuf.json_format import ParseDict

from tui.demo.agents import AGENTS
from tui.demo.server import DemoServer

APP, DATA_AGENT = AGENTS["support"].target, AGENTS["analytics"].target
STORED = "projects/demo/locations/global/conversations"


@pytest.fixture(scope="module")
def demo():
    with DemoServer(pace=0) as server, httpx.Client(base_url=f"{server.url}/v1/") as client:
        yield client


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        (APP, ces_v1.App),
        (f"{APP}/agents", ces_v1.ListAgentsResponse),
        (f"{APP}/tools", ces_v1.ListToolsResponse),
        (f"{APP}/deployments/live", ces_v1.Deployment),
        (f"{APP}/versions/live", ces_v1.AppVersion),
        (f"{APP}/conversations", ces_v1.ListConversationsResponse),
        (DATA_AGENT, geminidataanalytics_v1.DataAgent),
        (STORED, geminidataanalytics_v1.ListConversationsResponse),
        (f"{STORED}/largest-countries/messages", geminidataanalytics_v1.ListMessagesResponse),
    ],
)
def test_each_resource_parses_as_googles_type(demo, path, kind):
    assert ParseDict(demo.get(path).raise_for_status().json(), kind.pb()()).ByteSize()


def test_a_session_is_logged_unless_it_asks_not_to_be(demo):
    for session, control in (("a", {}), ("b", {"recordingControl": "RECORDING_DISABLED"})):
        demo.post(
            f"{APP}/sessions/{session}:runSession", json={"inputs": [{"text": "Hi"} | control]}
        )
    assert [demo.get(f"{APP}/conversations/{s}").status_code for s in "ab"] == [200, 404]
