import os
import threading

import pytest
from click.testing import CliRunner
from hypothesis import settings

from tests.support.server import Server
from tui.cli.main import callboard

os.environ["NO_GCE_CHECK"] = "true"  # google-auth reads it once, as it is imported

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keep every test away from the user's files, credentials, sound card and network."""
    for name in list(os.environ):
        if name.startswith(("CALLBOARD_", "GOOGLE_", "PULSE_")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    for name in ("NO_COLOR", "DISPLAY", "WAYLAND_DISPLAY", "TMUX", "VISUAL", "EDITOR"):
        monkeypatch.delenv(name, raising=False)
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.chdir(tmp_path)  # a dialog saves to the current folder
    monkeypatch.setenv("CALLBOARD_HOME", str(folder))
    monkeypatch.setenv("CLOUDSDK_CONFIG", str(tmp_path / "gcloud"))
    monkeypatch.setenv("ALSA_CONFIG_PATH", os.devnull)
    return folder


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def gate():
    """An event that holds a response back until it is set, or the test is over."""
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture
def cli():
    """The command line in this process, which is far quicker than a new one."""
    return lambda *words: CliRunner().invoke(callboard, map(str, words), catch_exceptions=False)
