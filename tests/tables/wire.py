"""Look-alike responses, and the real app on a loopback server that gives them."""

import os
from contextlib import asynccontextmanager
from unittest.mock import patch

from tests.support.screen import open_screen
from tests.support.server import DATA_AGENT
from tests.support.waiting import until


def data(**part):
    return {"systemMessage": {"data": part}}


def result(source, name="result"):
    fields = [{"name": column.name, "type": column.type} for column in source.columns]
    return data(result={"name": name, "schema": {"fields": fields}, "data": source.rows})


@asynccontextmanager
async def after_turn(server, frames, target=DATA_AGENT, **options):
    server.reply(frames)
    with patch.dict(os.environ, CALLBOARD_ACCESS_TOKEN="a-secret-token"):
        async with open_screen(target, endpoint=server.url, no_save=True, **options) as screen:
            await screen.say("first question")
            await screen.settled(1)
            yield screen


async def copied(screen, *keys):
    before = screen.app.clipboard
    await screen.press(*keys)
    await until(lambda: screen.app.clipboard != before, explain=lambda: screen.text)
    return screen.app.clipboard
