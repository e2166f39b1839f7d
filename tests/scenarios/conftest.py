import pytest

from tests.support.server import APP


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The current folder, where scenarios lie."""
    (tmp_path / "suite").mkdir()
    monkeypatch.chdir(tmp_path / "suite")
    return tmp_path / "suite"


@pytest.fixture
def check(cli, folder, server):
    """Check a scenario's text against the loopback server."""

    def run(text, *options, target=APP):
        (folder / "s.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return cli("check", target, "s.toml", "--endpoint", server.url, *options)

    return run


@pytest.fixture
def record(cli, server):
    """Ask the loopback server, and return the session as a scenario."""

    def run(*words, target=APP):
        cli("ask", target, *words, "--endpoint", server.url)
        exported = cli("export", "last", "--format", "scenario")
        assert exported.exit_code == 0, exported.stderr
        return exported.stdout

    return run
