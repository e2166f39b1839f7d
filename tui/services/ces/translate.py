"""Translates CES frames into events, over HTTP and in a voice call."""

from collections.abc import Iterator

from models import events as ev
from models.inputs import (
    Answer,
    Attach,
    Dtmf,
    Input,
    Say,
    SetVariables,
    ToolCall,
    Trigger,
    begins_turn,
)
from models.records import Start
from models.values import Json, JsonObject
from models.wire import ces
from models.wire.base import Reading
from tui.services.ces.grounding import citations, search_suggestions
from tui.services.ces.reply_audio import ReplyAudio
from tui.services.ces.reply_text import ReplyText
from tui.services.ces.traces import TraceReader, ending, ending_in_payload
from tui.services.ces.widgets import template_events, widget_events
from tui.services.common.dialect import or_malformed, unread_payloads


class CesDialect:
    def __init__(self, start: Start) -> None:
        self._start = start
        self._audio = ReplyAudio(start.output_audio)
        self._text = ReplyText(spoken=False, deltas=False)
        self._traces = TraceReader(start.text_deltas)
        self._endings: list[ev.Ended] = []  # those of the present frame, the most reliable first
        self._ended: ev.Ended | None = None

    def sent(self, frame: JsonObject) -> list[ev.Event]:
        events: list[ev.Event] = []
        inputs: list[Input] = []
        for raw in frame["inputs"]:
            if raw.keys() == {"text"} and isinstance(raw["text"], str):
                inputs.append(Say(raw["text"]))  # as most are; validating each would slow a resume
                continue
            item, unknown, malformed = ces.SessionInput.read(raw)
            inputs += _inputs(item)
            if item.audio:
                events.append(ev.Audio(item.audio, self._start.input_audio, "user"))
            if item.tool_responses:
                self._traces.note_client_tools(item.tool_responses.tool_responses)
            events += unread_payloads(unknown, malformed)
        if not inputs:
            return events
        if begins_turn(inputs):
            self._traces.begin_turn()
        self._audio.begin_reply()
        return [*self.finish(), ev.Sent(tuple(inputs)), *events]

    def received(self, raw: JsonObject) -> list[ev.Event]:
        if text := _bare_text(raw):
            return self._add_text(text, in_call=False)
        frame, unknown, malformed = ces.ServerFrame.read(raw)
        in_call = frame.session_output is not None
        outputs = [*frame.outputs, frame.session_output] if in_call else frame.outputs
        readings = [self._read(output) for output in outputs]
        events = [event for reading in readings for event in self._output(reading, in_call)]
        events += self._signals(frame)
        events += unread_payloads(unknown, malformed)
        if frame.end_session:
            self._endings.insert(0, ending(frame.end_session.metadata))
        if self._endings:
            events += [*self.finish(), *self._end()]
        if frame.end_session or (in_call and readings[-1].message.turn_completed):
            self._audio.end_reply()
            events += [*self.finish(), ev.Completed()]
        return events

    def finish(self) -> list[ev.Event]:
        return self._text.close()

    def _add_text(self, text: str, in_call: bool) -> list[ev.Event]:
        if self._text.is_closed:
            self._text = ReplyText(in_call, self._start.text_deltas)
        return self._text.add(text)

    def _read(self, raw: Json) -> Reading[ces.SessionOutput]:
        if not isinstance(raw, dict):
            return Reading(ces.SessionOutput.read({}).message, {}, {"output": raw})
        reading = ces.SessionOutput.read(raw)
        # A trace has unpublished fields in every turn. The raw frames show them.
        reading.unknown.pop("diagnosticInfo", None)
        if calls := reading.message.tool_calls:
            self._traces.note_client_tools(calls.tool_calls)
        return reading

    def _output(self, reading: Reading[ces.SessionOutput], in_call: bool) -> list[ev.Event]:
        output = reading.message
        events: list[ev.Event] = []
        if output.progress:
            events.append(ev.Thought(output.progress))
        if output.text:
            events += self._add_text(output.text, in_call)
        if output.audio:
            events += self._audio.add(output.audio, in_call)
        if cited := output.citations:
            events += citations(cited, self._text)
        blocks = [*self._blocks(output), *unread_payloads(reading.unknown, reading.malformed)]
        if blocks:
            events += [*self.finish(), *blocks]
        if output.context:
            events.append(ev.Traced(context=tuple(output.context)))
        if trace := output.diagnostic_info:
            if output.turn_completed:
                events += self.finish()
            events += self._traces.read(trace)
            self._endings += self._traces.endings(trace)
        if output.end_session:
            self._endings.insert(0, ending(output.end_session.metadata))
        return events

    def _blocks(self, output: ces.SessionOutput) -> Iterator[ev.Event]:
        """Yield the output's pictures, widgets and tool calls, each of which ends the text."""
        if suggestions := output.google_search_suggestions:
            yield from search_suggestions(suggestions)
        if image := output.image:
            yield ev.Picture(image.data, image.mime_type, image.alt_text)
        if payload := output.payload:
            if ended := ending_in_payload(payload):
                self._endings.append(ended)
            else:
                yield from or_malformed(widget_events(payload), payload)
        if output.tool_calls and (calls := output.tool_calls.tool_calls):
            for call in calls:
                yield from or_malformed(template_events(call.args), call.args)
            yield ev.ToolCalls(tuple(_tool_call(call, call.args) for call in calls))

    def _signals(self, frame: ces.ServerFrame) -> list[ev.Event]:
        events: list[ev.Event] = []
        if frame.recognition_result and (heard := frame.recognition_result.transcript.strip()):
            self._traces.begin_turn()
            self._audio.hear_user()
            events += [*self.finish(), ev.Heard(heard)]
        if frame.interruption_signal:
            self._audio.end_reply()
            events += [*self.finish(), ev.Interrupted()]
        if frame.go_away:
            events.append(ev.Notice("The server is about to close the connection."))
        return events

    def _end(self) -> Iterator[ev.Event]:
        """Yield one ending, though a payload, trace and signal may each give one."""
        endings, self._endings = self._endings, []
        for ended in endings:
            if self._ended is None:
                self._ended = ended
                yield ended
            elif news := {k: v for k, v in ended.metadata.items() if k not in self._ended.metadata}:
                self._ended = ev.Ended(metadata=self._ended.metadata | news)
                yield ev.Payload("More about the ending", news)


