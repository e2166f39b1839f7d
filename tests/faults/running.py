import asyncio
import re
from contextlib import closing

from click.testing import CliRunner

from tui.cli.main import callboard
from tui.files import data_folder
from tui.storage.store import Store

CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


async def command(*arguments):
    """In this process, which is far quicker than a new one. A crash is raised."""
    runner = CliRunner()
    return await asyncio.to_thread(runner.invoke, callboard, arguments, catch_exceptions=False)


def stored_kinds():
    store = Store(data_folder() / "sessions.db")
    with closing(store.database):
        return [record.kind for record in store.open(store.find("last").id).read()]
