"""The comparison's screen: the turns, each side's waiting tool calls, and one prompt for both."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.screen import Screen

from models.errors import CallboardError, InputError
from models.inputs import Say
from tui.compare.comparison import Comparison
from tui.conversation.audience import FullView
from tui.core.changes import Remark
from tui.render.charts import ChartRenderer
from tui.render.lines import Line, TextStyle
from tui.ui.compare import bars
from tui.ui.compare.saving import save
from tui.ui.compare.window import ComparedTurns
from tui.ui.tools.pane import ToolsPane
from tui.ui.widgets.caption import Caption
from tui.ui.widgets.dialogs import confirm, show_toast
from tui.ui.widgets.keys import SCREEN_KEYS
from tui.ui.widgets.prompt import Prompt, is_command, message_in

FRAME_SECONDS = 1 / 20  # each frame has two answers to draw
CLOCK_SECONDS = 0.5

_KEY_IDS = "stop", "retry", "leave", "answer", "page_up", "page_down"


class CompareScreen(Screen[None]):
    AUTO_FOCUS = ""
    BINDINGS = [binding for binding in SCREEN_KEYS if binding.id in _KEY_IDS]
    DEFAULT_CSS = """
    CompareScreen { overflow: hidden; background: $background; }
    CompareScreen > #status { padding: 0 2; }
    CompareScreen > #calls { height: 55%; max-height: 24; border-top: solid $panel; padding: 0 2; }
    CompareScreen > #entry { height: auto; border-top: solid $panel; }
    CompareScreen #mark { width: 2; }
    """

    def __init__(
        self,
        comparison: Comparison,
        charts: ChartRenderer,
        leave: Callable[[], object],
        confirmed: bool = False,
    ) -> None:
        """`leave` takes this screen away. Unless `confirmed`, it asks before a rerun."""
        super().__init__()
        self.comparison, self._charts = comparison, charts
        self._leave, self._confirmed = leave, confirmed
        self._names = comparison.labels
        self.turns = ComparedTurns(comparison, charts)
        self.prompt = Prompt(self._submit)
        self.prompt.placeholder, self.prompt.launching = "Type a message for both", False
        self._panes = [
            ToolsPane(side.session, FullView(side.session.conversation))
            for side in comparison.sides
        ]
        self._asking: int | None = None  # the side whose tool calls show
        self._bars = [
            Caption(lambda width: [bars.header(comparison, width)], self),
            Caption(self._draw_asker, self),
            Caption(lambda width: [bars.status(comparison, self.app, width)], self, "status"),
        ]
        self._calls = Vertical(self._bars[1], *self._panes, id="calls")
        self._next_draw: asyncio.TimerHandle | None = None
        self._drawn_at = 0.0

    def compose(self) -> ComposeResult:
        mark = Caption(lambda _: [[(">", TextStyle("primary", bold=True))]], self, "mark")
        entry = Horizontal(mark, self.prompt, id="entry")
        entry.display, self._calls.display = self.comparison.takes_messages, False
        yield from (self._bars[0], self.turns, self._calls, entry, self._bars[2])

    def on_mount(self) -> None:
        if not any(side.is_live for side in self.comparison.sides):
            self.turns.action_first()
        self._focus_home()
        self.run_worker(self._begin())

    async def on_unmount(self) -> None:
        if self._next_draw:
            self._next_draw.cancel()
        await self.comparison.aclose()

    async def _begin(self) -> None:
        needs_asking = self.comparison.is_rerun and not self._confirmed
        if needs_asking and not await confirm(self.app, self.comparison.warning, "Run it again"):
            self._leave()
        else:
            await self.comparison.begin(self._on_change)

    def _focus_home(self) -> None:
        self.set_focus(self.prompt if self.comparison.takes_messages else self.turns)

    # Drawing.

    def _on_change(self, remark: Remark | None) -> None:
        if remark:
            show_toast(self.app, remark.text, remark.problem)
        self._draw_within(FRAME_SECONDS)

    def _draw_within(self, seconds: float) -> None:
        loop = asyncio.get_running_loop()
        when = loop.time() + max(self._drawn_at + seconds - time.monotonic(), 0)
        if not self._next_draw or when < self._next_draw.when() - 0.001:
            if self._next_draw:
                self._next_draw.cancel()
            self._next_draw = loop.call_at(when, self.call_later, self._draw)

    def _draw(self) -> None:
        self._next_draw, self._drawn_at = None, time.monotonic()
        self.turns.sync()
        if self.turns.has_focus and self.turns.cursor is None:
            self.turns.on_focus()
        self._show_waiting_calls()
        self.on_descendant_focus()
        if self.comparison.is_busy:
            self._draw_within(CLOCK_SECONDS)

    def on_descendant_focus(self) -> None:
        for bar in self._bars:
            bar.redraw()

    def _show_waiting_calls(self) -> None:
        """Show one side's calls at a time. The other's may then be answered along with them."""
        sessions = (side.session for side in self.comparison.sides)
        waiting = [
            index
            for index, session in enumerate(sessions)
            if any(pending.state == "open" for pending in session.tools.pending)
        ]
        before = self._asking
        self._asking = before if before in waiting else next(iter(waiting), None)
        if self._asking != before:
            self._calls.display = self._asking is not None
            for index, pane in enumerate(self._panes):
                pane.display = index == self._asking
        if self._asking is not None:
            self._panes[self._asking].sync()
            if self._asking != before and not self.prompt.text:
                self._panes[self._asking].take_focus()
        elif before is not None:
            self._focus_home()

    def _draw_asker(self, width: int) -> list[Line]:
        return [] if self._asking is None else [bars.asker(self._names[self._asking], width)]

    # Messages and keys.

    def _submit(self, text: str) -> None:
        self.prompt.submitted.remove(text)
        try:
            if not is_command(text):
                self.comparison.send(Say(message_in(text)))
                self.turns.action_latest()
            elif (name := text[1:].strip().lower()) in ("retry", "save", "leave", "quit"):
                self.action_command(name)
            else:
                raise InputError("A comparison has /retry, /save, /leave and /quit.")
        except CallboardError as error:
            self.prompt.restore(text)
            show_toast(self.app, str(error), problem=True)

    def on_text_area_changed(self, message: Prompt.Changed) -> None:
        if message.text_area is self.prompt:
            self.comparison.set_draft(self.prompt.unsent)

    def action_command(self, name: str) -> None:
        match name:
            case "retry":
                self.comparison.retry()
            case "answer" if self._asking is not None:
                self._panes[self._asking].send_answers()
            case "save":
                self.run_worker(self._reporting(save(self.app, self.comparison, self._charts)))
            case "leave":
                self._leave()
            case "quit":
                self.app.call_later(self.app.action_quit)

    async def _reporting(self, work: Awaitable[None]) -> None:
        try:
            await work
        except CallboardError as error:
            show_toast(self.app, str(error), problem=True)

    def action_page(self, direction: int) -> None:
        self.turns.scroll_lines(direction * max(self.turns.size.height - 2, 1))

    async def action_escape(self) -> None:
        if self.comparison.is_busy:
            await self.comparison.stop()
        else:
            self._focus_home()
