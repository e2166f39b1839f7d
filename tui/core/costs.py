"""Looks up what a session's queries cost, and logs it so that no job is read twice."""

import asyncio

from models.errors import CallboardError
from models.events import Job, JobName
from tui.conversation.catalogue import Catalogue
from tui.conversation.log import Log


async def read_costs(log: Log, catalogue: Catalogue | None) -> str:
    """Log the cost of each job that has none yet. Return why some could not be read, or ""."""
    conversation = log.conversation
    entries = (entry for turn in conversation.turns for entry in turn.entries)
    names = dict.fromkeys(entry.name for entry in entries if isinstance(entry, Job) and entry.name)
    unread = [name for name in names if name not in conversation.costs]
    if not catalogue:
        return "A replay looks nothing up." if unread else ""

    async def read(name: JobName) -> str:
        try:
            log.add("cost", await catalogue.job_cost(name))
        except CallboardError as error:
            return " ".join(["A job could not be read.", *str(error).splitlines()])
        return ""

    problems = await asyncio.gather(*map(read, unread))
    await log.flush()
    return next(filter(None, problems), "")
