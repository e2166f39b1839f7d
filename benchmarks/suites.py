"""`check` beside promptfoo, on one-turn cases that each expect one word."""

import json
import subprocess
from functools import partial
from time import sleep

import psutil

from benchmarks import frames, peers
from benchmarks.figures import Figure, Row, interleave
from benchmarks.server import DELAY_SECONDS
from benchmarks.usage import peak_megabytes
from tests.support.server import APP

CASES = 200
JOBS = 16
WORD = "shipped"


def check(lab):
    for question in ("instant", "delayed"):
        lab.serve(question, frames.streamed(f"Your order has **{WORD}**, and arrives on Friday."))
    promptfoo = peers.node_program("promptfoo")

    def ours(question, cases=CASES, measure=_seconds):
        sheet = lab.folder / "cases.csv"
        rows = (f"{question} {number},{WORD}\n" for number in range(cases))
        sheet.write_text("".join(["Question,Expected answer\n", *rows]), "utf-8")
        command = lab.callboard("check", APP, sheet, "--jobs", str(JOBS))
        return measure(lab, command, f"{cases} passed")

    def theirs(question, measure=_seconds):
        config = lab.folder / "promptfooconfig.json"
        config.write_text(json.dumps(_promptfoo_config(lab.url, question)), "utf-8")
        options = "--no-cache", "--no-table", "--no-progress-bar", "-j", str(JOBS)
        # With its telemetry off it still reports that fact. As its proxy, our server refuses that.
        command = "env", f"HTTPS_PROXY={lab.url}", promptfoo, "eval", "-c", config, *options
        return measure(lab, command, f"{CASES} passed")

    def both(question, measure=_seconds):
        sides = (partial(side, question, measure=measure) for side in (ours, theirs))
        return interleave(lab.runs, *sides)

    lab.new_home()
    ours("instant"), theirs("instant")  # a first run creates each program's store
    seconds, their_seconds = both("delayed")
    work = f"Check {CASES} cases of {DELAY_SECONDS} s, {JOBS} at a time"
    limit = Figure(-(-CASES // JOBS) * DELAY_SECONDS)
    yield Row(work, seconds, "the limit", limit, "≤ 1.3x", "≤ 1.1x")
    yield Row(work, seconds, "promptfoo", their_seconds)
    seconds, their_seconds = both("instant")
    yield Row(f"Check {CASES} instant cases", seconds, "promptfoo", their_seconds, "3x")
    memory, their_memory = both("instant", _megabytes)
    yield Row("Peak memory of that check", memory, "promptfoo", their_memory, "3x", unit="MB")
    sides = (partial(ours, "instant", cases) for cases in (10 * CASES, CASES))
    many, few = interleave(lab.runs, *sides)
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


def _seconds(lab, command, proof):
    seconds, printed = lab.run(*command)
    assert proof in printed, printed[-2000:]
    return seconds


def _megabytes(lab, command, proof):
    """Measured in a run of its own, because watching a process slows it."""
    log, peak = lab.folder / "printed.txt", 0
    with log.open("wb") as file, subprocess.Popen(command, stdout=file, **lab.surroundings) as run:
        process = psutil.Process(run.pid)
        while run.poll() is None:
            peak = max(peak, peak_megabytes(process))
            sleep(0.01)
    assert proof in log.read_text("utf-8")
    return peak
