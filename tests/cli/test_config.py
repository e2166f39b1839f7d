from pathlib import Path

import pytest

from models.errors import InputError
from tests.support.command import run
from tests.support.frames import ces
from tests.support.server import APP, Server
from tui.config import load_config
from tui.core.flags import Flags
from tui.core.workspace import Workspace

EXAMPLE = Path(__file__).parents[2] / "config.example.toml"


def test_every_profile_of_the_example_can_start():
    flags = Flags()
    flags.config = EXAMPLE
    workspace = Workspace(flags)
    starts = [workspace.fresh_start(workspace.find_agent(n)) for n in workspace.config.profiles]
    assert [start.service for start in starts] == [
        "ces",
        "ces",
        "analytics",
        "analytics",
        "analytics",
    ]
    assert "your-client-secret" not in repr(workspace.config)


def test_a_file_as_windows_saves_it_reads_the_same(tmp_path):
    text = '[profiles.a]\ntarget = "demo:support"\nsystem_instruction = """\nx\ny"""\n'
    clean, saved = tmp_path / "clean.toml", tmp_path / "réglages 設定.toml"
    clean.write_text(text, encoding="utf-8")
    saved.write_bytes(b"\xef\xbb\xbf" + (text + "  \n\n").replace("\n", "\r\n").encode())
    assert load_config(saved) == load_config(clean)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('timezone = "UTC"', "line 7: profiles.b.timezone: unknown key. Did you mean `time_zone`?"),
        ('timeout = "long"', "line 7: profiles.b.timeout: Expected `float`"),
        ('thinking = "deep"', "line 7: profiles.b.thinking: 'deep' is not one of fast, thinking"),
        ("tools.t.comand = []", "profiles.b.tools.t.comand: unknown key. Did you mean `command`?"),
        ("looker_client_secret = 5", "line 7: profiles.b.looker_client_secret: Expected `str`"),
        ("title = ", "line 7"),
    ],
)
def test_a_fault_is_named_by_file_line_and_key(home, line, message):
    first = '[profiles.a]\ntarget = "x"\ntimeout = 5\nthinking = "fast"\n'
    path = home / "config.toml"
    path.write_text(f'{first}[profiles.b]\ntarget = "y"\n{line}\n', encoding="utf-8")
    with pytest.raises(InputError) as raised:
        load_config()
    assert str(path) in str(raised.value)
    assert message in str(raised.value)


def test_the_current_folder_is_never_read(tmp_path):
    for name in ("config.toml", "callboard.toml"):
        (tmp_path / name).write_text('[profiles.here]\ntarget = "demo:support"', encoding="utf-8")
    assert run("ask", "here", "Hello", cwd=tmp_path).returncode == 2
    assert run("--config", "config.toml", "ask", "here", "Hello", cwd=tmp_path).returncode == 0


def test_a_flag_outranks_the_file_and_inherits_no_trust(home, server):
    with Server() as trusted:
        (home / "config.toml").write_text(
            f'[profiles.p]\ntarget = "{APP}"\nendpoint = "{trusted.url}"\ntrust_endpoint = true\n'
            'credentials = "missing.json"\ngreeting = "hello"',
            encoding="utf-8",
        )
        server.reply(ces("Welcome"))
        server.reply(ces("Hi"))
        assert run("ask", "p", "Hi", "--endpoint", server.url).stdout == "Welcome\n\nHi\n"
        assert trusted.requests == []
    assert server.turns[0].json["inputs"] == [{"event": {"event": "hello"}}]
    assert "authorization" not in server.turns[0].headers


def test_the_shell_completes_commands_and_profiles(home, monkeypatch):
    (home / "config.toml").write_text('[profiles.shop]\ntarget = "demo:support"', encoding="utf-8")
    monkeypatch.setenv("_CALLBOARD_COMPLETE", "bash_complete")
    for words, expected in (("callboard res", "resume"), ("callboard chat sh", "shop")):
        monkeypatch.setenv("COMP_WORDS", words)
        monkeypatch.setenv("COMP_CWORD", str(words.count(" ")))
        assert run().stdout == f"plain,{expected}\n"


def test_doctor_reports_an_unknown_key_id(home):
    (home / "config.toml").write_text('[keys]\nhlep = "f12"', encoding="utf-8")
    ended = run("doctor", "demo:support")
    assert "[keys] has no `hlep`. Did you mean `help`?" in ended.stdout
    assert ended.returncode == 1
