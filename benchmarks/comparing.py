"""`compare` on long sessions and large results, and the keys while two answers stream."""

import json
import sys
from functools import partial
from random import Random
from statistics import median

from benchmarks import frames, texts
from benchmarks.figures import Row, interleave
from benchmarks.lab import PROGRAMS
from benchmarks.server import FRAMES_A_SECOND
from tests.support.server import APP

TURNS = 500
ROWS = 50_000


def compare(lab):
    lab.new_home()
    for work, bodies in (
        (f"two sessions of {TURNS} turns", _sessions(TURNS)),
        (f"two results of {ROWS:,} rows", _results(ROWS)),
    ):
        files = [lab.folder / f"{side}.json" for side in ("left", "right")]
        for file, body in zip(files, bodies, strict=True):
            file.write_text(json.dumps(body), "utf-8")
        command = sys.executable, PROGRAMS / "callboard_compare.py", *files
        ((reading, comparing),) = interleave(lab.runs, partial(_timed, lab, command))
        yield Row(f"Compare {work}", comparing, "reading them", reading, "1 s")
    text = texts.marked(texts.mixed(Random(20), 20_000))
    lab.serve("paced", chunks := frames.streamed(text))
    seconds = len(chunks) / FRAMES_A_SECOND["paced"]
    ((usual, worst),) = interleave(lab.runs, partial(_delays, lab, seconds))
    work = "Key echo beside two streams of 200 chunks a second"
    yield Row(f"{work}, median", usual, required="10 ms")
    yield Row(f"{work}, worst", worst, required="100 ms")


def _timed(lab, command):
    return tuple(map(float, lab.run(*command)[1].split()))


def _sessions(turns):
    """Every reply has other words on the two sides, and every tenth another figure."""
    for side in (0, 1):
        body, wording = [], Random(side)
        for number in range(turns):
            random = Random(number)
            result = frames.result(random, 30, columns=5)
            first = result[0]["systemMessage"]["data"]["result"]["data"][0]
            measure = list(first)[2]
            first[measure] = f"{float(first[measure]) + side * (number % 10 == 0):.2f}"
            answer = f"It is **{first[measure]}**. {texts.paragraph(wording, 400)}"
            body += [{"userMessage": {"text": f"Question {number}"}}, *frames.queried(random)]
            body += [*result, frames.said(answer)]
        yield body


def _results(rows):
    """The second has other names for its columns, its rows in another order, and 50 changed."""
    left = frames.result(Random(1), rows)
    found = json.loads(json.dumps(left[0]["systemMessage"]["data"]["result"]))
    for field in found["schema"]["fields"]:
        field["name"] += "_renamed"
    found["data"] = [{f"{k}_renamed": v for k, v in row.items()} for row in found["data"]]
    Random(2).shuffle(found["data"])
    for row in found["data"][:50]:
        row[found["schema"]["fields"][1]["name"]] = "-1"
    return left, [{"systemMessage": {"data": {"result": found}}}]


def _delays(lab, seconds):
    """Type for as long as the answers take, since the screen rests at their start."""
    lab.new_home()
    with lab.screen(*lab.callboard("compare", APP, APP, "--yes")) as screen:
        screen.shown("Type a message", screen.started)
        screen.settle()
        screen.ask("hello", "Same behaviour")
        screen.prepare("paced")
        since = screen.send("\r")
        screen.shown("Type a message", since)  # the prompt has been emptied
        _, delays = screen.type_until(texts.LAST, since, cap=seconds)
        return median(delays), max(delays)
