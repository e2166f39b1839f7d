"""Runs a server-side tool by hand: its arguments in a form, and then its response."""

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical

from models.description import DRAFT_RUNS, AgentTool, ToolResult
from models.errors import CallboardError, InputError
from models.outbox import AnswerText
from models.records_in_json import tables_in
from models.tables import Table
from models.values import JsonObject
from tui.answer_json import answer_text
from tui.core.session import Session
from tui.render import wording
from tui.render.description import paragraph
from tui.render.lines import BOLD, ERROR, MUTED, SUCCESS, Line, one_line, shorten, spread
from tui.render.wrap import wrap
from tui.ui.tools import call_lines
from tui.ui.tools.answer_view import AnswerView
from tui.ui.tools.value_entry import ValueEntry
from tui.ui.widgets.caption import Caption, links
from tui.ui.widgets.dialogs import Dialog, confirm, pick, show_toast
from tui.ui.widgets.keys import key_of
from tui.ui.widgets.outline import Outline
from tui.ui.widgets.outline_nodes import JsonNode, Node

_DESCRIPTION_LINES = 2
_HINT_LINES = 4
_SHOWN_ARGUMENTS = 400  # characters, in the confirmation


class RunDialog(Dialog[None]):
    DEFAULT_CSS = """
    RunDialog > ToolRunner {
        width: 100; height: 40; max-height: 100%; padding: 0 1;
        background: $background; border: round $panel;
    }
    """

    def __init__(self, session: Session, tool: AgentTool, args: JsonObject | None = None) -> None:
        """With no `args`, it starts from those that the tool was last run with."""
        super().__init__()
        self._runner = ToolRunner(session, tool, args)

    def compose(self) -> ComposeResult:
        yield self._runner


class ToolRunner(Vertical):
    DEFAULT_CSS = """
    ToolRunner > AnswerView { margin-top: 1; }
    ToolRunner > Outline { height: 2fr; display: none; }
    """
    BINDINGS = [
        Binding("ctrl+s", "run", "Run", id="run.run"),
        Binding("ctrl+d", "switch", "Switch between the form and JSON", show=False, id="run.view"),
        Binding("ctrl+t", "table", "Show the response as a table", show=False, id="run.table"),
    ]

    def __init__(self, session: Session, tool: AgentTool, args: JsonObject | None) -> None:
        super().__init__()
        self._session, self._tool = session, tool
        self.entry = ValueEntry("The arguments, as a JSON object")
        if args := session.agent.last_arguments.get(tool.full_name) if args is None else args:
            self.entry.fill(AnswerText(answer_text(args)))
        self.entry.use_schema(tool.input_schema)
        self._is_running = False
        self._outcome: Line = []
        self._tables: list[Table] = []
        self._view = AnswerView(self._draw)
        self._response = Outline()
        self._captions = [Caption(draw, self) for draw in (self._head_lines, self._foot_lines)]

    def compose(self) -> ComposeResult:
        yield from (self._captions[0], self._view, self._captions[1], self._response)

    def on_mount(self) -> None:
        self._draw()
        self.screen.set_focus(self._view.editor)
        if self._tool.lacks_details:
            self._read_schema()

    def on_unmount(self) -> None:
        if self._is_running:
            show_toast(self.app, f"Stopped waiting for {self._tool.name}. It may still run.")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        can = {"run": not self._is_running, "switch": self.entry.schema, "table": self._tables}
        return bool(can.get(action, True))

    def action_choose(self, index: int) -> None:
        self._view.choose(index)

    def action_switch(self) -> None:
        self._view.switch_view()

    def action_run(self) -> None:
        try:
            if not isinstance(args := self.entry.value(empty={}), dict):
                raise InputError("The arguments must be a JSON object.")
        except InputError as error:
            self._view.refuse(error)
        else:
            key = key_of(self.app, "run.run", self.BINDINGS)
            if not self._view.warn_once(f"{key} again goes on anyway."):
                self._confirm_and_run(args)
        self._draw()

    @work
    async def action_table(self) -> None:
        from tui.ui.data.full_screen import open_table

        tables = self._tables
        names = [table.name for table in tables]
        index = await pick(self.app, "Which table?", names) if len(tables) > 1 else 0
        if index is not None:
            open_table(self.app, tables[index])

    @work
    async def _read_schema(self) -> None:
        try:
            tool = await self._session.agent.with_details(self._tool)
        except CallboardError:
            return  # the JSON editor needs no schema
        if isinstance(tool, AgentTool):
            self.entry.use_schema(tool.input_schema)
            self._draw()

    @work
    async def _confirm_and_run(self, args: JsonObject) -> None:
        # The key may have been pressed twice before the first question could open.
        if not (self.screen.is_active and await confirm(self.app, self._question(args), "Run it")):
            return
        self._is_running, self._outcome, self._tables = True, [("Running…", MUTED)], []
        self._response.display = False
        self._draw()
        try:
            self._show(await self._session.agent.run_tool(self._tool, args))
        except CallboardError as error:
            self._outcome = [(one_line(str(error)), ERROR)]
        self._is_running = False
        self._draw()

    def _question(self, args: JsonObject) -> str:
        call = shorten(one_line(wording.signature(self._tool.name, args)), _SHOWN_ARGUMENTS)
        agent = self._session.opening.agent
        warning = f"\n{DRAFT_RUNS}" if agent and agent.target.deployment else ""
        return f"Run {call}?\nThe tool really runs, and what it does is not undone.{warning}"

    def _show(self, result: ToolResult) -> None:
        self._outcome = [
            ("It answered with an error.", ERROR) if result.failed else ("Done.", SUCCESS)
        ]
        self._tables = tables_in(result.response, self._tool.name)
        roots: list[Node] = [JsonNode("response", result.response)]
        extras = {"variables": result.variables, "citations": result.citations}
        roots += [JsonNode(name, value) for name, value in extras.items() if value]
        self._response.display = True
        self._response.show(roots)
        self._response.action_unfold_all()

    def _draw(self) -> None:
        self._view.show(self.entry)
        for caption in self._captions:
            caption.redraw()

    def _head_lines(self, width: int) -> list[Line]:
        tool = self._tool
        name: Line = [(one_line(tool.name), BOLD), (f"  {tool.kind}", MUTED)]
        about = paragraph(tool.description[: width * _DESCRIPTION_LINES], width, MUTED)
        close = links({"esc close": "screen.dismiss(None)"})
        return [spread(name, close, width), *about[:_DESCRIPTION_LINES]]

    def _foot_lines(self, width: int) -> list[Line]:
        buttons = [
            ("Run", "run.run", "run"),
            ("JSON" if self.entry.form else "Form", "run.view", "switch"),
            ("Table", "run.table", "table"),
        ]
        return [
            *wrap(call_lines.value_hint(self.entry, roomy=False), width)[:_HINT_LINES],
            *call_lines.button_lines(self, buttons, width),
            *([[], *wrap(self._outcome, width)] if self._outcome else []),
        ]
