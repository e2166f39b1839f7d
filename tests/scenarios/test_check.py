import json
import re
import threading
from xml.etree import ElementTree

import numpy
import pytest
import soundfile

from tests.scenarios.replies import GREETED, HI, calls, ends, responses, result, says, traced
from tests.support.server import APP, DATA_AGENT
from tests.transport.frames import HELLO, error, output

STOCK = traced({"toolCall": {"displayName": "stock", "args": {"n": 1, "at": {"a": 1, "b": None}}}})
TRANSFER = traced({"agentTransfer": {"displayName": "Billing"}})
SALES = result({"region": "North", "total": "1200"}, {"region": "South", "total": None})
ANSWER = '[[turn.answer]]\ntool = "lookup"\n'


@pytest.mark.parametrize(
    ("reply", "met", "unmet", "actual"),
    [
        (says("It’s  **1,042**."), 'contains = "it\'s 1042"', 'contains = "104"', "**1,042**"),
        (says("Yes."), 'contains_any = ["no", "yes"]', 'contains_any = ["no", "eh"]', "Yes."),
        (says("At 9:30."), r"matches = '\d:\d\d'", "matches = '^at'", "At 9:30."),
        (STOCK, 'calls = [{tool = "stock"}]', 'calls = [{tool = "price"}]', 'stock({"n":1,'),
        (
            STOCK,
            """calls = [{tool = "stock", args = '{"at": {"b": null}}'}]""",
            'calls = [{tool = "stock", args.n = true}]',
            'stock({"n":1,',
        ),
        (TRANSFER, 'transfer = "billing"', 'transfer = "Sales"', "a transfer to Billing"),
        (ends("done"), 'ends = "done"', 'ends = "escalated"', "the session ends: done"),
        (ends("done"), "ends = true", "ends = false", "the session ends: done"),
        (HELLO, "ends = false", "ends = true", "the session goes on"),
        (HELLO, "within = 30", "row_count = 0", "no table"),
        (SALES, 'columns = "Total"', 'columns = ["total", "year"]', "the columns region, total"),
        (SALES, "row_count = 2", "row_count = 3", "a row count of 2"),
        (SALES, "rows = [{total = 1200}]", 'rows = [{region = "South", total = 1200}]', '"North"'),
        (SALES, """rows = ['{"total": null}']""", 'rows = [{total = ""}]', '"total":"1200"'),
    ],
)
def test_each_expectation_passes_and_fails(check, server, reply, met, unmet, actual):
    options = {"target": DATA_AGENT} if reply is SALES else {}
    server.reply(reply)
    server.reply(reply)
    assert check(f"{HI}expect.{met}", **options).exit_code == 0
    failed = check(f"{HI}expect.{unmet}", **options)
    assert failed.exit_code == 1
    assert re.search(rf"expected  .+\n +actual    .*{re.escape(actual)}", failed.stdout)


def test_a_turn_is_judged_on_its_own_reply_and_a_failure_stops_the_scenario(check, server):
    server.reply(HELLO)
    server.reply(says("What?"))
    failed = check(GREETED * 3)
    assert "Turn 2 of 3" in failed.stdout
    assert "1 later turn not sent" in failed.stdout
    assert len(server.turns) == 2


def test_an_early_end_fails(check, server):
    server.reply(ends("escalated"))
    failed = check(HI + GREETED)
    assert (failed.exit_code, "ended the session: escalated" in failed.stdout) == (1, True)


def test_answers_are_used_in_order_and_the_last_repeats(check, server):
    for reply in (calls({}), calls({}), calls({}), HELLO):
        server.reply(reply)
    answers = f'{ANSWER}error = "Busy"\n{ANSWER}result.day = 2027-01-02\n'
    assert check(GREETED + answers).exit_code == 0
    day = [{"day": "2027-01-02"}]
    assert list(map(responses, server.turns[1:])) == [[{"error": "Busy"}], day, day]


def test_an_unanswered_call_exits_with_3(check, server):
    server.reply(calls({"id": 7}))
    left = check(GREETED)
    assert (left.exit_code, 'lookup({"id":7})' in left.stdout) == (3, True)


def test_a_time_limit_ends_a_stalled_turn(check, server):
    release = threading.Event()
    server.reply(iter([b"[" + json.dumps(output(text="Hello, I")).encode(), release]))
    failed = check("within = 0.5\n" + GREETED)
    release.set()
    assert (failed.exit_code, "over within 0.5 s" in failed.stdout) == (1, True)


def test_a_wait_for_quota_is_shown_and_is_outside_the_time_limit(check, server):
    server.reply(error(429, "Quota"), status=429, headers={"Retry-After": "2"})
    server.reply(HELLO)
    passed = check(GREETED + "expect.within = 1.9")
    assert passed.exit_code == 0
    assert re.search(r"Over quota. Sending again in \d s", passed.stderr)


def test_runs_are_stored_under_the_scenarios_title(check, cli, server):
    server.reply(says("Go away."))
    server.reply(HELLO)
    id = re.search(r"callboard replay (\w+)", check('title = "Manners"\n' + GREETED).stdout)[1]
    assert "replay" not in check(GREETED, "--no-save").stdout
    (stored,) = json.loads(cli("sessions", "--format", "json").stdout)
    assert (stored["id"], stored["title"]) == (id, "Check failed: Manners")
    assert "Go away." in cli("export", id, "--format", "txt").stdout


def test_junit_and_the_report_survive_whatever_is_said(cli, server, folder):
    for name in "abc":
        (folder / f"{name}.toml").write_text('title = "<\\u001b&"\n' + GREETED)
    server.reply(error(500, "Broken\x00"), status=500)
    server.reply(says("]]><x>\x1b[2J\x00\ud800\uffff\x9b"))
    server.reply(HELLO)
    names = "a.toml", "b.toml", "c.toml"
    done = cli("check", APP, *names, "--endpoint", server.url, "--junit", "out/j.xml")
    assert (done.exit_code, done.stdout.splitlines()[-1]) == (1, "1 passed, 2 failed")
    assert not re.search("[\x00\x1b\x9b]", done.output)
    suite = ElementTree.parse(folder / "out/j.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert "Broken" in suite[0].find("error").get("message")
    assert "]]><x>" in suite[1].find("failure").text
    assert [child.tag for child in suite[2]] == ["system-out"]


def test_a_wav_file_takes_a_call(cli, folder):
    (folder / "voice").mkdir()
    soundfile.write(folder / "voice/plants.wav", numpy.sin(numpy.arange(6000) / 5) / 2, 22_050)
    (folder / "voice/call.toml").write_text(
        '[[turn]]\nwav = "plants.wav"\nvariables.customer_name = "Ada"\n'
        'expect.contains = "lavender"\nexpect.within = 30\n'
        '[[turn]]\nsay = "Where is order 7?"\nexpect.contains = "shipped"\n'
        '[[turn.answer]]\ntool = "lookup_order"\nresult.status = "shipped"\n'
    )
    done = cli("check", "demo:support", "voice/call.toml")
    assert done.exit_code == 0, done.output
    assert "Voice call ended" in cli("export", "last", "--format", "txt").stdout
