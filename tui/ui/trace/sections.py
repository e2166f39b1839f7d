"""What the trace says about one turn, section by section."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from models.entries import ToolExchange, Turn
from models.events import ServerTool, Transfer
from models.records import Record
from models.values import Json, JsonObject
from tui.conversation.log import Log
from tui.conversation.state import Conversation
from tui.render import wording
from tui.render.cells import MISSING
from tui.render.lines import MUTED, PLAIN, PRIMARY, Line, StyledText, one_line, shorten
from tui.render.waterfall import Waterfall, span_name
from tui.ui.trace.nodes import ServerToolNode, SpanNode
from tui.ui.widgets.outline_nodes import Group, JsonNode, Node, preview

_Section: TypeAlias = tuple[str, int, Callable[[int], Node]]  # a title, a count, and each row

_LONGEST_NAME = 200
_OLD_VALUE = 16


def sections(log: Log, turn: Turn, waterfall: Waterfall) -> list[Node]:
    """Return the sections that are not empty. They hold copies, for a search in a thread."""
    roots, records = waterfall.roots, log.recent(turn.first, turn.last)
    every: list[_Section] = [
        ("Spans", len(roots), lambda i: SpanNode(i, roots[i], waterfall)),
        _tools(turn),
        _listed("Transfers", _transfers(turn)),
        _listed("Guardrails", [(span_name(s), s.attributes) for s in waterfall.guardrails]),
        _listed("Context", [([], item) for trace in turn.traces for item in trace.context]),
        _variables(log.conversation, turn),
        ("Frames", len(records), lambda i: _frame(i, records[i], turn)),
    ]
    return [Group(title, range(count), child) for title, count, child in every if count]


def _listed(title: str, items: Sequence[tuple[Line, Json]]) -> _Section:
    return title, len(items), lambda i: JsonNode(i, items[i][1], items[i][0])


def _name(text: str) -> StyledText:
    return one_line(text[:_LONGEST_NAME]), PLAIN


def _tools(turn: Turn) -> _Section:
    calls = [entry for entry in turn.entries if isinstance(entry, ServerTool | ToolExchange)]

    def tool(index: int) -> Node:
        entry = calls[index]
        if isinstance(entry, ServerTool):
            return ServerToolNode(index, entry, [_name(entry.name), (" server", MUTED)])
        label = [_name(entry.call.name), (f" client, {wording.call_state(entry)}", MUTED)]
        response = {"response": entry.answer.response} if entry.answer else {}
        return JsonNode(index, {"args": entry.call.args, **response}, label)

    return "Tools", len(calls), tool


def _transfers(turn: Turn) -> list[tuple[Line, Json]]:
    return [([("to", MUTED)], e.agent) for e in turn.entries if isinstance(e, Transfer)]


def _variables(conversation: Conversation, turn: Turn) -> _Section:
    """Return the variables as they were at the end of the turn, with the changed ones first."""
    before: JsonObject = {}
    standing = dict(conversation.variables)
    for other in conversation.turns:
        if other.number < turn.number:
            before |= other.changed_variables
        elif other is not turn:
            for name in other.changed_variables:
                standing.pop(name, None)
    changed = dict(turn.changed_variables)
    values = standing | before | changed
    names = sorted(values, key=lambda name: name not in changed)

    def variable(index: int) -> Node:
        name = names[index]
        node = JsonNode(name, values[name])
        if name in changed:
            was = shorten(preview(before.get(name), _OLD_VALUE), _OLD_VALUE)
            node.note = f"was {was}" if name in before else "set"
        return node

    return "Variables", len(names), variable


def _frame(index: int, record: Record, turn: Turn) -> Node:
    label: Line = [
        (f"{record.at - turn.started_at:+.2f} s ", MUTED),
        (record.kind, PRIMARY if record.kind == "sent" else PLAIN),
    ]
    return JsonNode(index, MISSING if record.data is None else record.data, label)
