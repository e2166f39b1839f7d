"""`check` beside promptfoo, on one-turn cases that each expect one word."""

import json
import os
import subprocess
from functools import partial
from time import perf_counter

from benchmarks import frames, peers
from benchmarks.figures import Figure, Row, interleave
from benchmarks.server import DELAY_SECONDS
from tests.support.server import APP

CASES = 200
JOBS = 16
WORD = "shipped"


def check(lab):
    for question in ("instant", "delayed"):
        lab.serve(question, frames.streamed(f"Your order has **{WORD}**, and arrives on Friday."))
    promptfoo = peers.node_program("promptfoo")

    def ours(question, cases=CASES):
        sheet = lab.folder / "cases.csv"
        rows = (f"{question} {number},{WORD}\n" for number in range(cases))
        sheet.write_text("".join(["Question,Expected answer\n", *rows]), "utf-8")
        command = lab.callboard("check", APP, sheet, "--jobs", str(JOBS))
        return _measured(lab, command, f"{cases} passed")

    def theirs(question):
        config = lab.folder / "promptfooconfig.json"
        config.write_text(json.dumps(_promptfoo_config(lab.url, question)), "utf-8")
        options = "--no-cache", "--no-table", "--no-progress-bar", "-j", str(JOBS)
        # With its telemetry off it still reports that fact. As its proxy, our server refuses that.
        command = "env", f"HTTPS_PROXY={lab.url}", promptfoo, "eval", "-c", config, *options
        return _measured(lab, command, f"{CASES} passed")

    def both(question):
        return interleave(lab.runs, partial(ours, question), partial(theirs, question))

    lab.new_home()
    ours("instant"), theirs("instant")  # a first run creates each program's store
    (seconds, _), (their_seconds, _) = both("delayed")
    work = f"Check {CASES} cases of {DELAY_SECONDS} s, {JOBS} at a time"
    limit = Figure(-(-CASES // JOBS) * DELAY_SECONDS)
    yield Row(work, seconds, "the limit", limit, "≤ 1.3x", "≤ 1.1x")
    yield Row(work, seconds, "promptfoo", their_seconds)
    (seconds, memory), (their_seconds, their_memory) = both("instant")
    yield Row(f"Check {CASES} instant cases", seconds, "promptfoo", their_seconds, "3x")
    yield Row("Peak memory of that check", memory, "promptfoo", their_memory, "3x", unit="MB")
    sides = (partial(ours, "instant", cases) for cases in (10 * CASES, CASES))
    (many, _), (few, _) = interleave(lab.runs, *sides)
    many, few = many._replace(value=many.value / 10 / CASES), few._replace(value=few.value / CASES)
    yield Row(f"Each of {10 * CASES:,} instant cases", many, f"each of {CASES}", few, "≤ 1x")


def _promptfoo_config(url, question):
    provider = {
        "url": f"{url}/v1/{APP}/sessions/one:streamRunSession",
        "method": "POST",
        "headers": {"Content-Type": "application/json"},
        "body": {"inputs": [{"text": "{{prompt}}"}]},
        "transformResponse": "json.flatMap(f => f.outputs).map(o => o.text ?? '').join('')",
    }
    tests = [
        {"vars": {"q": f"{question} {number}"}, "assert": [{"type": "contains", "value": WORD}]}
        for number in range(CASES)
    ]
    return {"prompts": ["{{q}}"], "providers": [{"id": "http", "config": provider}], "tests": tests}


def _measured(lab, command, proof):
    """Return the seconds that a command takes, and its peak memory in MB."""
    started = perf_counter()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, **pipes, **lab.surroundings) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0 and proof in printed, printed[-2000:]
    return perf_counter() - started, usage.ru_maxrss / 1024
