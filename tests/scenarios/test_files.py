import re
from pathlib import Path

import pytest

from tests.scenarios.replies import GREETED, HI, calls, responses
from tests.support.server import APP, DATA_AGENT
from tests.transport.frames import HELLO

ANSWER = GREETED + '[[turn.answer]]\ntool = "t"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "s.toml expects nothing"),
        ("within = 5\n" + HI + "expect.contains = []", "s.toml expects nothing"),
        ("version = 3\nfuture = 1", "line 1: version: this is version 3"),
        (GREETED + HI + 'expect.contain = "x"', "line 6: turn.2.expect.contain: unknown key"),
        (HI + 'expect.contains = " "', "line 3: turn.1.expect.contains: expected a text"),
        (HI + 'expect.matches = "("', "line 3: turn.1.expect.matches: not a regular"),
        (HI + "expect.within = inf", "line 3: turn.1.expect.within"),
        ("[[turn]]\nexpect.ends = true", "line 1: turn.1: a turn needs"),
        (GREETED + 'wav = "a.wav"', "`wav` takes a turn of its own"),
        (GREETED + '[[turn]]\ndtmf = "x"', "line 5: turn.2.dtmf: A keypad"),
        (GREETED + '[[turn]]\nwav = "s.toml"', "line 5: turn.2.wav: "),
        (GREETED + 'attach = "gone.png"', "line 4: turn.1.attach: cannot find"),
        (GREETED + 'attach = "a\\u0000"', "line 4: turn.1.attach: "),
        (ANSWER, "needs either `result` or `error`"),
        (ANSWER + 'command = ["ls"]', "line 6: turn.1.answer.1.command: unknown key"),
        (ANSWER + 'result = "shipped"', "line 6: turn.1.answer.1.result: expected a table"),
        (ANSWER + "result.x = nan", "JSON has no NaN"),
        pytest.param(ANSWER + "result" + ".a" * 300 + " = 1", "nested deeper", id="deep"),
        ("[[turn]", "s.toml is not valid TOML"),
        (GREETED.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_wrong_file_is_refused_with_its_place(check, server, text, message):
    refused = check(text)
    assert (refused.exit_code, refused.stdout, server.requests) == (2, "", [])
    assert message in refused.stderr


def test_nothing_is_sent_unless_every_file_suits_the_target(check, cli, server, folder):
    (folder / "event.toml").write_text(GREETED + 'event = "welcome"')
    refused = check(GREETED, "event.toml", "missing.toml", target=DATA_AGENT)
    assert "event.toml, line 4: turn.1.event" in refused.stderr
    assert "Cannot read missing.toml" in refused.stderr
    assert (refused.exit_code, server.requests) == (2, [])
    assert cli("sessions", "--format", "json").stdout.strip() == "[]"


def test_junit_never_replaces_a_scenario(check, folder):
    assert check(GREETED, "--junit", "s.toml").exit_code == 2
    assert (folder / "s.toml").read_text() == GREETED


@pytest.mark.parametrize("name", ["../notes.txt", "{outside}", "link.txt", ".private/notes.txt"])
def test_files_from_elsewhere_are_sent_only_when_allowed(check, server, folder, name):
    outside = folder.parent / "notes.txt"
    (folder / ".private").mkdir()
    for path in (outside, folder / ".private/notes.txt"):
        path.write_text("abc")
    if name == "link.txt":
        try:
            (folder / name).symlink_to(outside)
        except OSError:
            pytest.skip("this account may not make links")
    scenario = f"{GREETED}attach = '{name.format(outside=outside)}'"
    refused = check(scenario)
    assert (refused.exit_code, server.requests) == (2, [])
    server.reply(HELLO)
    advised = refused.stderr.partition("--allow-files ")[2].strip()
    assert check(scenario, "--allow-files", advised).exit_code == 0
    assert server.turns[0].json["inputs"][0]["blob"]["data"] == "YWJj"


def test_a_file_as_windows_saves_it_gives_the_same_requests(cli, server, folder):
    text = (
        '[[turn]] \nsay = """\nOne\ntwo"""\t\nexpect.contains = "hello" \n\n\n'
        "[[turn.answer]]\ntool = 'lookup'\nresult = '''\n{\"é\":\n null}\n'''  \n\n"
    )
    path = folder / "échec 試験.toml"
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    server.reply(calls({}))
    server.reply(HELLO)
    assert cli("check", APP, path, "--endpoint", server.url).stdout.startswith("PASS  échec 試験")
    assert server.turns[0].json["inputs"] == [{"text": "One\ntwo"}]
    assert responses(server.turns[1]) == [{"é": None}]


def test_the_manuals_example_passes(cli, folder):
    manual = (Path(__file__).parents[2] / "docs/scenarios.md").read_text(encoding="utf-8")
    (folder / "s.toml").write_text(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1])
    assert cli("check", "demo:support", "s.toml").exit_code == 0
