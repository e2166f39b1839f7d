"""A data agent's messages as events."""

import csv
import json
from collections.abc import Iterator
from typing import Literal

from msgspec.structs import replace

from models import events as ev
from models.inputs import Say
from models.values import JsonObject
from models.wire import analytics as wire
from models.wire.base import epoch_seconds, json_name
from tui.services.analytics.queries import Queries, example_code
from tui.services.analytics.results import csv_table, schema_events
from tui.services.analytics.words import clarification_events, text_events
from tui.services.common.dialect import MALFORMED, unread_payloads

_STEPS = {
    "schema.query": "Schema query",
    "schema.result": "Schema",
    "data.query": "Data query",
    "data.generatedSql": "SQL",
    "data.generatedLookerQuery": "Looker query",
    "data.matchedQuery": "Matched query",
    "data.bigQueryJob": "BigQuery job",
    "data.result": "Result",
    "analysis.query": "Analysis query",
    "analysis.progressEvent": "Analysis",
    "chart.query": "Chart query",
    "chart.result": "Chart",
    "error": "Error",
    "exampleQueries": "Example queries",
    "clarification": "Clarification",
    "THOUGHT": "Thought",
    "PROGRESS": "Progress",
    "FOLLOWUP_QUESTIONS": "Follow-up questions",
}


class AnalyticsDialect:
    def __init__(self) -> None:
        self._begin_turn("")

    def _begin_turn(self, question: str) -> None:
        self._question = question
        self._queries = Queries(question)
        self._analysis: wire.AnalysisQuery | None = None
        self._charted = ""  # the result that the coming chart draws
        self._step: Literal["query", "other"] = "other"  # the step that an error would be in

    def sent(self, frame: JsonObject) -> list[ev.Event]:
        return self.received(frame)

    def received(self, frame: JsonObject) -> list[ev.Event]:
        message, unknown, malformed = wire.Message.read(frame)
        events: list[ev.Event] = []
        if question := message.user_message:
            self._begin_turn(question.text)
            events.append(ev.Sent((Say(question.text),)))
        if not (system := message.system_message):
            return events + unread_payloads(unknown, malformed)
        shown = [*self._system(system), *unread_payloads(unknown, malformed)]
        if system.group_id is not None:
            shown = [replace(event, group=system.group_id) for event in shown]
        if (at := epoch_seconds(message.timestamp)) is not None:
            shown.append(ev.Traced(ev.Span(_step_name(system), at)))
        return events + shown

    def finish(self) -> list[ev.Event]:
        return self._queries.finish()

    def _system(self, message: wire.SystemMessage) -> Iterator[ev.Event]:
        yield from text_events(message.text, message.citation)
        if message.schema_ or message.data:
            self._step = "query"
        elif message.analysis or message.chart:
            self._step = "other"
        if message.schema_:
            yield from schema_events(message.schema_)
        if message.data:
            yield from self._queries.read(message.data)
        if analysis := message.analysis:
            if query := analysis.query:
                self._analysis = query
                subject = ", ".join(query.data_result_names) or "the data"
                yield ev.Thought(f"Analysing {subject}", query.question)
            if analysis.progress_event:
                yield from self._analysis_step(analysis.progress_event)
        if message.chart:
            yield from self._chart(message.chart)
        if message.error:
            self._queries.note_error()
            yield ev.Notice(message.error.text or "A step failed.", True, self._step)
        if message.example_queries:
            for example in message.example_queries.example_queries:
                yield example_code("Example query", example, [])
        if message.clarification:
            yield from clarification_events(message.clarification)

    def _chart(self, chart: wire.ChartMessage) -> Iterator[ev.Event]:
        self._queries.drop_repeated()
        if query := chart.query:
            self._charted = query.data_result_name
            yield ev.Thought(f"Charting {self._charted or 'the data'}", query.instructions)
        if result := chart.result:
            name, self._charted = self._charted, ""
            if spec := result.vega_config:
                yield ev.Chart(spec, name or _named_result(spec))
            if result.image and result.image.data:
                alt = f"Chart of {name}" if name else "Chart"
                yield ev.Picture(result.image.data, result.image.mime_type, alt)

    def _analysis_step(self, step: wire.AnalysisEvent) -> Iterator[ev.Event]:
        if step.planner_reasoning:
            yield ev.Thought("Planning the analysis", step.planner_reasoning)
        if step.coder_instruction:
            yield ev.Thought("Writing code", step.coder_instruction)
        if step.code:
            yield ev.Code("Python", step.code, "python")
        if step.execution_output:
            yield ev.Code("Output", step.execution_output)
        if step.result_natural_language:
            yield ev.Text(step.result_natural_language)
        if step.result_csv_data:
            yield self._analysis_table(step.result_csv_data)
        if step.result_vega_chart_json:
            yield self._analysis_chart(step.result_vega_chart_json)
        if step.result_reference_data:
            yield ev.Notice(f"The analysis refers to {step.result_reference_data}")
        for error in filter(None, (step.execution_error, step.error)):
            yield ev.Notice(error, True, "other")

    @property
    def _analysed(self) -> list[str]:
        return self._analysis.data_result_names if self._analysis else []

    def _analysis_table(self, text: str) -> ev.Event:
        name = f"Analysis of {', '.join(self._analysed)}" if self._analysed else "Analysis"
        question = (self._analysis and self._analysis.question) or self._question
        try:
            return ev.Result(csv_table(text, name, question))
        except csv.Error:
            return ev.Payload(MALFORMED, {"resultCsvData": text})

    def _analysis_chart(self, text: str) -> ev.Event:
        try:
            spec = json.loads(text)
        except (ValueError, RecursionError):
            spec = None
        if not isinstance(spec, dict):
            return ev.Payload(MALFORMED, {"resultVegaChartJson": text})
        return ev.Chart(spec, _named_result(spec) or next(iter(self._analysed), ""))


def _named_result(spec: JsonObject) -> str:
    match spec:
        case {"usermeta": {"data_result_name": str(name)}}:
            return name
    return ""


def _step_name(message: wire.SystemMessage) -> str:
    if message.text:
        kind, parts = message.text.type_name, message.text.parts
        titled = kind in ("THOUGHT", "PROGRESS") and len(parts) > 1
        return parts[0][:80] if titled else _STEPS.get(kind, "Answer")
    for field in sorted(message.model_fields_set):
        kind = json_name(field)
        inner = getattr(getattr(message, field), "model_fields_set", ())
        for path in (kind, *(f"{kind}.{json_name(name)}" for name in sorted(inner))):
            if path in _STEPS:
                return _STEPS[path]
    return "Message"
