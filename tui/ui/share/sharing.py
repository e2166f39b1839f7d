"""Opens and revokes the live page's links for the screen, and gives each visitor a tab."""

import asyncio
import itertools
from collections.abc import Iterator
from typing import Literal, TypeAlias

from models.errors import CallboardError
from tui.conversation.audience import agent_name
from tui.core.session import Session
from tui.render.lines import WARNING, Line
from tui.render.wording import count
from tui.share.address import Address
from tui.share.server import PageServer
from tui.share.trying import TryLink
from tui.share.watching import WatchLink
from tui.ui.session.tabs import Tabs
from tui.ui.widgets.dialogs import show_toast

LinkName: TypeAlias = Literal["watch", "try"]


class Sharing:
    """The server listens only while a link is open."""

    answers_tools = True

    def __init__(self, tabs: Tabs) -> None:
        self.watch: WatchLink | None = None
        self.trying: TryLink | None = None
        self.visitor_numbers: Iterator[int] = itertools.count(1)
        self._tabs = tabs
        self._settings = tabs.opener.workspace.config.share
        self._server: PageServer | None = None
        self._changing = asyncio.Lock()

    @classmethod
    def of(cls, tabs: Tabs) -> "Sharing":
        """Return the screen's one instance."""
        front_ends = tabs.front_ends
        if not (found := next((one for one in front_ends if isinstance(one, cls)), None)):
            front_ends.append(found := cls(tabs))
        return found

    @property
    def is_local(self) -> bool:
        return bool(self._server and self._server.address.is_local)

    def url(self, name: LinkName) -> str:
        """Return a link's address, or "" if it is closed."""
        link = self.watch if name == "watch" else self.trying
        return self._server.url(link) if link and self._server else ""

    async def open_watch(self, session: Session) -> None:
        """Have the Watch link follow this session, and open that link if it is closed."""
        if session.conversation.start.visitor:
            raise CallboardError("A visitor's session is for the host alone to see.")
        async with self._changing:
            server, around = await self._listening(), self._tabs.around
            if self.watch:
                self.watch.follow(session)
            else:
                most = self._settings.max_browsers
                self.watch = WatchLink(session, around.charts, most, around.redraw_bars)
                server.links.append(self.watch)
        around.redraw_bars()

    async def open_try(self, session: Session) -> None:
        """Let visitors talk to this session's agent, unless the Try link is open already."""
        opener, around = self._tabs.opener, self._tabs.around
        agent = opener.agent_of(session).adjusted(title=agent_name(session.conversation.start))
        async with self._changing:
            server = await self._listening()
            if not self.trying:
                self.trying = TryLink(agent, opener, around.charts, self)
                server.links.append(self.trying)
        around.redraw_bars()

    async def revoke(self, name: LinkName) -> None:
        """End a link for good. Its visitors' tabs stay."""
        async with self._changing:
            server, link = self._server, self.watch if name == "watch" else self.trying
            if not (server and link):
                return
            server.links.remove(link)
            if name == "watch":
                self.watch = None
            else:
                self.trying = None
            await link.revoke()
            if not server.links:
                self._server = None
                await server.aclose()
        self._tabs.around.redraw_bars()

    async def _listening(self) -> PageServer:
        if not self._server:
            server = PageServer(await asyncio.to_thread(Address, self._settings))
            await server.start()
            self._server = server
        return self._server

    # What the screen asks of another front end.

    def status(self) -> Line:
        parts = []
        if self.watch:
            in_front = self._tabs.front and self._tabs.front.session is self.watch.session
            parts.append(
                f"{len(self.watch.feed.viewers)} watching" + " another tab" * (not in_front)
            )
        if self.trying:
            parts.append(count(len(self.trying.visitors), "visitor"))
        return [(f"● Shared: {', '.join(parts)}", WARNING)] if parts else []

    def uses(self, session: Session) -> bool:
        visited = (visitor.session for visitor in self.trying.visitors) if self.trying else ()
        return bool(self.watch and self.watch.session is session) or session in visited

    def move_on(self, old: Session, new: Session) -> None:
        if self.watch and self.watch.session is old:
            self.watch.follow(new)

    def turn_page(self, session: Session, direction: int) -> None:
        if self.watch and self.watch.session is session:
            self.watch.turn_page(direction)

    async def aclose(self) -> None:
        await self.revoke("try")
        await self.revoke("watch")

    # What the Try link asks of its operator.

    async def show_visitor(self, session: Session) -> None:
        await self._tabs.add_behind(session)

    async def close_visitor(self, session: Session) -> None:
        for view in [view for view in self._tabs.views if view.session is session]:
            await self._tabs.close(view)

    def notify(self, text: str, is_detail: bool = False) -> None:
        around = self._tabs.around
        if not (is_detail and around.on_stage):
            show_toast(around.prompt.app, text)
