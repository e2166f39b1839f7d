"""The Try link: gives each browser a session of its own, within the link's limits."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from typing import Protocol

from models.errors import CallboardError
from tui.core.agents import Agent
from tui.core.opening import SessionOpener
from tui.core.session import Session
from tui.render.charts import ChartRenderer
from tui.share import files
from tui.share.limits import RefusalError
from tui.share.link import UNNAMED, Handler, Link
from tui.share.viewer import Viewer
from tui.share.visitor import NO_TURNS, Visitor

WARNING = "Visitors act with your credentials, data access and quota."


class Operator(Protocol):
    """The front end of the person who shares the link."""

    answers_tools: bool
    visitor_numbers: Iterator[int]  # the numbering continues when a link is opened again

    async def show_visitor(self, session: Session) -> None:
        """Take over a visitor's new session, and close it at the latest when the app ends."""

    async def close_visitor(self, session: Session) -> None: ...

    def notify(self, text: str, is_detail: bool = False) -> None:
        """Pass a sentence on to the operator. A detail is not for an audience to read."""


class TryLink(Link):
    def __init__(
        self, agent: Agent, opener: SessionOpener, charts: ChartRenderer, operator: Operator
    ) -> None:
        self._settings = opener.workspace.config.share
        super().__init__(self._settings.max_browsers)
        self.agent = agent
        self.title = agent.profile.title if agent.is_titled else UNNAMED
        self.turns_left = self._settings.max_turns
        self.answers_tools = operator.answers_tools
        self.notify = operator.notify
        self._opener, self._charts, self._operator = opener, charts, operator
        self._visitors: dict[str, Visitor] = {}  # by their browsers' keys
        self._opening = asyncio.Lock()

    @property
    def visitors(self) -> list[Visitor]:
        """The visitors whose sessions are open."""
        return [visitor for visitor in self._visitors.values() if visitor.has_open_session]

    @property
    def page(self) -> files.File:
        return files.page("try", self.title, self.agent.profile.colour)

    @asynccontextmanager
    async def join(self, key: str, viewer: Viewer) -> AsyncIterator[Handler]:
        if not (visitor := self._visitors.get(key)):
            visitor = self._visitors[key] = Visitor(self, self._charts)
        visitor.feed.add(viewer)
        try:
            if self.agent.profile.greeting:  # otherwise a session waits for its first message
                with suppress(CallboardError):  # their first message then gets the refusal
                    await visitor.open()
            yield visitor
        finally:
            visitor.leave(viewer)
            if not (visitor.feed.viewers or visitor.has_open_session):
                self._visitors.pop(key, None)
                visitor.close()

    def spend_turn(self) -> None:
        if not self.turns_left:
            raise RefusalError(NO_TURNS)
        self.turns_left -= 1
        if not self.turns_left:
            self.notify(f"The Try link has used its {self._settings.max_turns} turns.")
            for visitor in self._visitors.values():
                visitor.feed.refresh()

    async def open_session(self, visitor: Visitor) -> None:
        """Give a visitor a session, unless another of their pages has just done so."""
        async with self._opening:
            if visitor.session:
                return
            if not self.turns_left:
                raise RefusalError(NO_TURNS)
            await self._make_room()
            name = f"Visitor {next(self._operator.visitor_numbers)}"
            try:
                session = await asyncio.to_thread(self._opener.open_for_visitor, self.agent, name)
            except CallboardError as error:
                self.notify(f"A visitor's session could not be opened. {error}", is_detail=True)
                raise
            visitor.attach(session)
            await self._operator.show_visitor(session)

    async def revoke(self) -> None:
        await super().revoke()
        async with self._opening:
            self.turns_left = 0
            for visitor in self._visitors.values():
                visitor.close()

    async def _make_room(self) -> None:
        if len(self.visitors) < self._settings.max_visitors:
            return
        for key, visitor in self._visitors.items():
            if visitor.session and visitor.has_open_session and visitor.is_gone:
                del self._visitors[key]
                visitor.close()
                await self._operator.close_visitor(visitor.session)
                return
        raise RefusalError("Too many people are trying this at once. Please come back later.")
