"""The pane itself: the waiting calls, the answer to the current one, and the keys."""

from collections.abc import Awaitable, Callable, Sequence
from typing import cast

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.message import Message
from textual.timer import Timer
from textual.worker import WorkType

from models.errors import InputError
from models.inputs import Answer
from tui.answer_json import JsonError
from tui.core.session import Session
from tui.render.lines import Line
from tui.render.wrap import wrap
from tui.ui.tools import call_lines
from tui.ui.tools.answer_entry import AnswerEntry
from tui.ui.tools.answer_view import AnswerView
from tui.ui.tools.history import History
from tui.ui.tools.menu import Menu
from tui.ui.tools.pending import Job, Pending, Work
from tui.ui.widgets.caption import Caption
from tui.ui.widgets.keys import key_of
from tui.ui.widgets.lines_view import LinesView
from tui.ui.widgets.pane import Pane

ROOMY_HEIGHT = 18


class ToolsPane(Pane):
    DEFAULT_CSS = """
    ToolsPane { background: $background; }
    ToolsPane LinesView { scrollbar-size-vertical: 1; }
    ToolsPane.-roomy AnswerView { margin: 1 0; }
    """
    BINDINGS = [
        Binding("ctrl+s", "send", "Send", id="tools.send"),
        Binding("alt+down,ctrl+down", "step(1)", "Next call", id="tools.next"),
        Binding("alt+up,ctrl+up", "step(-1)", "Previous call", show=False, id="tools.previous"),
        Binding("ctrl+d", "switch", "Form or JSON", show=False, id="tools.view"),
        Binding("ctrl+e", "fail", "Error or result", show=False, id="tools.error"),
        Binding("ctrl+y", "last", "The last answer to this tool", show=False, id="tools.last"),
        Binding("ctrl+k", "menu", "Saved answers, files, command", show=False, id="tools.more"),
        Binding("ctrl+g", "edit", "Write the answer in $EDITOR", show=False, id="tools.editor"),
    ]

    class NeedsUser(Message):
        """Calls wait that no automatic answer will settle."""

    def __init__(self, session: Session, presenting: bool = False) -> None:
        super().__init__(session, presenting)
        self.pending = Pending(session, self._spawn, self._changed)
        self.draft: AnswerEntry | None = None
        self.view = AnswerView(self._changed)
        self._calls = Caption(self._call_lines, self)
        self._details = LinesView(self._detail_lines)
        self._details.can_focus = False
        self._hint = Caption(self._hint_lines, self)
        self._buttons = Caption(self._button_lines, self)
        self._work = Vertical(self._calls, self._details, self.view, self._hint, self._buttons)
        self._history = History(self.pending)
        self._details_key: object = None
        self._clock: Timer | None = None

    def compose(self) -> ComposeResult:
        self._work.display = False
        yield self._work
        yield self._history

    def offer(self, answers: Sequence[Answer], changing: Answer | None = None) -> None:
        """Prefill these, each once, when their tools are next called. `changing` shows first."""
        self.pending.offer(answers, changing)

    def sync(self) -> None:
        if not self.is_mounted:
            return
        if self.pending.sync():
            self._changed()
        else:
            self._send_if_due()
        if not self.draft:
            self._history.sync()

    def take_focus(self) -> None:
        self.screen.set_focus(self.view.editor if self.draft else self._history)

    def send_answers(self) -> None:
        """Take the current answer as ready. All go together, once all are."""
        self.view.editor.call_later(self.action_send)  # behind any keys that are on their way

    def _spawn(self, work: Work) -> Job:
        return self.run_worker(cast("WorkType[None]", work))

    def _changed(self) -> None:
        drafts = self.pending.drafts
        unannounced = [draft for draft in drafts if draft.state == "open" and not draft.announced]
        for draft in unannounced:
            draft.announced = True
        current = self.draft if self.draft in drafts else None
        if unannounced and not (current and current.state == "open"):
            current = unannounced[0]
        current = next((draft for draft in unannounced if draft.comes_first), current)
        self.draft = current or next(iter(drafts), None)
        if unannounced:
            self.post_message(self.NeedsUser())
        self._send_if_due()
        self._draw()

    def _send_if_due(self) -> None:
        if answers := self.pending.due():
            self.post_message(self.Send(answers))

    @property
    def _roomy(self) -> bool:
        return self.size.height >= ROOMY_HEIGHT

    def _draw(self) -> None:
        had_focus = self.has_focus_within
        if self._work.display != bool(self.draft):
            self._work.display, self._history.display = bool(self.draft), not self.draft
            if had_focus:
                self.take_focus()
        self.view.show(self.draft)
        self._keep_time(bool(self.draft and self.size.width))
        if self.draft and self.size.width:
            for caption in (self._calls, self._hint, self._buttons):
                caption.redraw()
            self._draw_details(self.draft)

    def _draw_details(self, draft: AnswerEntry) -> None:
        """They can be long, and typing does not change them."""
        key = (draft, id(draft.info), len(self.pending.drafts), self.size)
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

    def on_unmount(self) -> None:
        self.pending.put_away(self.pending.drafts)

    def _call_lines(self, width: int) -> list[Line]:
        drafts = self.pending.drafts
        if self.draft not in drafts:
            return []
        rows = max(self.size.height // 5, 2)
        return call_lines.call_list(drafts, drafts.index(self.draft), width, rows)

    def _detail_lines(self, width: int) -> list[Line]:
        if not self.draft:
            return []
        deployed = self.session.conversation.start.variant not in ("", "draft")
        listed = len(self.pending.drafts) > 1
        return call_lines.details(self.draft, width, self._roomy, listed, deployed)

    def _hint_lines(self, width: int) -> list[Line]:
        if not (draft := self.draft):
            return []
        key = self._key("tools.more") if self.pending.tool(draft.call).command else ""
        lines = wrap(call_lines.hint(draft, key, self._roomy), width)
        least = 3 if self._roomy else 1  # so that the buttons keep still
        return lines[: least * 3] + [[]] * (least - len(lines))

    def _button_lines(self, width: int) -> list[Line]:
        if not (draft := self.draft):
            return []
        last = all(other is draft or other.state == "ready" for other in self.pending.drafts)
        buttons = [
            ("Send" if last else "Next", "tools.send", "send"),
            ("JSON" if draft.form else "Form", "tools.view", "switch"),
            ("Result" if draft.failing else "Error", "tools.error", "fail"),
            ("Last", "tools.last", "last"),
            ("More", "tools.more", "menu"),
        ]
        return call_lines.button_lines(
            (
                (label, self._key(id).replace("ctrl+", "^"), action)
                for label, id, action in buttons
                if self.check_action(action, ())
            ),
            width,
        )

    def _key(self, id: str) -> str:
        return key_of(self.app, id, self.BINDINGS)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        draft = self.draft
        if action == "switch":
            return bool(draft and draft.schema and not draft.failing)
        return len(self.pending.drafts) > 1 if action == "step" else bool(draft)

    def action_send(self) -> None:
        draft = self.draft
        if not draft or self.pending.sending:
            return
        try:
            answer = draft.answer()
        except InputError as error:
            self._refuse(draft, error)
        else:
            if not self._warn(draft):
                draft.touch()
                draft.settle(answer)
                self.draft = self.pending.go_on_from(draft)
        self._changed()

    def _refuse(self, draft: AnswerEntry, error: InputError) -> None:
        draft.note = str(error)
        if isinstance(error, JsonError) and not draft.shown_form:
            self.view.point_at(error.line, error.column)

    def _warn(self, draft: AnswerEntry) -> bool:
        """The form objects once to what the schema is against, or to having nothing in it."""
        form = draft.shown_form
        if not form or draft.warned or not (form.problems or form.value == {}):
            return False
        doubt = str(form.problems[0]) if form.problems else "Nothing is filled in."
        if form.problems:
            self.view.go_to(form.problems[0].path)
        draft.warned, draft.note = True, f"{doubt} {self._key('tools.send')} again sends it anyway."
        return True

    def action_step(self, step: int) -> None:
        if self.draft:
            self.action_select(self.pending.drafts.index(self.draft) + step)

    def action_select(self, index: int) -> None:
        if drafts := self.pending.drafts:
            self.draft = drafts[index % len(drafts)]
            self._draw()

    def action_choose(self, index: int) -> None:
        self.view.choose(index)

    def action_switch(self) -> None:
        if draft := self.draft:
            try:
                if draft.form:
                    draft.close_form()
                else:
                    draft.open_form()
                draft.note, draft.warned = "", False
            except InputError as error:
                self._refuse(draft, error)
            self._draw()

    def action_fail(self) -> None:
        if self.draft:
            self.draft.set_failing(not self.draft.failing)
            self._draw()

    def action_last(self) -> None:
        if draft := self.draft:
            try:
                if written := self.pending.last_answer(draft.call):
                    draft.fill(written)
                    draft.touch()
                else:
                    draft.note = "This tool has had no answer yet."
            except InputError as error:
                draft.note = str(error)
            self._draw()

    def action_menu(self) -> None:
        self._run_menu(Menu.open)

    def action_edit(self) -> None:
        self._run_menu(Menu.edit)

    def _run_menu(self, entry: Callable[[Menu], Awaitable[None]]) -> None:
        async def run(draft: AnswerEntry) -> None:
            await entry(Menu(self.app, self.pending, draft))
            if draft not in self.pending.drafts:  # the agent moved on meanwhile
                self.pending.put_away([draft])
            self._changed()

        if self.draft:
            self.run_worker(run(self.draft))
