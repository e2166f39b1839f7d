"""JUnit, JSON, the page and the progress bar."""

import json
import signal
import subprocess
import threading
from pathlib import Path
from xml.etree import ElementTree

import numpy
import pytest
import soundfile

from tests.scenarios.replies import result
from tests.suites.test_running import HI, sheet
from tests.support.command import CALLBOARD
from tests.support.frames import said, sql
from tests.support.server import APP, DATA_AGENT
from tests.support.terminal import Terminal


def junit_cases():
    cases = ElementTree.parse("j.xml").iter("testcase")
    return {c.get("name"): [x.tag for x in c if x.tag != "system-out"] for c in cases}


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_a_signal_leaves_the_reports_of_this_run(write, agent, server, number):
    stalled, release = threading.Event(), threading.Event()

    def reply(text):
        if text == "B":
            stalled.set()
            release.wait(60)
        return "OK"

    agent(reply)
    write("j.xml", "An earlier run")
    options = "--junit", "j.xml", "--report", "r.html", "--format", "json", "--endpoint", server.url
    command = CALLBOARD, "check", APP, write("q.csv", sheet(*"ABC")), *options
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert stalled.wait(60)
        process.send_signal(number)
        printed = process.communicate()[0]
    release.set()
    assert junit_cases()["The run as a whole"] == ["error"]
    assert "stopped before its end" in Path("r.html").read_text("utf-8")
    if number != signal.SIGKILL:
        report = json.loads(printed)
        assert (process.returncode, report["finished"]) == (128 + number, False)
        assert [case["title"] for case in report["cases"]] == ["A"]
        assert junit_cases()["A"] == []


@pytest.mark.parametrize(("target", "text"), [(APP, "[[turn]\n"), ("no-such-profile", HI)])
def test_a_bad_file_or_target_replaces_the_earlier_report(check, write, target, text):
    write("j.xml", "An earlier run")
    refused = check(write("a.toml", text), "--junit", "j.xml", "--format", "json", target=target)
    assert (refused.exit_code, junit_cases()) == (2, {"The run as a whole": ["error"]})
    assert json.loads(refused.stdout)["problem"] in refused.stderr


def test_a_report_never_replaces_a_test(check, write):
    assert check("--report", write("a.yaml", "keep"), write("b.toml", HI)).exit_code == 2
    assert Path("a.yaml").read_text("utf-8") == "keep"


def test_junit_tells_flaky_unjudged_and_skipped_from_passed(check, write, agent):
    replies = iter(["OK", "No", "OK", "OK"])
    agent(lambda _: next(replies))
    write("q.csv", "question,answer\nFlaky,ok\nProse,It says that all is well\nBlank,\n")
    done = check("q.csv", "--repeat", 2, "--min-pass", "50%", "--junit", "j.xml")
    assert done.exit_code == 4
    assert junit_cases() == {"Flaky": ["flakyFailure"], "Prose": ["skipped"], "Blank": ["skipped"]}


def test_the_page_holds_each_part_of_a_case_as_text(check, write, server):
    rows = ({"region": f"R{number}"} for number in range(300))
    server.reply([sql("SELECT region_code"), *result(*rows), said("It is `<script>`.")])
    write("q.csv", "question,answer\n<b>Where?</b>,<i>North\n")
    assert check("q.csv", "--report", "r.html", "--no-save", target=DATA_AGENT).exit_code == 1
    page = Path("r.html").read_text("utf-8")
    for part in ("&lt;b&gt;Where?", "&lt;i&gt;North", "It is &lt;script&gt;.", "region_code"):
        assert part in page
    assert ">R199</td>" in page
    assert "The first 200 of 300 rows" in page
    assert not any(tag in page for tag in ("<script", "<b>", "<i>", "<link", "R299"))


def test_a_failing_wav_turn_shows_what_was_heard(cli, write):
    soundfile.write("a.wav", numpy.sin(numpy.arange(6000) / 5) / 2, 22_050)
    done = cli(
        "check", "demo:support", write("a.toml", '[[turn]]\nwav="a.wav"\nexpect.contains="x"')
    )
    heard = next(line for line in done.stdout.splitlines() if line.startswith("    heard"))
    assert heard.split(maxsplit=1)[1] in cli("export", "last", "--format", "txt").stdout


def test_a_terminal_shows_progress_and_is_left_with_the_results_alone(write, agent, server):
    release = threading.Event()
    agent(lambda text: "No" if text == "A" else release.wait(60) and "OK")
    command = CALLBOARD, "check", APP, write("q.csv", sheet(*"AB")), "--endpoint", server.url
    with Terminal(*command) as terminal:
        terminal.wait_for("█" * 12 + "░" * 12 + " 1 of 2, 1 failed")
        release.set()
        terminal.wait_for("1 passed, 1 failed")
        assert "█" not in terminal.text
