"""The Trace pane: one turn's timings, spans, tool calls, variables and frames."""

import asyncio

from textual import work
from textual.binding import Binding

from models.entries import Turn
from models.errors import CallboardError
from models.events import ServerTool
from tui.conversation.audience import FullView
from tui.core.session import Session
from tui.render import wording
from tui.render.lines import PLAIN, Line, crop, one_line, plain
from tui.render.waterfall import Waterfall, timing_lines
from tui.ui.trace.nodes import ServerToolNode, SpanNode
from tui.ui.trace.sections import sections
from tui.ui.widgets.caption import choice_lines
from tui.ui.widgets.dialogs import pick, show_toast
from tui.ui.widgets.other_programs import copy
from tui.ui.widgets.outline_pane import OutlinePane


class TracePane(OutlinePane):
    BINDINGS = [
        Binding(
            "left_square_bracket", "step(-1)", "Previous turn", show=False, id="trace.previous"
        ),
        Binding("right_square_bracket", "step(1)", "Next turn", show=False, id="trace.next"),
        Binding("t", "list", "Turns", id="trace.list", tooltip="Choose a turn"),
        Binding("slash", "search", "Search", priority=True, id="trace.search"),
        Binding("r", "run", "Run the tool again", id="trace.run"),
        Binding("u", "curl", "Copy the turn as curl", show=False, id="trace.curl"),
    ]

    def __init__(self, session: Session, shown: FullView) -> None:
        super().__init__(session, shown, "Search keys and values")
        self.turn: Turn | None = None  # the one shown
        self._pinned: Turn | None = None  # None follows the latest
        self._log_length = 0
        self._waterfall: Waterfall | None = None
        self._traces = 0

    @property
    def _turns(self) -> list[Turn]:
        """The turns to choose from. The part before the first input is left out if it is empty."""
        turns = self.session.conversation.turns
        return turns[1:] if len(turns) > 1 and not (turns[0].entries or turns[0].traces) else turns

    @property
    def _chosen(self) -> int:
        return max(self.turn.number - self._turns[0].number, 0) if self.turn else 0

    def sync(self) -> None:
        if self._log_length != len(self.session.log):
            self._catch_up()

    def show(self, turn: Turn) -> None:
        """Show a turn. If it is the latest, the pane moves on to each new one."""
        self._pinned = None if turn is self._turns[-1] else turn
        self._catch_up()

    def _catch_up(self) -> None:
        if not self._turns:
            return
        self._log_length = len(self.session.log)
        turn = self._pinned or self._turns[-1]
        is_new = turn is not self.turn
        if is_new or not self._waterfall or self._traces != len(turn.traces):
            self._waterfall, self._traces = Waterfall(turn), len(turn.traces)
        self.turn = turn
        roots = sections(self.session.log, turn, self._waterfall)
        if is_new:
            self.outline.show(roots)
        else:
            self.outline.grow(roots)
        self.head.redraw()

    def on_resize(self) -> None:
        self.head.redraw()

    def head_lines(self, width: int) -> list[Line]:
        if not (self.turn and self._waterfall):
            return []
        turns, height = self._turns, self.size.height
        lines = choice_lines(len(turns), self._chosen, lambda i: _title(turns[i]), width, height)
        return lines + [crop(line, width) for line in timing_lines(self.turn, self._waterfall)]

    def links(self) -> dict[str, str]:
        actions = {"curl": "curl"} if self.session.service else {}
        return actions | ({"run again": "run"} if self._call else {})

    @property
    def _call(self) -> ServerTool | None:
        """The server-side tool call that the cursor is on or within, if it can be run again."""
        if not (self.session.service and self.turn):
            return None
        calls = [entry for entry in self.turn.entries if isinstance(entry, ServerTool)]
        nodes = (
            one for one in self.outline.ancestry() if isinstance(one, ServerToolNode | SpanNode)
        )
        return next(filter(None, (node.tool_call(calls) for node in nodes)), None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self._call) if action == "run" else True

    def action_run(self) -> None:
        from tui.ui.tools.run_dialog import RunDialog

        if (call := self._call) and self.screen.is_active:
            try:
                tool = self.session.agent.tool_of(call)
            except CallboardError as error:
                show_toast(self.app, str(error), problem=True)
            else:
                self.app.push_screen(RunDialog(self.session, tool, call.args))

    def action_choose(self, index: int) -> None:
        if 0 <= index < len(self._turns):
            self.show(self._turns[index])

    def action_step(self, step: int) -> None:
        self.action_choose(self._chosen + step)

    @work
    async def action_list(self) -> None:
        options = [plain(_title(turn)) for turn in self._turns]
        if self.turn and (index := await pick(self.app, "Turns", options)) is not None:
            self.action_choose(index)

    @work
    async def action_curl(self) -> None:
        """Copy a curl command for each request of the turn: its input, then its tool answers."""
        service, log, turn = self.session.service, self.session.log, self.turn
        if not turn:
            return
        if not service:
            show_toast(self.app, "This session can only be read, so it has no request to copy.")
            return
        records = log.recent(0, turn.last)
        first = len(records) - len(log.recent(turn.first, turn.last))
        sent = [i for i in range(first, len(records)) if records[i].kind == "sent"]
        if not sent:
            show_toast(self.app, "Nothing was sent in this turn.")
            return
        commands = (service.curl(records[i].data, records[:i]) for i in sent)
        try:
            text = "\n\n".join(await asyncio.to_thread(lambda: list(commands)))
        except CallboardError as error:
            show_toast(self.app, str(error), problem=True)
        else:
            copy(self.app, text, "curl command" if len(sent) == 1 else f"{len(sent)} curl commands")


def _title(turn: Turn) -> Line:
    if not turn.utterance:
        return [("Start", PLAIN)]
    inputs = map(wording.describe, turn.utterance.inputs)
    words = wording.said(turn.utterance) or " ".join(inputs)
    return [(f"Turn {turn.number}  {one_line(words[:200])}", PLAIN)]
