"""The same as google_decode.py, through Callboard's service and translation."""

import asyncio
import sys
from time import perf_counter

from models.events import Result
from models.inputs import Say
from tui.core.flags import Flags
from tui.core.workspace import Workspace

flags = Flags()
flags.no_save = True
flags.endpoint, agent, text = sys.argv[1:]


async def main():
    workspace = Workspace(flags)
    session = workspace.new_session(workspace.find_agent(agent))
    for question in ("greet", text):
        started = perf_counter()
        session.send(Say(question))
        await session.idle()
    seconds = perf_counter() - started
    (found,) = (entry for entry in session.conversation.turn.entries if isinstance(entry, Result))
    print(len(found.table.rows), seconds)
    await session.aclose()


asyncio.run(main())