def _bare_text(raw: JsonObject) -> str:
    """Return the text of a frame that holds nothing else, as most do, without validating it."""
    match raw:
        case {"outputs": [{"text": str(text)} as output]} if len(raw) == 1:
            # Over HTTP, a turn's number and its completion make no event.
            idle = (type(output.get("turnIndex")) is int) + (output.get("turnCompleted") is True)
            if len(output) == 1 + idle:
                return text
    return ""


def _tool_call(use: ces.ToolUse, args: JsonObject) -> ToolCall:
    return ToolCall(use.name, args, use.id, use.as_given("tool", "toolset_tool", "display_name"))


def _inputs(item: ces.SessionInput) -> Iterator[Input]:
    if item.variables is not None:
        yield SetVariables(item.variables)
    if item.event:
        if item.event.variables:
            yield SetVariables(item.event.variables)
        yield Trigger(item.event.event)
    if item.text is not None:
        yield Say(item.text)
    if item.dtmf:
        yield Dtmf(item.dtmf)
    if item.image:
        yield Attach(item.image.mime_type, item.image.data, item.image.alt_text)
    if item.blob:
        yield Attach(item.blob.mime_type, item.blob.data)
    for answer in item.tool_responses.tool_responses if item.tool_responses else ():
        yield Answer(_tool_call(answer, {}), answer.response)
