"""Every feature through every interface, at its usual size and at ten times that."""

import subprocess
from contextlib import suppress
from functools import partial
from random import Random
from time import perf_counter
from typing import NamedTuple

import psutil

from benchmarks import stores
from benchmarks.figures import AtLeast
from benchmarks.lab import warmed
from benchmarks.screen import CLICK_PROMPT
from benchmarks.subjects import SUBJECTS
from benchmarks.usage import peak_megabytes
from tests.support.command import CALLBOARD
from tests.support.server import APP

CAP_SECONDS = 20
FORMATS = "txt", "md", "html", "recording", "scenario"
SURVEYS = [*SUBJECTS, "session", "store"]
EMPTY_PROMPT = CLICK_PROMPT, "\x05\x15"


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    echo: float | None = None


def survey(lab, name):
    if name == "store":
        title, tour = "1,000 stored sessions", partial(_store, lab)
    elif name == "session":
        title, tour = "100 messages", partial(_long_session, lab)
    else:
        title, tour = SUBJECTS[name].title, partial(_reply, lab, SUBJECTS[name])
    usual, large = (dict(tour(Random(name), scale)) for scale in (1, 10))
    return [(title, interface, usual[interface], large[interface]) for interface in usual]


def _reply(lab, subject, random, scale):
    for question, reply in subject.replies(random, subject.size * scale).items():
        lab.serve(question, reply)
    lab.new_home()
    with lab.chat(subject.target) as screen:
        warmed(screen, "hello" if subject.target == APP else "greet")
        for name, *step in subject.steps:
            yield name, _step(screen, *step)
    lab.new_home()
    for format in subject.ask_formats:
        ask = lab.callboard("ask", subject.target, "go", "--format", format, *subject.ask_flags)
        yield f"ask {format}", _command(lab, *ask)
    yield from _stored(lab, subject.last_word)
    yield "check", _command(lab, *lab.callboard("check", subject.target, "export.scenario"))


def _long_session(lab, random, scale):
    lab.new_home()
    session = [*stores.exchanges(random, 50 * scale - 1), ("Is that all?", "FINISHED")]
    stores.fill(lab, [session]).database.close()
    yield from _stored(lab, "FINISHED")


def _store(lab, random, scale):
    lab.new_home()
    sessions = (stores.exchanges(random, 1) for _ in range(1000 * scale))
    stores.fill(lab, [[("The OLDEST needle", "Found.")], *sessions]).database.close()
    yield "sessions", _command(lab, CALLBOARD, "sessions")
    yield "sessions, all", _command(lab, CALLBOARD, "sessions", "--limit", "0")
    yield "sessions WORD", _command(lab, CALLBOARD, "sessions", "needle")
    with lab.chat() as screen:
        warmed(screen)
        for name, keys, word in (("list", "\x0f", "1 turn"), ("search", "needle", "OLDEST")):
            seconds = screen.press(keys, word)
            yield f"screen: {name}", Cost(seconds, peak_megabytes(screen.process))
            screen.settle()


def _stored(lab, last_word):
    for format in FORMATS:
        export = "export", "last", "--format", format, "--traces", "-o", f"export.{format}"
        yield f"export {format}", _command(lab, CALLBOARD, *export)
    with lab.screen(CALLBOARD, "replay", "export.recording", "--instant") as screen:
        seconds = screen.shown(last_word, screen.started, CAP_SECONDS)
        yield "replay", Cost(seconds, peak_megabytes(screen.process))  # it has no prompt
    with lab.screen(*lab.callboard("resume")) as screen:
        screen.first_echo()
        seconds, delays = screen.type_until(last_word, screen.started, CAP_SECONDS)
        yield "resume", Cost(seconds, peak_megabytes(screen.process), max(delays))


def _step(screen, preparation, keys, word):
    """Time the keys, and type in the prompt from their first effect until their last."""
    screen.prepare(*EMPTY_PROMPT, *preparation)
    since = screen.send(keys)
    reaction = screen.shown("\x1b", since, CAP_SECONDS)
    seconds, delays = screen.type_until(word, since, CAP_SECONDS, lead=CLICK_PROMPT)
    return Cost(seconds, peak_megabytes(screen.process), max(reaction, *delays))


def _command(lab, *command):
    started, peak = perf_counter(), 0
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with psutil.Popen(command, **pipes, **lab.surroundings) as child:
        while perf_counter() < started + CAP_SECONDS:
            peak = max(peak, peak_megabytes(child))
            with suppress(subprocess.TimeoutExpired):
                printed, _ = child.communicate(timeout=0.03)
                if child.returncode:
                    raise RuntimeError(f"{command} failed:\n{printed[-2000:].decode()}")
                return Cost(perf_counter() - started, peak)
        child.kill()
    return Cost(AtLeast(CAP_SECONDS), peak)
