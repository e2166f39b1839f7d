"""Prints the seconds that it takes to read two sources, and then to compare them."""

import asyncio
import sys
from time import perf_counter

from tui import interpreter
from tui.compare.opening import find_side, open_comparison
from tui.core.flags import Flags
from tui.core.workspace import Workspace


async def compare(comparison):
    await comparison.begin(lambda _: None)
    await comparison.finish()


interpreter.tune()
started, workspace = perf_counter(), Workspace(Flags())
opened = open_comparison([find_side(name, workspace) for name in sys.argv[1:]], workspace)
read = perf_counter()
asyncio.run(compare(opened))
print(read - started, perf_counter() - read)
assert opened.exit_code == 1
