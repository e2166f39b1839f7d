import asyncio
import time

import psutil

from tests.support.processes import is_alive
from tests.support.waiting import until
from tui.core.tool_command import run_program


async def test_a_command_that_is_stopped_as_it_starts_takes_its_children_along(tmp_path):
    pid = tmp_path / "pid"
    command = ["sh", "-c", 'sleep 60 & echo $! > "$0.new"; mv "$0.new" "$0"; wait', str(pid)]
    running = asyncio.create_task(run_program("It", command, b"", 60))
    before = set(psutil.Process().children())
    while set(psutil.Process().children()) <= before:
        await asyncio.sleep(0)
    while not pid.exists():  # the loop is held, so that the start is still under way
        time.sleep(0.01)
    child = psutil.Process(int(pid.read_text("utf-8")))
    running.cancel()
    await until(lambda: running.cancelled() and not is_alive(child))
