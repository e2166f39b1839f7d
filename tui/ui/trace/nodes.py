"""The rows that only a trace has: spans, and the calls of server-side tools."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import to_builtins

from models.events import ServerTool
from models.values import Json
from tui.render.cells import MISSING
from tui.render.lines import ACCENT, Line, one_line, plain
from tui.render.waterfall import Bar, Waterfall, span_name
from tui.ui.widgets.outline_nodes import JsonNode, Node, paged


class ServerToolNode(JsonNode):
    def __init__(self, key: int, call: ServerTool, label: Line) -> None:
        super().__init__(key, {"args": call.args, "response": call.response}, label)
        self._call = call

    def tool_call(self, calls: Sequence[ServerTool]) -> ServerTool | None:
        return self._call


class SpanNode(Node):
    def __init__(self, key: int, bar: Bar, waterfall: Waterfall) -> None:
        self.key, self._bar, self._waterfall = key, bar, waterfall
        self.agent = bar.span.agent
        self.folds = bool(bar.span.children or bar.span.attributes)
        self.starts_open = bool(bar.span.children)

    def line(self, margin: int, width: int, is_open: bool) -> Line:
        return self._waterfall.line(self._bar, margin, width)

    def children(self) -> Iterable[Node]:
        attributes = JsonNode("attributes", self._bar.span.attributes)
        if not self._bar.span.children:
            return attributes.children()
        spans = self._bar.span.children
        nodes = paged(
            range(len(spans)), lambda i: SpanNode(i, self._bar.child(spans[i]), self._waterfall)
        )
        if len({span.agent for span in spans} - {""}) > 1:
            nodes = _under_their_agents(nodes)
        return [*nodes, attributes] if attributes.folds else nodes

    def value(self) -> Json:
        return to_builtins(self._bar.span)

    def words(self) -> str:
        return self._bar.span.name

    def tool_call(self, calls: Sequence[ServerTool]) -> ServerTool | None:
        """Return which of the turn's server-side tool calls this span timed, or None."""
        attributes = self._bar.span.attributes
        named = (call for call in calls if call.name == attributes.get("name"))
        return next(
            (call for call in named if call.args == attributes.get("args", call.args)), None
        )

    @property
    def title(self) -> str:
        return plain(span_name(self._bar.span))


def _under_their_agents(nodes: Iterable[Node]) -> Iterator[Node]:
    """Put the name of each sub-agent above its run of spans."""
    agent = ""
    for node in nodes:
        if isinstance(node, SpanNode) and node.agent not in ("", agent):
            agent = node.agent
            yield JsonNode(f"agent {node.key}", MISSING, [(one_line(agent), ACCENT)])
        yield node
