"""The Watch link: every browser sees the presenter's session, and none can act on it."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from models.values import JsonObject
from tui.conversation.audience import agent_name
from tui.core.session import Session
from tui.render.charts import ChartRenderer
from tui.share import files, messages
from tui.share.feed import Feed, is_working
from tui.share.limits import RefusalError
from tui.share.link import UNNAMED, Handler, Link
from tui.share.viewer import Viewer


class WatchLink(Link):
    def __init__(
        self,
        session: Session,
        charts: ChartRenderer,
        most_browsers: int,
        changed: Callable[[], None],
    ) -> None:
        """Follow a session, and call `changed` whenever a browser comes or goes."""
        super().__init__(most_browsers)
        self.feed = Feed(self._state, charts, for_visitor=False)
        self._changed = changed
        self._colour = ""
        self._pages = 0  # how far the presenter has paged in all; a browser scrolls by the change
        self.follow(session)

    def follow(self, session: Session) -> None:
        self.session = session
        self._colour = session.profile.colour or self._colour  # a rehearsal has no profile
        self.feed.follow(session)

    def turn_page(self, direction: int) -> None:
        """Scroll every watcher's page down or up by a screenful."""
        self._pages += direction
        self.feed.refresh()

    @property
    def page(self) -> files.File:
        return files.page("watch", self._title, self._colour)

    @asynccontextmanager
    async def join(self, key: str, viewer: Viewer) -> AsyncIterator[Handler]:
        self.feed.add(viewer)
        self._changed()
        try:
            yield self
        finally:
            self.feed.viewers.discard(viewer)
            self._changed()

    async def act(self, request: messages.Acting, viewer: Viewer) -> None:
        raise RefusalError("This link is only for watching.")

    def hear(self, pcm: bytes, viewer: Viewer) -> None:
        """Ignore a watcher's speech."""

    async def revoke(self) -> None:
        self.feed.close()
        await super().revoke()

    @property
    def _title(self) -> str:
        return agent_name(self.session.conversation.start) or UNNAMED

    def _state(self) -> JsonObject:
        session = self.session
        return {
            "title": self._title,
            "scripted": session.conversation.start.scripted,
            "pages": self._pages,
            "replay": session.opening.replayer is not None,
            "speaks": session.capabilities.voice,
            "working": is_working(session) and not session.closed,
            "ended": session.closed or session.conversation.ended is not None,
        }
