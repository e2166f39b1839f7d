import re
import socket

import pytest
from click.testing import CliRunner

from tests.support.server import APP, Response
from tests.transport.frames import HELLO, error
from tui.cli.doctor import findings
from tui.cli.main import callboard


@pytest.fixture
def no_sound_check(monkeypatch):
    async def found(device, name):
        return findings.Found("Test card")

    monkeypatch.setattr(findings, "probe", found)


def doctor(*arguments):
    result = CliRunner().invoke(callboard, ["doctor", *arguments], catch_exceptions=False)
    states = re.findall(r"^(ok|note|problem) +(\w+)", result.stdout, re.MULTILINE)
    return result, {area: state for state, area in states}


def test_a_bare_machine_gets_advice_and_no_failure():
    result, states = doctor()
    assert result.exit_code == 0
    areas = ["config", "credentials", "access", "speaker", "microphone", "terminal"]
    assert states == dict.fromkeys(areas, "note") | dict.fromkeys(["store", "trust", "proxy"], "ok")
    assert "callboard init" in result.stdout
    assert "gcloud auth application-default login" in result.stdout


@pytest.mark.usefixtures("no_sound_check")
class TestWithSound:
    def test_a_healthy_default_profile_is_sent_no_message(self, server, home, key_file):
        (home / "config.toml").write_text(
            f'default = "a"\n[profiles.a]\ntarget = "{APP}"\nendpoint = "{server.url}"\n'
            f"trust_endpoint = true\ncredentials = '{key_file}'",
            encoding="utf-8",
        )
        server.routes[APP] = Response({"name": APP})
        result, states = doctor()
        assert [area for area, state in states.items() if state != "ok"] == ["terminal"]
        assert (result.exit_code, server.turns) == (0, [])
        assert "minted" not in result.output

    def test_one_who_may_only_chat_can_prove_it(self, server, home):
        server.reply(HELLO)
        result, states = doctor(APP, "--endpoint", server.url, "--send", "Hi")
        assert (result.exit_code, states["turn"]) == (0, "ok")
        assert (states["access"], len(server.turns)) == ("note", 1)
        assert not list(home.iterdir())

    def test_a_disabled_api_gets_its_command(self, server, monkeypatch):
        monkeypatch.setenv("CALLBOARD_ACCESS_TOKEN", "given-token")
        server.routes["/dataAgents"] = Response(
            error(403, "Off\x1b", {"reason": "SERVICE_DISABLED"}), 403
        )
        result, states = doctor("bq:p.d.t", "--endpoint", server.url, "--project", "mine")
        assert (result.exit_code, states["network"], states["access"]) == (1, "ok", "problem")
        assert "services enable geminidataanalytics.googleapis.com --project=mine" in result.stdout
        assert "\x1b" not in result.stdout

    def test_the_trust_and_the_proxy_are_named(self, tmp_path, monkeypatch):
        monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
        monkeypatch.setenv("HTTPS_PROXY", "me:planted@proxy.invalid:3128")
        shown = doctor()[0].stdout
        assert f"{tmp_path} (SSL_CERT_DIR)" in shown
        assert "http://proxy.invalid:3128 (from HTTPS_PROXY)" in shown
        assert "planted" not in shown
        monkeypatch.setenv("CURL_CA_BUNDLE", "missing.pem")
        result, states = doctor(APP, "--endpoint", "https://agent.invalid")
        assert (result.exit_code, states["trust"], states["proxy"]) == (1, "problem", "ok")

    def test_no_network(self):
        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            result, states = doctor(APP, "--endpoint", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        assert (result.exit_code, states["network"]) == (1, "problem")

    def test_a_fault_in_the_config(self, home):
        path = home / "config.toml"
        path.write_text('[profiles.a]\ntarget = "looker:m/e"', encoding="utf-8")
        result, states = doctor("demo:support")
        assert (result.exit_code, states["config"], states["access"]) == (1, "problem", "ok")
        path.write_text("bel = true", encoding="utf-8")
        result, states = doctor()
        assert (result.exit_code, states) == (2, {"config": "problem"})
        assert "`bell`" in result.stdout


def test_a_small_terminal_is_noticed(monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    for name, value in {"COLUMNS": "60", "LINES": "30"}.items():
        monkeypatch.setenv(name, value)
    assert "It is 60x30" in findings.check_terminal().text
