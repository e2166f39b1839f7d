"""One session on the screen: its chat, its side panes and its sound, kept up with its log."""

import asyncio
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from textual.app import ComposeResult
from textual.widget import Widget

from models import events as ev
from models.entries import Turn
from models.errors import CallboardError
from models.inputs import Attach, Input, SetVariables, words_in
from tui.render.charts import ChartRenderer
from tui.render.entries import SHORT_TABLE_ROWS
from tui.render.lines import Line
from tui.ui.commands import block_actions
from tui.ui.main.drafts import as_typed
from tui.ui.main.host import Opened
from tui.ui.session import status
from tui.ui.session.side import Side
from tui.ui.session.sound import Voice
from tui.ui.transcript.widget import Transcript
from tui.ui.widgets.dialogs import show_toast
from tui.ui.widgets.pane import Pane

if TYPE_CHECKING:
    from tui.ui.main.screen import MainScreen

FRAME_SECONDS = 1 / 30
FLOOD_EVENTS = 40  # in one batch: more text than anyone can read as it passes
FLOOD_FRAME_SECONDS = 1 / 5
WIDE = 110  # columns from which the side stands beside the chat
LEAST_STACKED_ROWS = 18  # of the terminal; with fewer, half the desk cannot hold an answer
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
    SessionView.wide > Side > #tabs { margin-bottom: 1; }
    SessionView.filled > Side {
        width: 1fr; max-width: 100%; height: 1fr; padding: 0 2; border: none;
    }
    SessionView.filled > Transcript { display: none; }
    """

    def __init__(self, main: "MainScreen", opened: Opened, charts: ChartRenderer) -> None:
        super().__init__()
        self.main: MainScreen = main
        self.opened, self.charts = opened, charts
        self.session, self.replayer = opened.session, opened.replayer
        self.presenting = main.host.presenting
        self.lines_used = 0
        self.quota_frees_at = 0.0
        welcome = Turn(0, 0, 0, 0, "done", entries=list(opened.welcome))
        self.transcript = Transcript(self.session, charts, self.presenting, welcome)
        self.side = Side(self.session, self.presenting)
        dial = main.host.dialer(self.session)
        self.voice = Voice(main.app, self.session, main.host.config.sound, dial, main.redraw_bars)
        self._due: asyncio.TimerHandle | None = None
        self._drawn_at = 0.0
        self._told_trouble = False

    @property
    def choices(self) -> dict[str, ev.Choice]:
        """By their numbers."""
        turn = self.transcript.offering
        offers = turn.entries if turn else []
        listed = (c for offer in offers if isinstance(offer, ev.Choices) for c in offer.choices)
        return {str(number): choice for number, choice in enumerate(listed, 1)}

    def compose(self) -> ComposeResult:
        yield self.transcript
        yield self.side

    def on_mount(self) -> None:
        self.set_class(self.app.size.width >= WIDE, "wide")
        self.session.log.listeners.append(self._follow)

    async def begin(self) -> None:
        opened = self.opened
        self.session.log.extend(opened.records)
        await self.session.log.flush()
        if opened.remark:
            show_toast(self.app, opened.remark)
        if opened.call:
            self.voice.toggle_call()
        if opened.old_answers:
            (await self.side.pane("tools")).offer(opened.old_answers, opened.changing)
        if self.session.conversation.pending and not self.replayer:
            await self.side.pane("tools")
        for inputs in opened.turns:
            self.send(*inputs)
        self._sync()

    async def close(self) -> None:
        self.session.log.listeners.remove(self._follow)
        if self._due:
            self._due.cancel()
        await self.voice.aclose()
        await self.session.aclose()

    def on_resize(self) -> None:
        self.set_class(self.size.width >= WIDE, "wide")

    def header(self, width: int) -> Line:
        return status.header(self, width)

    def status(self, width: int) -> Line:
        return status.status(self, width)

    def send(self, *inputs: Input) -> bool:
        try:
            self.session.send(*inputs)
        except CallboardError as error:
            show_toast(self.app, str(error), problem=True)
            return False
        self.transcript.action_latest()
        return True

    def take_queued_text(self) -> str:
        """Empty the queue. Its attachments and variables go with the next message instead."""
        queued = [item for inputs in self.session.queue for item in inputs]
        self.session.queue.clear()
        # Ahead of what was staged since, so that a variable's latest value still wins.
        self.session.staged[:0] = [i for i in queued if isinstance(i, Attach | SetVariables)]
        return as_typed(words_in(queued))

    async def show_pane(self, name: str, focus: bool = True) -> Any:
        pane = await self.side.show(name)
        if focus:
            pane.take_focus()
        return pane

    def close_side(self) -> None:
        if self.side.has_focus_within:
            self.main.focus_home()
        self.remove_class("filled")
        self.side.close()

    async def escape(self) -> None:
        """Stop or leave whatever is most pressing."""
        if self.voice.stop_sound():
            return
        if self.session.busy:
            await self.session.stop()
            self.main.prompt.restore(self.take_queued_text())  # even if the turn had just ended
        elif self.voice.in_call and self.session.conversation.turn.state == "running":
            self.voice.toggle_call()  # the only way to stop listening to a call
        elif self.has_class("filled"):
            self.remove_class("filled")
        elif self.has_focus_within:
            self.transcript.marked = None
            self.main.focus_home()
        else:
            self.close_side()

    def on_pane_send(self, message: Pane.Send) -> None:
        if self.send(*message.inputs) and self.side.current == "tools":
            self.main.focus_home()
            if self.presenting or self.has_class("filled") or not self.has_class("wide"):
                self.close_side()

    async def on_tools_pane_needs_user(self) -> None:
        if not self.replayer:
            self._ring()
            if self.app.size.height < LEAST_STACKED_ROWS:  # the desk may have no size yet
                self.add_class("filled")
            await self.show_pane("tools", focus=not self.main.prompt.text)

    def on_transcript_act(self, message: Transcript.Act) -> None:
        self.main.attempt(block_actions.run(self, message.name, message.block))

    def on_transcript_moved(self) -> None:
        self.main.redraw_bars()

    def _follow(self, events: Sequence[ev.Event]) -> None:
        for event in events:
            if not isinstance(event, ev.Text):
                self._react(event)
        pause = FLOOD_FRAME_SECONDS if len(events) > FLOOD_EVENTS else FRAME_SECONDS
        over = any(isinstance(event, ev.Completed) for event in events)
        self._sync_within(0 if over else self._drawn_at + pause - time.monotonic())

    def _react(self, event: ev.Event) -> None:
        match event:
            case ev.ToolCalls() if not self.replayer:
                self.call_later(self.side.pane, "tools")
            case ev.Result(table) if not table.aside and len(table.rows) > SHORT_TABLE_ROWS:
                if self.has_class("wide") and not (self.presenting or self.side.current):
                    self.call_later(self.show_pane, "data", False)
            case ev.Thought() if self.session.conversation.start.service == "analytics":
                self.charts.warm()
            case ev.Sent():
                self.quota_frees_at = 0
            case ev.Failed(failure) if failure.retry_after:
                self.quota_frees_at = time.time() + failure.retry_after
            case ev.Completed() | ev.Failed():
                long = self.session.conversation.turn.seconds > LONG_TURN_SECONDS
                if long and not self.voice.in_call:
                    self._ring()

    def _ring(self) -> None:
        if self.main.host.config.bell and not (self.presenting or self.replayer):
            self.app.bell()

    def _sync_within(self, seconds: float) -> None:
        loop = asyncio.get_running_loop()
        when = loop.time() + max(seconds, 0)
        if not self._due or when < self._due.when() - 0.001:
            if self._due:
                self._due.cancel()
            self._due = loop.call_at(when, self.call_later, self._sync)

    def _sync(self) -> None:
        self._due, self._drawn_at = None, time.monotonic()
        session, conversation = self.session, self.session.conversation
        stuck = conversation.ended or conversation.turn.state in ("failed", "stopped")
        if session.queue and stuck and not session.busy:
            self.main.prompt.restore(self.take_queued_text())
        if session.log.store_error and not self._told_trouble:
            self._told_trouble = True
            show_toast(
                self.app, f"{session.log.store_error} The chat goes on unsaved.", problem=True
            )
        self.transcript.sync()
        self.side.sync()
        self.main.redraw_bars()
        working = conversation.turn.state == "running" and not self.replayer
        if working or status.quota_wait(self) > 0:
            self._sync_within(0.5)  # a clock shows
