import subprocess
import sys

import pytest

HEAVY = {"pydantic", "httpx", "google", "numpy", "PIL", "sounddevice", "websockets", "vl_convert"}


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        ("tui.cli.main, tui.cli.screen, tui.ui.app", HEAVY | {"sqlite3"}),
        ("tui.cli.main, tui.cli.ask.command, tui.cli.ask.turns", HEAVY | {"textual"}),
    ],
)
def test_nothing_heavy_is_imported_before_it_is_needed(modules, unwanted):
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-P", "-c", code], text=True).split()
    assert unwanted.intersection(loaded) == set()
