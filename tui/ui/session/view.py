"""One session on the screen: its chat and its side panes, kept up with the session's changes."""

import asyncio
from typing import Any

from textual.app import ComposeResult
from textual.widget import Widget

from models import events as ev
from tui.conversation.audience import AudienceView, FullView
from tui.core import changes
from tui.core.session import Session
from tui.render.reading_order import SHORT_TABLE_ROWS
from tui.ui.session.named_answers import NamedOffers
from tui.ui.session.side import Side
from tui.ui.session.sound import Sound
from tui.ui.session.surroundings import Surroundings
from tui.ui.transcript.widget import Transcript
from tui.ui.widgets.dialogs import show_toast
from tui.ui.widgets.frame_timer import FrameTimer
from tui.ui.widgets.prompt import as_typed

FRAME_SECONDS = 1 / 30
FLOOD_EVENTS = 40  # in one batch: more text than anyone can read as it passes
FLOOD_FRAME_SECONDS = 1 / 5
WIDE = 110  # columns from which the side stands beside the chat
LEAST_STACKED_ROWS = 18  # of the terminal; with fewer, half the view cannot hold an answer
LONG_TURN_SECONDS = 10


class SessionView(Widget):
    DEFAULT_CSS = """
    SessionView { height: 1fr; }
    SessionView.wide { layout: horizontal; }
    SessionView > Transcript { width: 1fr; }
    SessionView.wide > Side {
        width: 42%; max-width: 76; height: 1fr; padding: 0 1;
        border-top: none; border-left: solid $panel;
    }
    SessionView.wide > Side > #panes { margin-bottom: 1; }
    SessionView.filled > Side {
        width: 1fr; max-width: 100%; height: 1fr; padding: 0 2; border: none;
    }
    SessionView.filled > Transcript { display: none; }
    """

    def __init__(self, session: Session, around: Surroundings) -> None:
        """It starts behind the others: it draws and plays nothing until `come_forward`."""
        super().__init__()
        self.display = False
        self.session, self.around = session, around
        self.replayer = session.opening.replayer
        conversation = session.conversation
        self.shown = (
            AudienceView(conversation, for_presenter=True)
            if around.on_stage
            else FullView(conversation)
        )
        self.transcript = Transcript(
            session, self.shown, around.charts, around.on_stage, around.config.follow
        )
        self.side = Side(session, self.shown)
        self.sound = Sound(self, session, around.config.sound, around.volume, around.redraw_bars)
        self._offers = NamedOffers(session)
        self.lines_used = 0  # of the prepared ones
        self.typed_command = ""  # it is no draft, so the session does not keep it
        self.has_news = False  # a turn ended while this view was behind another
        self._answer_needed = False
        self._frames = FrameTimer(self, self._draw)
        self._session_closing: asyncio.Task[None] | None = None
        self._unsubscribe = session.subscribe(self._on_change)

    @property
    def pinned(self) -> bool:
        """Whether another front end uses its session, so that a new one must not replace it."""
        return any(front_end.uses(self.session) for front_end in self.around.front_ends)

    @property
    def choices(self) -> dict[str, ev.Choice]:
        """The choices that can be sent, by their numbers."""
        turn = self.transcript.offering
        offers = turn.entries if turn else []
        listed = (c for offer in offers if isinstance(offer, ev.Choices) for c in offer.choices)
        return {str(number): choice for number, choice in enumerate(listed, 1)}

    @property
    def waits_for_user(self) -> bool:
        """Whether a tool call needs an answer that nothing gives automatically."""
        return bool(self.session.tools.open_calls)

    @property
    def named_answers(self) -> list[str]:
        """The tool answers that the choice keys send, while the agent offers no choices."""
        return [] if self.choices else self._offers.names()

    def compose(self) -> ComposeResult:
        yield self.transcript
        yield self.side

    def come_forward(self) -> None:
        self.display, self.has_news = True, False
        self.set_class(self.app.size.width >= WIDE, "wide")
        self.sound.switch_on()
        self._frames.draw_now()

    def go_behind(self) -> None:
        self.display = False
        self.sound.switch_off()

    async def close(self) -> None:
        """Close the session, once however often it is asked. The widget stays until removed."""
        self._session_closing = self._session_closing or asyncio.create_task(self._close_session())
        await asyncio.shield(self._session_closing)

    async def _close_session(self) -> None:
        self._unsubscribe()
        self._frames.cancel()
        await asyncio.gather(self.session.aclose(), self.sound.aclose())

    def on_resize(self) -> None:
        self.set_class(self.size.width >= WIDE, "wide")
        self.side.fit()

    async def show_pane(self, name: str, focus: bool = True) -> Any:
        pane = await self.side.show(name)
        if focus and self.display:
            pane.take_focus()
        return pane

    async def send_named_answer(self, number: int) -> None:
        self._offers.send(number)
        await self._show_waiting_calls()  # the next call may need its form

    def close_side(self) -> None:
        if self.side.has_focus_within:
            self.around.focus_home()
        self.remove_class("filled")
        self.side.close()

    async def escape(self) -> None:
        """Stop the sound or a query, or else the turn, or else step back towards the prompt."""
        session = self.session
        if self.sound.stop() or session.sql.stop():
            return
        if session.busy:
            await session.stop()
        elif session.voice_call and session.conversation.turn.state == "running":
            self.sound.toggle_call()  # the only way to stop listening to a call
        elif self.has_class("filled"):
            self.remove_class("filled")
        elif self.has_focus_within:
            self.transcript.marked = None
            self.around.focus_home()
        else:
            self.close_side()

    def on_transcript_moved(self) -> None:
        self.around.redraw_bars()

    def _on_change(self, change: changes.Change) -> None:
        pause = FRAME_SECONDS
        match change:
            case changes.Logged(events):
                others = [event for event in events if not isinstance(event, ev.Text)]
                self.sound.play(others)
                for event in others:
                    self._on_event(event)
                if any(isinstance(event, ev.Completed) for event in others):
                    pause = 0
                elif len(events) > FLOOD_EVENTS:
                    pause = FLOOD_FRAME_SECONDS
            case changes.ActivityChanged():
                self.sound.follow_call()
            case changes.AnswerNeeded():
                if not self._answer_needed:
                    self._ring()
                self._answer_needed, pause = True, 0
            case changes.DraftReturned(text) if self.display:
                self.around.prompt.restore(as_typed(text))
            case changes.Remark(text, problem, detail) if self.shown.shows_details or not detail:
                show_toast(self.app, text, problem)
        if self.display:
            self._frames.draw_after(pause)
        elif not isinstance(change, changes.Logged) or self.session.voice_call:
            self.around.redraw_bars()  # only its tab shows, and streamed words do not change that

    def _on_event(self, event: ev.Event) -> None:
        if isinstance(event, ev.Sent | ev.Thought) and self.session.capabilities.data_results:
            self.around.charts.warm()  # it starts while the agent works
        if isinstance(event, ev.Result) and event.table.own:  # the user is waiting to see it
            self.transcript.follow_from_end()
        match event:
            case ev.Result(table) if not table.aside and len(table.rows) > SHORT_TABLE_ROWS:
                if self.has_class("wide") and not (self.around.on_stage or self.side.current):
                    self.call_later(self.show_pane, "data", False)
            case ev.Sent() if not self.replayer:
                self._leave_tools_pane()
            case ev.Completed() | ev.Failed():
                self.has_news = not self.display
                long = self.session.conversation.turn.seconds > LONG_TURN_SECONDS
                if long and not self.session.voice_call:
                    self._ring()

    def _leave_tools_pane(self) -> None:
        """Go back to the chat once the answers that the user gave have been sent."""
        answered = any(one.state == "sent" for one in self.session.tools.pending)
        if any(one.by_user for one in self.session.tools.pending) and answered:
            self.transcript.follow_from_end()
        if answered and self.side.current == "tools":
            if self.display:
                self.around.focus_home()
            if self.around.on_stage or self.has_class("filled") or not self.has_class("wide"):
                self.close_side()

    async def _show_waiting_calls(self) -> None:
        if self.around.on_stage and self.named_answers and not self._has_tool_problem():
            return  # one key answers it, so the audience need not see a form
        if self.session.tools.unanswered:
            if self.app.size.height < LEAST_STACKED_ROWS:  # this view may have no size yet
                self.add_class("filled")
            self.transcript.rest = None  # the call that waits is at the end
            await self.show_pane("tools", focus=not self.around.prompt.text)

    def _has_tool_problem(self) -> bool:
        return any(pending.note for pending in self.session.tools.unanswered)

    def _ring(self) -> None:
        if self.around.config.bell and not (self.around.on_stage or self.replayer):
            self.app.bell()

    def _draw(self) -> None:
        if not self.display:
            return
        self.transcript.sync()
        self.side.sync()
        self.around.redraw_bars()
        if self._answer_needed:
            self._answer_needed = False
            self.call_later(self._show_waiting_calls)
        working = self.session.conversation.turn.state == "running" and not self.replayer
        if working or self.session.quota_wait:
            self._frames.draw_after(0.5)  # a clock shows
