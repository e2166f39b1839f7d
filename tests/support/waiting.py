import asyncio
import time


async def until(condition, timeout=20, explain=lambda: ""):
    """Wait for a condition and return its value. Fails when the time runs out."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"the condition never held\n{explain()}"
        await asyncio.sleep(0.01)
    return value
