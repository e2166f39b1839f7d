"""The commands in the developer's guide do what it says."""

import re
import shlex
from pathlib import Path

from click.testing import CliRunner

from tui.cli.main import callboard

GUIDE = (Path(__file__).parents[2] / "docs/guides/developer.md").read_text("utf-8")


def test_every_command_passes_but_the_check_of_the_candidate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("questions.csv").write_text(re.search(r"```csv\n(.*?)```", GUIDE, re.DOTALL)[1], "utf-8")
    ticket = re.search(r"^ticket=(.*)", GUIDE, re.MULTILINE)[1]
    script = GUIDE.replace("\\\n", "").replace("$ticket", ticket)
    commands = re.findall(r"^callboard (.*)", script, re.MULTILINE)
    codes = [CliRunner().invoke(callboard, shlex.split(line)).exit_code for line in commands]
    assert codes == [0, 0, 0, 1, 0]
