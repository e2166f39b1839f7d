"""Serves a Try link with no screen, until it is cancelled."""

import asyncio
import itertools
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, closing

from models import events as ev
from tui.core import changes
from tui.core.agents import Agent
from tui.core.opening import SessionOpener
from tui.core.session import Session
from tui.core.workspace import Workspace
from tui.render.charts import ChartRenderer
from tui.share.address import Address
from tui.share.server import PageServer
from tui.share.trying import TryLink


class _Unattended:
    answers_tools = False

    def __init__(self, report: Callable[[str], None]) -> None:
        self.visitor_numbers: Iterator[int] = itertools.count(1)
        self._report = report
        self._sessions: set[Session] = set()

    async def show_visitor(self, session: Session) -> None:
        self._sessions.add(session)
        name = session.conversation.start.visitor
        session.subscribe(lambda change: self._report_problems(session, change))
        self.notify(f"{name} has session {session.id}." if session.id else f"{name} has come.")

    async def close_visitor(self, session: Session) -> None:
        self._sessions.discard(session)
        await session.aclose()

    def notify(self, text: str, is_detail: bool = False) -> None:
        self._report(text)

    async def aclose(self) -> None:
        await asyncio.gather(*map(self.close_visitor, list(self._sessions)))

    def _report_problems(self, session: Session, change: changes.Change) -> None:
        """Say what went wrong, since the visitor is not told."""
        problems = []
        match change:
            case changes.Logged(events):
                problems = [str(one.failure) for one in events if isinstance(one, ev.Failed)]
            case changes.Remark(text):
                problems = [text]
            case changes.AnswerNeeded():
                waiting = session.tools.open_calls
                problems = [one.note or f"{one.call.name} has no answer." for one in waiting[-1:]]
        for problem in problems:
            self.notify(f"{session.conversation.start.visitor}: {problem}")


async def serve_try(
    workspace: Workspace,
    agent: Agent,
    address: Address,
    listening: Callable[[str], None],
    report: Callable[[str], None],
) -> None:
    """Serve the link. Call `listening` with it, and `report` with each note for the operator."""
    async with AsyncExitStack() as stack:
        charts = stack.enter_context(closing(ChartRenderer()))
        operator, server = _Unattended(report), PageServer(address)
        link = TryLink(agent, SessionOpener(workspace), charts, operator)
        for close in (operator.aclose, server.aclose, link.revoke):
            stack.push_async_callback(close)
        server.links.append(link)
        await server.start()
        listening(server.url(link))
        await asyncio.Future()
