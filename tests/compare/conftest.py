import json

import pytest

from tests.scenarios.conftest import folder  # noqa: F401
from tests.support.server import APP, Server


class Agents:
    """Two loopback agents, with the profiles `old` and `new`."""

    def __init__(self, old, new, home):
        self.old, self.new, self._home = old, new, home
        self.configure()

    def configure(self, target=APP, old="", new=""):
        sides = ("old", self.old, old), ("new", self.new, new)
        profiles = (
            f'[profiles.{name}]\ntarget = "{target}"\nendpoint = "{server.url}"\n{extra}\n'
            for name, server, extra in sides
        )
        self._home.mkdir(exist_ok=True)
        (self._home / "config.toml").write_text("".join(profiles))

    def reply(self, old, new):
        self.old.reply(old)
        self.new.reply(new)


@pytest.fixture
def agents(server, home):
    with Server() as other:
        yield Agents(server, other, home)


@pytest.fixture
def compare(cli):
    """Run a comparison, and return its exit code and its JSON."""

    def run(*words):
        done = cli("compare", *words, "--format", "json")
        assert done.stdout, done.stderr
        return done.exit_code, json.loads(done.stdout)

    return run
