import subprocess
import sys

import pytest

from models.errors import InputError
from models.targets import parse_target
from tests.support.server import APP, DATA_AGENT
from tui.config import Profile, Secret
from tui.services.connect import new_start
from tui.services.transport.endpoints import find_endpoint


@pytest.mark.parametrize(
    ("service", "location", "host"),
    [
        ("ces", "eu", "ces.googleapis.com"),
        ("analytics", "global", "geminidataanalytics.googleapis.com"),
        ("analytics", "eu", "geminidataanalytics.eu.rep.googleapis.com"),
        ("analytics", "us-east4", "geminidataanalytics-us-east4.googleapis.com"),
    ],
)
def test_each_location_has_its_host(service, location, host):
    endpoint = find_endpoint(service, location, Profile(target=""))
    assert (endpoint.url, endpoint.trusted) == (f"https://{host}", True)


@pytest.mark.parametrize(
    ("url", "trusted", "loopback"),
    [
        ("https://CES.us.rep.googleapis.com/", True, False),
        ("http://ces.googleapis.com", False, False),
        ("https://notgoogleapis.com", False, False),
        ("https://ces.googleapis.com.example.com", False, False),
        ("https://example.com/ces.googleapis.com", False, False),
        ("http://localhost:1", False, True),
        ("http://[::1]:1", False, True),
        ("http://127.0.0.1.example.com", False, False),
    ],
)
def test_which_addresses_are_trusted(url, trusted, loopback):
    endpoint = find_endpoint("ces", "us", Profile(target="", endpoint=url))
    assert (endpoint.trusted, endpoint.loopback) == (trusted, loopback)


def test_trust_does_not_extend_to_the_address_in_a_recording():
    profile = Profile(target="", trust_endpoint=True)
    assert not find_endpoint("ces", "us", profile, "https://example.com").trusted


@pytest.mark.parametrize(
    ("target", "settings", "words"),
    [
        (APP, {"api_version": "v1alpha"}, "no v1alpha"),
        (APP, {"entry_agent": "Returns desk"}, "entry_agent"),
        (APP, {"quota_project": "a\nb"}, "quota_project"),
        (APP, {"endpoint": "localhost:8080"}, "must be an address"),
        (APP, {"endpoint": "https://a.googleapis.com@example.com"}, "no user name"),
        (APP, {"endpoint": "http://localhost:99999"}, "must be an address"),
        (APP, {"endpoint": "http://example.com", "trust_endpoint": True}, "unencrypted"),
        (DATA_AGENT, {"max_billed_bytes": 1}, "only with inline"),
        (DATA_AGENT, {"looker_client_id": Secret("id")}, "go together"),
        ("bq:p.d.t", {"stored_conversation": True}, "needs a data agent"),
        ("bq:p.d.t", {"chart_images": True}, "v1beta"),
        ("bq:p.d.t", {"location": "example.com/"}, "not a location"),
        ("bq:p.d.t", {}, "--project"),
        ("looker:m/e", {}, "looker_url"),
        ("looker:" + ",".join(["m/e"] * 6), {"looker_url": "https://l"}, "at most 5"),
    ],
)
def test_settings_that_cannot_work_are_refused(target, settings, words, monkeypatch):
    monkeypatch.setenv("CALLBOARD_ACCESS_TOKEN", "given-token")
    with pytest.raises(InputError, match=words):
        new_start(parse_target(target), Profile(target=target, **settings))


def test_heavy_modules_load_only_when_they_are_needed():
    program = f"""
import sys
from models.targets import parse_target
from tui.config import Profile
from tui.services.connect import connect, new_start

def loaded(*names):
    return [name for name in names if name in sys.modules]

for name in {(APP, DATA_AGENT)}:
    target, profile = parse_target(name), Profile(target=name)
    connect(target, profile, new_start(target, profile))
print(loaded("httpx", "pydantic", "google.auth"))
import tui.interpreter
tui.interpreter.tune()
import tui.services.transport.http
print(loaded("rich", "pygments", "google.auth"))
"""
    assert subprocess.check_output([sys.executable, "-c", program]).split() == [b"[]", b"[]"]
