import subprocess
import sys

import pytest

HEAVY = {"pydantic", "httpx", "google", "numpy", "PIL", "sounddevice", "websockets", "vl_convert"}


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        ("tui.cli.main, tui.cli.chat, tui.ui.app", HEAVY | {"sqlite3"}),
        ("tui.cli.main, tui.cli.ask, tui.cli.asking", HEAVY | {"textual"}),
    ],
)
def test_nothing_heavy_is_imported_before_it_is_needed(modules, unwanted):
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-P", "-c", code], text=True).split()
    assert unwanted.intersection(loaded) == set()


def test_the_wire_is_read_without_the_modules_that_have_stand_ins():
    code = """
import sys, tui.interpreter
tui.interpreter.tune()
from models.wire.ces import SessionOutput
output = SessionOutput.read({"image": {"altText": "a fern"}}).message
print(output.image.alt_text, "importlib.metadata" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-P", "-c", code]) == b"a fern False\n"
