import subprocess
import sys
from graphlib import TopologicalSorter

import grimp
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


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("tui", "models", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert set(TopologicalSorter(imports).static_order()) == graph.modules
