"""What every benchmark has: a scratch folder, a server, and programs kept to both."""

import copy
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random
from time import perf_counter

from benchmarks import frames, peers
from benchmarks.screen import Screen
from tests.support.server import APP

PROGRAMS = Path(__file__).with_name("programs")
CHECKOUT = Path(__file__).parents[1]
GREETED = "GREETED"


class Lab:
    def __init__(self, folder, runs):
        self.folder, self.runs = folder, runs
        self.checkout, self.python = CHECKOUT, Path(sys.executable)
        self.new_home()

    def __enter__(self):
        self._server = subprocess.Popen(
            [sys.executable, "-m", "benchmarks.server", self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.url = self._server.stdout.readline().strip()
        self.serve("hello", frames.streamed(f"Good **morning**. {GREETED}"))
        self.serve("greet", [frames.said(f"Good **morning**. {GREETED}")])
        self.serve("sales", [{"displayName": "sales"}])
        self.serve_app(Random(0))
        return self

    def __exit__(self, *_):
        self._server.communicate()

    def for_build(self, checkout):
        """The same lab for the Callboard of another checkout, which has a `.venv` with it."""
        other = copy.copy(self)
        other.checkout, other.python = checkout, checkout / ".venv/bin/python"
        other.new_home()
        return other

    @property
    def program(self):
        return self.python.with_name("callboard")

    def new_home(self, follow=True):
        """Programs from here on have an empty store.

        With `follow`, the chat draws all of a long answer as its peers do, up to the last word.
        """
        self.home = Path(tempfile.mkdtemp(dir=self.folder))
        # An older build always follows, and would refuse the key.
        if follow and "`follow`" in (self.checkout / "docs/config.md").read_text("utf-8"):
            (self.home / "config.toml").write_text("follow = true\n")

    def serve(self, question, reply):
        lines = (json.dumps(frame, ensure_ascii=False) for frame in reply)
        (self.folder / f"{question}.jsonl").write_text("\n".join(lines), "utf-8")

    def serve_app(self, random, agents=3, tools=10):
        for name, resource in frames.app(random, agents, tools).items():
            self.serve(name, [resource])

    @property
    def surroundings(self):
        """No program finds the user's files, credentials, proxy or sound card."""
        settings = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "CALLBOARD_HOME": str(self.home),
            "CALLBOARD_ACCESS_TOKEN": "benchmark",
            "NO_GCE_CHECK": "true",
            "ALSA_CONFIG_PATH": os.devnull,
        }
        return {"cwd": self.home, "env": settings | peers.OFFLINE}

    def screen(self, *command):
        return Screen(*command, **self.surroundings)

    def callboard(self, *arguments):
        return self.program, *arguments, "--endpoint", self.url

    def chat(self, target=APP):
        return self.screen(*self.callboard("chat", target))

    def stock_chat(self):
        return self.screen(sys.executable, PROGRAMS / "stock_chat.py", self.url)

    def run(self, *command, timeout=None):
        """The seconds that a command takes, and what it prints."""
        started = perf_counter()
        done = subprocess.run(command, capture_output=True, timeout=timeout, **self.surroundings)
        assert not done.returncode, done.stderr.decode()
        return perf_counter() - started, done.stdout.decode()

    def own_code(self, job, *arguments):
        """Run a job of programs/own_code.py in the build's own Python, and return its result."""
        surroundings = self.surroundings
        surroundings["env"]["PYTHONPATH"] = str(self.checkout)
        command = self.python, PROGRAMS / "own_code.py", job
        given = json.dumps(arguments).encode()
        return json.loads(subprocess.check_output(command, input=given, **surroundings))

    def fill(self, sessions):
        """Store sessions, each a list of questions with their answers."""
        self.own_code("fill", self.url, list(sessions))


def warmed(screen, greeting="hello"):
    """Take one short turn, so that the launch and the first connection are behind it."""
    screen.shown("Type a message", screen.started)
    screen.settle()
    screen.ask(greeting, GREETED)
    screen.settle()
    return screen
