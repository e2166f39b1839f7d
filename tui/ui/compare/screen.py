"""The comparison's screen: the turns, each side's waiting tool calls, and one prompt for both."""

import asyncio
from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import Vertical

from models.errors import CallboardError, InputError
from models.inputs import Say
from tui.compare.comparison import Comparison
from tui.conversation.audience import FullView
from tui.core.changes import Remark
from tui.render.charts import ChartRenderer
from tui.render.lines import Line
from tui.ui.compare import bars
from tui.ui.compare.saving import save
from tui.ui.compare.window import ComparedTurns
from tui.ui.help.key_list import PLACES, keys_by_place
from tui.ui.help.screen import HelpScreen
from tui.ui.tools.pane import ToolsPane
from tui.ui.transcript.screen import ChatScreen
from tui.ui.widgets.caption import Caption
from tui.ui.widgets.dialogs import confirm, show_toast
from tui.ui.widgets.frame_timer import FrameTimer
from tui.ui.widgets.keys import SCREEN_KEYS
from tui.ui.widgets.prompt import is_command, message_in

FRAME_SECONDS = 1 / 20  # each frame has two answers to draw
CLOCK_SECONDS = 0.5

_KEY_IDS = (
    "help",
    "stop",
    "retry",
    "leave",
    "answer",
    "page_up",
    "page_down",
    "latest",
    "interrupt",
    "focus",
)
_COMMANDS = {
    "help": "List the keys and commands",
    "retry": "Send a failed turn again",
    "save": "Save the comparison, or a side",
    "leave": "Close the comparison",
    "quit": "Leave Callboard",
}
_ROWS_ABOVE_PANE = 2  # the rule, and the line that says who asks


