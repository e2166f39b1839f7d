"""Answers a question with the frames in FOLDER/QUESTION.jsonl, until its input closes.

Any other request gets the file that is named after the last part of its address.
It has a process of its own, so that it never waits for the benchmark's interpreter.
"""

import re
import sys
import time
import traceback
from http.server import ThreadingHTTPServer
from pathlib import Path

from tests.support.server import Response, Server

FRAMES_A_SECOND = {"paced": 200, "slow": 20}  # by question; any other is answered at once
DELAY_SECONDS = 0.25


def _turn(request):
    body = request.json
    latest = body["messages"][-1]["userMessage"] if "messages" in body else body["inputs"][-1]
    question = latest.get("text", "answered")  # a tool's answer has no text
    question = re.sub(r" \d+$", "", question)  # the cases of a suite are numbered
    if question == "delayed":
        time.sleep(DELAY_SECONDS)
    return Response(_array(_frames(question), FRAMES_A_SECOND.get(question)))


def _resource(request):
    try:
        return Response(_frames(request.path.partition("?")[0].rpartition("/")[2])[0])
    except FileNotFoundError:
        return Response({"error": {"code": 404, "message": "Not served."}}, 404)


def _frames(name):
    return (Path(sys.argv[1]) / f"{name}.jsonl").read_bytes().split(b"\n")


def _array(frames, rate):
    started = time.perf_counter()
    for number, frame in enumerate(frames):
        if rate:
            time.sleep(max(started + number / rate - time.perf_counter(), 0))
        yield from Response((b"," if number else b"[") + frame + b"\n").chunks()
    yield b"]"


def _report_error(*_):
    if not isinstance(sys.exception(), ConnectionError):  # clients are killed once they are timed
        traceback.print_exc()


if __name__ == "__main__":
    ThreadingHTTPServer.handle_error = _report_error
    ThreadingHTTPServer.request_queue_size = 64  # a full queue makes a client wait for a second
    with Server() as server:
        server.routes = {
            ":chat": _turn,
            ":streamRunSession": _turn,
            "": _resource,
        }
        print(server.url, flush=True)
        sys.stdin.read()
