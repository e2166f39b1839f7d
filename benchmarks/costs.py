"""What one step on the screen, one command or one visit to the live page costs."""

import json
import secrets
import subprocess
from contextlib import closing, suppress
from time import perf_counter
from typing import NamedTuple
from urllib.parse import urlsplit

import psutil
from websockets.sync.client import connect

from benchmarks.figures import AtLeast
from benchmarks.screen import CLICK_PROMPT, EMPTY_PROMPT
from benchmarks.usage import peak_megabytes

CAP_SECONDS = 40
DIFFERS, MAY_BE_CUT = 1, 4  # exit codes


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    echo: float | None = None


def step(screen, preparation, keys, word):
    """Time the keys, and type in the prompt from their first effect until their last."""
    screen.prepare(*EMPTY_PROMPT, *preparation)
    since = screen.send(keys)
    reaction = screen.shown("\x1b", since, CAP_SECONDS)
    seconds, delays = screen.type_until(word, since, CAP_SECONDS, lead=CLICK_PROMPT)
    return Cost(seconds, peak_megabytes(screen.process), max(reaction, *delays))


def press(screen, keys, word):
    """Time the keys where there is no prompt to type in, as in a dialog."""
    screen.settle()
    seconds = screen.shown(word, screen.send(keys), CAP_SECONDS)
    return Cost(seconds, peak_megabytes(screen.process))


def opening(lab, command, word, has_prompt=True):
    """Time a screen from its launch until the word shows."""
    with lab.screen(*command) as screen:
        if not has_prompt:
            seconds = screen.shown(word, screen.started, CAP_SECONDS)
            return Cost(seconds, peak_megabytes(screen.process))
        screen.first_echo()
        seconds, delays = screen.type_until(word, screen.started, CAP_SECONDS)
        return Cost(seconds, peak_megabytes(screen.process), max(delays))


def command(lab, *words, codes=(0, MAY_BE_CUT)):
    started, peak, output = perf_counter(), 0, lab.folder / "printed.txt"
    with (
        output.open("wb") as file,
        psutil.Popen(words, stdout=file, stderr=file, **lab.surroundings) as child,
    ):
        while perf_counter() < started + CAP_SECONDS:
            peak = max(peak, peak_megabytes(child))
            with suppress(psutil.TimeoutExpired):
                if child.wait(0.01) not in codes:
                    raise RuntimeError(f"{words} failed:\n{output.read_bytes()[-1000:].decode()}")
                return Cost(perf_counter() - started, peak)
        child.kill()
    return Cost(AtLeast(CAP_SECONDS), peak)


def visit(lab, target, question, word):
    """Time a visitor's question until the page is sent the word. No browser draws it."""
    share = lab.callboard("share", target, "--no-screen")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with psutil.Popen(share, text=True, **pipes, **lab.surroundings) as server:
        try:
            url = server.stdout.readline().split()[-1]
            address, origin = f"ws{url[4:]}socket", f"http://{urlsplit(url).netloc}"
            with closing(connect(address, origin=origin, proxy=None, max_size=None)) as socket:
                socket.send(json.dumps({"type": "hello", "key": secrets.token_hex(16)}))
                socket.recv(CAP_SECONDS)
                started = perf_counter()
                socket.send(json.dumps({"type": "send", "text": question}))
                while word.encode() not in socket.recv(CAP_SECONDS, decode=False):
                    pass
                return Cost(perf_counter() - started, peak_megabytes(server))
        finally:
            server.terminate()
