"""The Tools pane: the waiting calls, the answer to the current one, and the keys."""

from collections.abc import Awaitable, Callable
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.timer import Timer

from models.errors import CallboardError, InputError
from tui.conversation.audience import FullView
from tui.core.answer_history import last_answer
from tui.core.session import Session
from tui.render.lines import Line
from tui.render.wrap import wrap
from tui.ui.tools import call_lines
from tui.ui.tools.answer_entry import AnswerEntry
from tui.ui.tools.answer_view import AnswerView
from tui.ui.tools.history import History
from tui.ui.tools.menu import Menu
from tui.ui.widgets.caption import Caption
from tui.ui.widgets.keys import key_of
from tui.ui.widgets.lines_view import LinesView
from tui.ui.widgets.pane import Pane

ROOMY_HEIGHT = 18
ROWS_AROUND_FORM = 5  # the call, two of its details, the hint and the buttons


class ToolsPane(Pane):
    DEFAULT_CSS = """
    ToolsPane { background: $background; }
    ToolsPane.-roomy AnswerView { margin: 1 0; }
    """
    BINDINGS = [
        Binding("ctrl+s", "send", "Send", id="tools.send"),
        Binding(
            "alt+down,ctrl+down", "step(1)", "Next call", id="tools.next", tooltip="Next tool call"
        ),
        Binding(
            "alt+up,ctrl+up", "step(-1)", "Previous tool call", show=False, id="tools.previous"
        ),
        Binding(
            "ctrl+d", "switch", "Switch between the form and JSON", show=False, id="tools.view"
        ),
        Binding(
            "ctrl+e", "fail", "Switch between a result and an error", show=False, id="tools.error"
        ),
        Binding(
            "ctrl+y", "last", "Fill in the last answer to this tool", show=False, id="tools.last"
        ),
        Binding(
            "ctrl+k",
            "menu",
            "Use a named answer, a file or the command",
            show=False,
            id="tools.more",
        ),
        Binding("ctrl+g", "edit", "Write the answer in $EDITOR", show=False, id="tools.editor"),
    ]

    def __init__(self, session: Session, shown: FullView) -> None:
        super().__init__(session, shown)
        self.entries: list[AnswerEntry] = []  # one for each call that waits
        self.entry: AnswerEntry | None = None
        self.view = AnswerView(self._draw)
        self._calls = Caption(self._call_lines, self)
        self._details = LinesView(self._detail_lines)
        self._details.can_focus = False
        self._hint = Caption(self._hint_lines, self)
        self._buttons = Caption(self._button_lines, self)
        self._work = Vertical(self._calls, self._details, self.view, self._hint, self._buttons)
        self._history = History(session)
        self._details_key: object = None
        self._clock: Timer | None = None

    def compose(self) -> ComposeResult:
        self._work.display = False
        yield self._work
        yield self._history

    def sync(self) -> None:
        tools = self.session.tools
        known = {entry.pending: entry for entry in self.entries}
        self.entries = [
            known.get(pending) or AnswerEntry(pending, partial(tools.edit, pending))
            for pending in tools.pending
        ]
        opened = [entry for entry in self.entries if entry.follow()]
        current = self.entry if self.entry in self.entries else None
        if opened and not (current and current.state == "open"):
            current = opened[0]
        current = next((entry for entry in opened if entry.pending.comes_first), current)
        self.entry = current or next(iter(self.entries), None)
        self._draw()
        if not self.entry:
            self._history.sync()

    @property
    def wanted_rows(self) -> int:
        form = self.entry.shown_form if self.entry else None
        return len(form.rows) + ROWS_AROUND_FORM if form else 0

    def take_focus(self) -> None:
        self.screen.set_focus(self.view.editor if self.entry else self._history)

    def send_answers(self) -> None:
        """Take the current answer as ready. All go together, once all are."""
        self.view.editor.call_later(self.action_send)  # behind any keys that are on their way

    @property
    def _roomy(self) -> bool:
        return self.size.height >= ROOMY_HEIGHT

    def _draw(self) -> None:
        had_focus = self.has_focus_within
        if self._work.display != bool(self.entry):
            self._work.display, self._history.display = bool(self.entry), not self.entry
            if had_focus:
                self.take_focus()
        self.view.show(self.entry)
        self._keep_time(bool(self.entry and self.size.width))
        if self.entry and self.size.width:
            for caption in (self._calls, self._hint, self._buttons):
                caption.redraw()
            self._draw_details(self.entry)

    def _draw_details(self, entry: AnswerEntry) -> None:
        """Draw the call's description and arguments, if they have changed. They can be long."""
        key = (entry, id(entry.info), len(self.entries), self.size)
        if key != self._details_key:
            self._details_key = key
            self.set_class(self._roomy, "-roomy")
            most = self.size.height // 3 if self._roomy else 2
            self._details.styles.height = min(len(self._detail_lines(self.size.width)), most)
            self._details.redraw()

    def _keep_time(self, running: bool) -> None:
        if running and not self._clock:
            self._clock = self.set_interval(1, self._calls.redraw)
        elif self._clock and not running:
            self._clock.stop()
            self._clock = None

    def on_resize(self) -> None:
        self._draw()

    def on_show(self) -> None:
        self._history.redraw()
        self._draw()

    def on_hide(self) -> None:
        self._keep_time(False)

    def on_click(self) -> None:
        self.take_focus()

    def _call_lines(self, width: int) -> list[Line]:
        entries = self.entries
        if self.entry not in entries:
            return []
        rows = max(self.size.height // 5, 2)
        return call_lines.call_list(entries, entries.index(self.entry), width, rows)

    def _detail_lines(self, width: int) -> list[Line]:
        if not self.entry:
            return []
        listed = len(self.entries) > 1
        return call_lines.details(self.entry, width, self._roomy, listed)

    def _hint_lines(self, width: int) -> list[Line]:
        if not (entry := self.entry):
            return []
        tool, offer = self.session.tools.tool(entry.call), ""
        if tool.has_back_end:
            kind = "a URL" if tool.url else "a command"
            offer = f"This tool has {kind}: {self._key('tools.more')} offers to run it."
        lines = wrap(call_lines.hint(entry, offer, self._roomy), width)
        least = 3 if self._roomy else 1  # so that the buttons keep still
        return lines[: least * 3] + [[]] * (least - len(lines))

    def _button_lines(self, width: int) -> list[Line]:
        if not (entry := self.entry):
            return []
        last = all(other is entry or other.state == "ready" for other in self.entries)
        buttons = [
            ("Send" if last else "Next", "tools.send", "send"),
            ("JSON" if entry.form else "Form", "tools.view", "switch"),
            ("Result" if entry.failing else "Error", "tools.error", "fail"),
            ("Last", "tools.last", "last"),
            ("More", "tools.more", "menu"),
        ]
        return call_lines.button_lines(self, buttons, width)

    def _key(self, id: str) -> str:
        return key_of(self.app, id, self.BINDINGS)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        entry = self.entry
        if action == "switch":
            return bool(entry and entry.schema and not entry.failing)
        return len(self.entries) > 1 if action == "step" else bool(entry)

    def action_send(self) -> None:
        entry = self.entry
        if not entry or entry.state == "sent":
            return
        try:
            answer = entry.answer()
        except InputError as error:
            self.view.refuse(error)
        else:
            way_on = f"{self._key('tools.send')} again sends it anyway."
            if not self.view.warn_once(way_on, if_empty="Nothing is filled in."):
                entry.touch()
                self.session.tools.answer(entry.pending, answer)
                self.entry = self._next_open(entry) or entry
        self._draw()

    def _next_open(self, after: AnswerEntry) -> AnswerEntry | None:
        """Return the next unanswered tool call, or None."""
        index = self.entries.index(after)
        others = self.entries[index + 1 :] + self.entries[:index]
        return next((entry for entry in others if entry.state == "open"), None)

    def action_step(self, step: int) -> None:
        if self.entry:
            self.action_select(self.entries.index(self.entry) + step)

    def action_select(self, index: int) -> None:
        if entries := self.entries:
            self.entry = entries[index % len(entries)]
            self._draw()

    def action_choose(self, index: int) -> None:
        self.view.choose(index)

    def action_switch(self) -> None:
        self.view.switch_view()

    def action_fail(self) -> None:
        if self.entry:
            self.entry.set_failing(not self.entry.failing)
            self._draw()

    def action_last(self) -> None:
        if entry := self.entry:
            try:
                if written := last_answer(self.session, entry.call.name):
                    entry.fill(written)
                    entry.touch()
                else:
                    entry.note = "This tool has had no answer yet."
            except CallboardError as error:
                entry.note = str(error)
            self._draw()

    def action_menu(self) -> None:
        self._run_menu(Menu.open)

    def action_edit(self) -> None:
        self._run_menu(Menu.edit)

    def _run_menu(self, choose: Callable[[Menu], Awaitable[None]]) -> None:
        async def run(entry: AnswerEntry) -> None:
            await choose(Menu(self.app, self.session, entry))
            self.sync()

        if self.entry:
            self.run_worker(run(self.entry))
