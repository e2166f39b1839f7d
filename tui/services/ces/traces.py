"""Reads server tools, transfers and variables from a trace. Its text only repeats the outputs."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from models import events as ev
from models.values import JsonObject, to_json
from models.wire import ces
from models.wire.base import epoch_seconds
from models.wire.raw import duration_seconds, resource_id
from tui.services.ces.sub_agents import SubAgents

_HANDOVERS = {
    "transferToNga": "transferred to another app",
    "transferToDialogflow": "transferred to Dialogflow",
}
_END_TOOL = "end_session"


def ending(metadata: JsonObject) -> ev.Ended:
    reason = metadata.get("reason")
    if not (reason and isinstance(reason, str)):
        reason = "escalated" if metadata.get("session_escalated") is True else ""
    return ev.Ended(reason, metadata)


def ending_in_payload(payload: JsonObject) -> ev.Ended | None:
    return next((ev.Ended(why, payload) for key, why in _HANDOVERS.items() if key in payload), None)


class TraceReader:
    def __init__(self, text_deltas: bool) -> None:
        self._text_deltas = text_deltas
        self._client_names: set[str] = set()
        # The trace that follows a tool's answer may repeat the turn from its start.
        self._shown: dict[str, list[ev.Event]] = {}  # by call id or time
        self._args: dict[str, JsonObject] = {}  # of this turn's calls, by id

    def begin_turn(self) -> None:
        self._shown, self._args = {}, {}

    def note_client_tools(self, uses: Iterable[ces.ToolUse]) -> None:
        for use in uses:
            self._client_names |= _names(use)

    def read(self, trace: ces.DiagnosticInfo) -> Iterator[ev.Event]:
        responses = _Responses(trace)
        earlier, shown = self._shown, []
        replies = _replies(trace, self._text_deltas)
        total = remaining = len(replies)
        if self._text_deltas and total > 1:
            yield ev.TextParts(tuple("".join(texts) for texts in replies.values()))
        for message in trace.messages:
            for chunk in message.chunks:
                remaining -= id(chunk) in replies
                for event, identity in self._steps(chunk, responses):
                    key = identity or message.event_time
                    if not key or event not in earlier.get(key, ()):
                        shown.append((key, event))
                        if total and isinstance(event, ev.ServerTool | ev.Transfer):
                            event = replace(event, replies_after=remaining)
                        yield event
        for key, event in shown:
            earlier.setdefault(key, []).append(event)
        agents = SubAgents(trace)
        if trace.root_span or agents.speakers:
            span = _span(trace.root_span, agents) if trace.root_span else None
            yield ev.Traced(span, speakers=agents.speakers)

    def endings(self, trace: ces.DiagnosticInfo) -> Iterator[ev.Ended]:
        for chunk in _chunks(trace):
            if chunk.payload and (ended := ending_in_payload(chunk.payload)):
                yield ended
            elif (call := chunk.tool_call) and call.name == _END_TOOL and self._on_server(call):
                yield ending(call.args)

    def _on_server(self, use: ces.ToolUse) -> bool:
        return self._client_names.isdisjoint(_names(use))

    def _steps(self, chunk: ces.Chunk, responses: "_Responses") -> Iterator[tuple[ev.Event, str]]:
        """Yield the chunk's events, each with the id of its tool call if it has one."""
        if (call := chunk.tool_call) and self._on_server(call):
            if call.id:
                self._args[call.id] = call.args
            response, address = responses.take(call), call.as_given("tool", "toolset_tool")
            yield ev.ServerTool(call.name, call.args, response, address=address), call.id
        answer = chunk.tool_response
        if answer and responses.unclaimed(answer) and self._on_server(answer):
            args = self._args.get(answer.id, {})
            yield ev.ServerTool(answer.name, args, answer.response), answer.id
        if transfer := chunk.agent_transfer:
            yield ev.Transfer(transfer.display_name or resource_id(transfer.target_agent)), ""
        if chunk.default_variables:
            yield ev.VariablesChanged(chunk.default_variables, defaults=True), ""
        if chunk.updated_variables:
            yield ev.VariablesChanged(chunk.updated_variables), ""


class _Responses:
    """Matches each tool response of a trace to one tool call, by id or else by name and order."""

    def __init__(self, trace: ces.DiagnosticInfo) -> None:
        self._waiting: defaultdict[str, deque[ces.ToolResponse]] = defaultdict(deque)
        self._taken: set[int] = set()
        for chunk in _chunks(trace):
            if response := chunk.tool_response:
                self._waiting[response.id or response.name].append(response)

    def take(self, call: ces.ToolCall) -> JsonObject | None:
        if not (waiting := self._waiting[call.id] or self._waiting[call.name]):
            return None
        self._taken.add(id(waiting[0]))
        return waiting.popleft().response

    def unclaimed(self, response: ces.ToolResponse) -> bool:
        return id(response) not in self._taken


def _replies(trace: ces.DiagnosticInfo, text_deltas: bool) -> dict[int, list[str]]:
    """Return the texts of each of the agent's replies, by the id of its first chunk.

    Deltas make one reply until another sub-agent speaks, or a tool call or a transfer comes.
    """
    replies: dict[int, list[str]] = {}
    texts: list[str] = []
    speaker = None
    for message in trace.messages:
        for chunk in message.chunks:
            if message.role == "user" or chunk.tool_call or chunk.agent_transfer:
                speaker = None
            if message.role != "user" and (text := chunk.text or chunk.transcript):
                if not (text_deltas and message.role == speaker):
                    texts = replies[id(chunk)] = []
                texts.append(text)
                speaker = message.role
    return replies


def _chunks(trace: ces.DiagnosticInfo) -> Iterator[ces.Chunk]:
    return (chunk for message in trace.messages for chunk in message.chunks)


def _names(use: ces.ToolUse) -> set[str]:
    """Return every name of a tool call and its tool, since a trace and an output may differ."""
    member = to_json(use.toolset_tool.as_given()) if use.toolset_tool else ""
    return {use.id, use.tool, use.display_name, member} - {""}


def _span(span: ces.Span, agents: SubAgents) -> ev.Span:
    start, end = epoch_seconds(span.start_time), epoch_seconds(span.end_time)
    duration = duration_seconds(span.duration)
    if duration is None and start is not None and end is not None:
        duration = max(end - start, 0)
    children = tuple(_span(child, agents) for child in span.child_spans)
    agent = "" if span.name == "root" else agents.in_charge_of(span, start)
    return ev.Span(span.name, start, duration, span.attributes, children, agent)
