import pytest


@pytest.fixture
def configure(home, server):
    """Makes `agent` a profile for the test server."""

    def write(target, settings=""):
        text = f'[profiles.agent]\ntarget = "{target}"\nendpoint = "{server.url}"\n{settings}'
        (home / "config.toml").write_text(text, encoding="utf-8")

    return write
