"""The Agent pane: what the agent is made of, and the way to run one of its tools."""

from textual import work
from textual.binding import Binding

from models.description import AgentDescription, AgentTool, DataSource
from models.errors import CallboardError
from tui.conversation.audience import FullView
from tui.core.session import Session
from tui.render.description import Part, paragraph
from tui.render.lines import BOLD, MUTED, Line, crop, one_line
from tui.ui.agent.nodes import PartKey, PartNode, agent_nodes
from tui.ui.widgets.outline_pane import OutlinePane

_TEXT_MARGIN = 6  # the outline's indent at its deepest, and its scroll bar


class AgentPane(OutlinePane):
    BINDINGS = [
        Binding("r", "run", "Run the tool", id="agent.run"),
        Binding("slash", "search", "Search", priority=True, id="agent.search"),
    ]

    def __init__(self, session: Session, shown: FullView) -> None:
        super().__init__(session, shown, "Search names and instructions")
        self._agent: AgentDescription | None = None
        self._read: dict[PartKey, Part] = {}
        self._notes: dict[PartKey, str] = {}  # for each part whose details were asked for

    def sync(self) -> None:
        if self._agent is not self.session.agent.description:
            self._agent, self._read, self._notes = self.session.agent.description, {}, {}
            self._rebuild()
        self.head.redraw()

    def on_show(self) -> None:
        if self.session.agent.error:
            self.session.agent.describe()

    def on_resize(self) -> None:
        self._rebuild()

    def on_cursor_view_changed(self) -> None:
        """Read the details of the unfolded parts that are in view."""
        top = self.outline.scroll_offset.y
        for _, node, is_open in self.outline.rows[top : top + self.outline.page_rows]:
            if is_open and isinstance(node, PartNode) and node.place not in self._notes:
                self._ask_for_details(node.place, node.part)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self._tool) if action == "run" else True

    def action_run(self) -> None:
        from tui.ui.tools.run_dialog import RunDialog

        if (tool := self._tool) and self.screen.is_active:
            self.app.push_screen(RunDialog(self.session, tool))

    @property
    def _tool(self) -> AgentTool | None:
        """The server-side tool that the cursor is on or within."""
        parts = (node.part for node in self.outline.ancestry() if isinstance(node, PartNode))
        part = next(parts, None)
        return part if isinstance(part, AgentTool) and not part.client else None

    def _rebuild(self) -> None:
        if self._agent:
            width = max(self.size.width - _TEXT_MARGIN, 20)
            self.outline.grow(agent_nodes(self._agent, self._read, self._notes, width))

    def _ask_for_details(self, place: PartKey, part: Part) -> None:
        if isinstance(part, AgentTool | DataSource) and part.lacks_details:
            self._notes[place] = "Reading…"
            self._rebuild()
            self._read_details(place, part)

    @work
    async def _read_details(self, place: PartKey, part: AgentTool | DataSource) -> None:
        read, notes = self._read, self._notes  # a newer description replaces both
        try:
            read[place], notes[place] = await self.session.agent.with_details(part), ""
        except CallboardError as error:
            notes[place] = f"The rest could not be read. {error}"
        self._rebuild()

    def head_lines(self, width: int) -> list[Line]:
        info, version = self.session.agent, self.session.conversation.start.shown_version
        name: Line = [(one_line(self.shown.name()), BOLD), (f"  {one_line(version)}", MUTED)]
        state = "" if info.is_whole else str(info.error or "Reading…")
        return [crop(name, width), *paragraph(state, width, MUTED)]

    def links(self) -> dict[str, str]:
        return {"run": "run"} if self._tool else {}