class CompareScreen(ChatScreen):
    AUTO_FOCUS = ""
    BINDINGS = [binding for binding in SCREEN_KEYS if binding.id in _KEY_IDS]
    DEFAULT_CSS = """
    CompareScreen > #introduction { padding: 1 2; }
    CompareScreen > #calls { height: 40%; border-top: solid $panel; padding: 0 2; }
    """

    def __init__(
        self,
        comparison: Comparison,
        charts: ChartRenderer,
        leave: Callable[[], object],
        confirmed: bool = False,
    ) -> None:
        """`leave` takes this screen away. Unless `confirmed`, it asks before it first sends."""
        super().__init__()
        self.comparison, self._charts, self._leave = comparison, charts, leave
        self._confirmed = confirmed or not comparison.warning
        self.prompt.placeholder, self.prompt.launching = "Type a message for both", False
        self._turns = ComparedTurns(comparison, charts)
        self._introduction = Caption(
            lambda width: bars.introduction(comparison, width), self, "introduction"
        )
        self._panes = [
            ToolsPane(side.session, FullView(side.session.conversation))
            for side in comparison.sides
        ]
        self._asking: int | None = None  # the side whose tool calls show
        self._asker = Caption(lambda width: bars.asker(comparison, self._asking, width), self)
        self._calls = Vertical(self._asker, *self._panes, id="calls")
        self._frames = FrameTimer(self, self._draw)
        self._entry.display, self._calls.display = comparison.takes_messages, False
        self._introduction.display = not comparison.pairs

    @property
    def window(self) -> ComparedTurns:
        return self._turns

    def compose(self) -> ComposeResult:
        yield from (self._header, self._introduction, self._turns, self._calls, self._entry)
        yield self._status

    def on_mount(self) -> None:
        self._put_toasts_above(self._entry)
        if not any(side.is_live for side in self.comparison.sides):
            self._turns.action_first()
        self._focus_home()
        self.run_worker(self._begin())

    async def on_unmount(self) -> None:
        await self.comparison.aclose()
        self._frames.cancel()

    async def _begin(self) -> None:
        async with self._in_order:
            if self.comparison.pairs and not await self._may_send():
                self._leave()
            else:
                await self.comparison.begin(self._on_change)

    async def _may_send(self) -> bool:
        """Show the comparison's warning, unless the user has already agreed to it."""
        if not self._confirmed:
            yes = "Run it again" if self.comparison.is_rerun else "Send to both"
            self._confirmed = await confirm(self.app, self.comparison.warning, yes)
        return self._confirmed

    def _focus_home(self) -> None:
        self.set_focus(self.prompt if self.comparison.takes_messages else self._turns)

    # Drawing.

    def _header_line(self, width: int) -> Line:
        return bars.header(self.comparison, width)

    def _status_line(self, width: int) -> Line:
        return bars.status(self.comparison, self._turns, width)

    def _on_change(self, remark: Remark | None) -> None:
        if remark:
            show_toast(self.app, remark.text, remark.problem)
        self._frames.draw_after(FRAME_SECONDS)

    def _draw(self) -> None:
        self._introduction.display = not self.comparison.pairs
        self._show_waiting_calls()
        self._turns.sync()
        self._asker.redraw()
        self._status.redraw()
        if self.comparison.is_busy:
            self._frames.draw_after(CLOCK_SECONDS)

    def on_descendant_focus(self) -> None:
        self._status.redraw()

    def on_compared_turns_moved(self) -> None:
        self._status.redraw()

    def _show_waiting_calls(self) -> None:
        """Show one side's calls at a time. The other's may then be answered along with them."""
        sides, before = self.comparison.sides, self._asking
        waiting = [index for index, side in enumerate(sides) if side.session.tools.open_calls]
        self._asking = before if before in waiting else next(iter(waiting), None)
        if self._asking != before:
            self._calls.display = self._asking is not None
            for index, pane in enumerate(self._panes):
                pane.display = index == self._asking
        if self._asking is not None:
            pane = self._panes[self._asking]
            pane.sync()
            rows = pane.wanted_rows + _ROWS_ABOVE_PANE
            self._calls.styles.min_height = min(rows, self.size.height * 2 // 3)
            self._turns.rest = None  # the call that waits is at the end
            if self._asking != before and not self.prompt.text:
                pane.take_focus()
        elif before is not None:
            self._focus_home()

    # Messages and keys.

    def _submit(self, text: str) -> None:
        self.run_worker(self._reporting(self._take(text)))

    async def _take(self, text: str) -> None:
        """Send a message or run a command. If that does not happen, the text is given back."""
        async with self._in_order:
            may_go = is_command(text) or await self._may_send()
            self.prompt.submitted.remove(text)
            try:
                if not may_go:
                    self.prompt.restore(text)
                elif not is_command(text):
                    self.comparison.send(Say(message_in(text)))
                    self._turns.rest_at_latest()
                elif (name := text[1:].strip().lower()) in _COMMANDS:
                    self.action_command(name)
                else:
                    raise InputError("A comparison has /retry, /save, /help, /leave and /quit.")
            except CallboardError:
                self.prompt.restore(text)
                raise
            finally:
                self.on_text_area_changed()

    def on_text_area_changed(self) -> None:
        self.comparison.set_draft(self.prompt.unsent)

    def action_command(self, name: str) -> None:
        match name:
            case "help":
                self.attempt(self._show_help())
            case "retry":
                self.comparison.retry()
            case "answer" if self._asking is not None:
                self._panes[self._asking].send_answers()
            case "latest":
                self._turns.action_latest()
            case "save":
                self.attempt(save(self.app, self.comparison, self._charts))
            case "leave" if self.is_active:
                self._leave()
            case "quit":
                self.app.call_later(self.app.action_quit)

    async def _show_help(self) -> None:
        keymap = getattr(self.app, "keymap", {})
        places = await asyncio.to_thread(keys_by_place, keymap)
        shared = [key for key in places[PLACES[""]] if key.id in _KEY_IDS]
        own = {"On this screen": shared} | {
            PLACES[prefix]: places[PLACES[prefix]] for prefix in ("prompt", "tools", "form")
        }
        commands = [(f"/{name}", words) for name, words in _COMMANDS.items()]
        if self.is_active:  # a key that was pressed twice opens one
            first = PLACES["compare"]
            await self.app.push_screen(HelpScreen(commands, {first: places[first], **own}, []))

    def action_complete(self) -> None:
        """Move the focus on. From the prompt it goes first to a tool call that waits."""
        if self.prompt.has_focus and self._asking is not None:
            self._panes[self._asking].take_focus()
        else:
            self.focus_next()

    async def action_escape(self) -> None:
        if self.comparison.is_busy:
            await self.comparison.stop()
        else:
            self._focus_home()
