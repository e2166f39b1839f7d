"""The open sessions: opens and closes them, and brings one to the front."""

import asyncio
from functools import partial
from typing import Literal, TypeAlias

from textual.widget import Widget

from tui.core.opening import Open, SessionOpener
from tui.core.session import Session
from tui.ui.session.replay_controls import ReplayControls
from tui.ui.session.surroundings import FrontEnd, Surroundings
from tui.ui.session.view import SessionView
from tui.ui.widgets.prompt import as_typed, is_command, message_in

Placing: TypeAlias = Literal["beside", "instead", "instead if idle"]


class Tabs:
    def __init__(
        self, opener: SessionOpener, around: Surroundings, body: Widget, entry: Widget
    ) -> None:
        """The views are mounted in `body`, and a replay's controls in `entry`, by the prompt."""
        self.front_ends: list[FrontEnd] = []
        self.opener, self.around = opener, around._replace(front_ends=self.front_ends)
        self.views: list[SessionView] = []
        self.front: SessionView | None = None
        self._body, self._entry = body, entry
        self._controls: dict[SessionView, ReplayControls] = {}
        self._changing = asyncio.Lock()

    @property
    def home(self) -> Widget:
        """What takes the keys when no pane does."""
        controls = self._controls.get(self.front) if self.front else None
        return controls if controls and not self.around.prompt.text else self.around.prompt

    def place_prompt(self) -> None:
        """Show a replay's controls in place of the prompt, except while a command is typed."""
        prompt, home = self.around.prompt, self.home
        had_focus = prompt.screen.focused is prompt
        prompt.display = home is prompt
        if self.front in self._controls:
            self._controls[self.front].display = home is not prompt
        if had_focus and home is not prompt:
            self.around.focus_home()

    async def settled_front(self) -> SessionView | None:
        """Return the view in front, once any session that is being opened is there."""
        async with self._changing:
            return self.front

    def keep_draft(self) -> None:
        """Give the session in front what the user has typed and not sent."""
        if self.front and not self._changing.locked():
            self.front.session.set_draft(self.around.prompt.unsent)

    async def load_earlier_prompts(self) -> None:
        """Fill the prompt's history from the store. An audience sees only this agent's."""
        prompt, front = self.around.prompt, self.front
        agent_key = front.session.agent_key if front and not front.shown.shows_details else None
        stored = await asyncio.to_thread(self.opener.workspace.store.prompts, agent_key)
        if front is self.front or agent_key is None:
            prompt.earlier[:0] = map(as_typed, stored)

    async def open(self, open: Open, placing: Placing = "instead if idle", typed: str = "") -> None:
        """Open a session and show it.

        `typed` is what the prompt held when the user asked for this. That stays with the session
        that was in front, and whatever has been typed since is meant for the new one.
        """
        async with self._changing:
            await self._show_new(await asyncio.to_thread(open, self.opener), placing, typed)
        self.keep_draft()

    async def adopt(self, session: Session) -> None:
        """Show a session that is open already, and has not begun."""
        async with self._changing:
            await self._show_new(session, "beside", "")
        self.keep_draft()

    async def add_behind(self, session: Session) -> SessionView:
        """Give a tab to a session that someone else will begin, and leave the front as it is."""
        async with self._changing:
            view = await self._mount(session)
        self.around.redraw_bars()
        return view

    async def show(self, view: SessionView, typed: str = "") -> None:
        async with self._changing:
            if view in self.views and view is not self.front:
                self._bring_forward(view, typed)
        self.keep_draft()

    async def close(self, view: SessionView, typed: str = "") -> None:
        """Close a tab, unless it is the only one."""
        async with self._changing:
            if view in self.views and len(self.views) > 1:
                if view is self.front:
                    index = self.views.index(view)
                    self._bring_forward(self.views[index - 1 if index else 1], typed)
                await self._discard(view)
        self.keep_draft()

    async def aclose(self) -> None:
        """Close every session, and keep what was typed. It works after the widgets have gone."""
        if self.front:
            self.front.session.set_draft(self.around.prompt.unsent)
        for front_end in self.front_ends:
            await front_end.aclose()
        views, self.views, self.front = self.views, [], None
        await asyncio.gather(*(view.close() for view in views))

    async def _show_new(self, session: Session, placing: Placing, typed: str) -> None:
        old = self.front
        if old and old.pinned and old.session.conversation.start.visitor:
            placing = "beside"
        with self._body.app.batch_update():  # no empty screen between two sessions
            view = await self._mount(session)
            if old and _is_idle(old) and placing != "beside" and _starts_over(old, view):
                typed = ""  # the draft goes along
            self._bring_forward(view, typed)
            replaced = old and (placing == "instead" or (placing != "beside" and _is_spare(old)))
            if old and replaced:
                for front_end in self.front_ends:
                    front_end.move_on(old.session, session)
                self.views.remove(view)
                self.views.insert(self.views.index(old), view)
                await self._discard(old)
        self._body.screen.refresh()  # a batch drops the paint of a dialog's closing
        await session.begin()

    async def _mount(self, session: Session) -> SessionView:
        view = SessionView(session, self.around)
        self.views.append(view)
        await self._body.mount(view)
        if view.replayer:
            controls = ReplayControls(view, view.replayer, partial(self._seek, view))
            self._controls[view] = controls
            await self._entry.mount(controls)
        return view

    def _bring_forward(self, view: SessionView, typed: str) -> None:
        prompt, old = self.around.prompt, self.front
        stays = typed if prompt.text.startswith(typed) and not view.replayer else prompt.text
        if old:
            old.typed_command = stays if is_command(stays) else ""
            old.session.set_draft(message_in(stays))
            old.go_behind()
        self.front = view
        if old and not view.shown.shows_details and old.session.agent_key != view.session.agent_key:
            prompt.earlier.clear()
            view.run_worker(self.load_earlier_prompts(), exit_on_error=False)
        own = as_typed(view.session.outbox.draft) or view.typed_command
        if (text := "\n".join(filter(None, (own, prompt.text[len(stays) :])))) != prompt.text:
            prompt.show(text)
        for owner, controls in self._controls.items():
            controls.set_in_front(owner is view)
        self.place_prompt()
        view.come_forward()
        self.around.focus_home()

    async def _discard(self, view: SessionView) -> None:
        await view.close()
        if view in self.views:  # the app may have closed them all meanwhile
            self.views.remove(view)
        if controls := self._controls.pop(view, None):
            await controls.remove()
        await view.remove()
        self.around.redraw_bars()

    async def _seek(self, view: SessionView, position: int) -> None:
        if view is await self.settled_front():
            await self.open(lambda opener: opener.seek(view.session, position), "instead")


def _is_idle(view: SessionView) -> bool:
    """Whether closing its session would interrupt nothing."""
    session = view.session
    return not (session.working or session.voice_call or session.tools.pending or view.pinned)


def _is_spare(view: SessionView) -> bool:
    """Whether it is idle, and closing it would put no unsent input out of sight."""
    return _is_idle(view) and not view.session.outbox.holds_input


def _starts_over(old: SessionView, new: SessionView) -> bool:
    """Whether the new session is an empty one with the same agent."""
    return (
        old.session.agent_key == new.session.agent_key and not new.session.conversation.turn.number
    )
