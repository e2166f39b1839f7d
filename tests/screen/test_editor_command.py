import pytest

from tui.ui.widgets.other_programs import editor_command

CODE = r"C:\Program Files\VS Code\code.exe"


@pytest.mark.parametrize(
    ("setting", "windows", "command"),
    [
        (f'"{CODE}"', True, [CODE]),
        (f'"{CODE}" --wait', True, [CODE, "--wait"]),
        (f"'{CODE}' --profile=\"C# work\"", True, [CODE, "--profile=C# work"]),
        (r"\\server\tools\ed.exe", True, [r"\\server\tools\ed.exe"]),
        (r"/opt/my\ editor -c 'set tw=0'", False, ["/opt/my editor", "-c", "set tw=0"]),
    ],
)
def test_quotes_group_words_and_are_removed(setting, windows, command):
    assert editor_command(setting, windows) == command


def test_a_bare_path_may_hold_spaces_and_apostrophes(tmp_path):
    (program := tmp_path / "O'Brien's editor.exe").touch(0o700)
    assert editor_command(str(program), windows=True) == [str(program)]
