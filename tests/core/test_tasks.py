import asyncio

from tui.core.tasks import Tasks


async def test_closing_cancels_what_still_runs():
    tasks = Tasks()
    waiting = tasks.start(asyncio.sleep(2))
    await tasks.aclose()
    assert waiting.cancelled()
