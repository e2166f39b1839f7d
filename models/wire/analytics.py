"""The messages of a conversation with a data agent."""

from typing import Annotated, TypeAlias

from pydantic import PlainValidator

from models.values import Json, JsonObject
from models.wire.base import Blob, EnumValue, Envelope, Wire
from models.wire.datasources import BigQueryTableReference, Datasource, WithSchema

TEXT_TYPES = (
    "TEXT_TYPE_UNSPECIFIED",
    "FINAL_RESPONSE",
    "THOUGHT",
    "PROGRESS",
    "FOLLOWUP_QUESTIONS",
)


def _same_rows(rows: Json) -> Json:
    if not isinstance(rows, list) or not set(map(type, rows)) <= {dict}:
        raise ValueError("rows must be a list of objects")
    return rows


Rows: TypeAlias = Annotated[list[JsonObject], PlainValidator(_same_rows)]  # never copied


class TextMessage(Wire):
    parts: list[str] = []
    text_type: EnumValue = 0
    thought_signature: bytes = b""

    @property
    def type_name(self) -> str:
        return dict[EnumValue, str](enumerate(TEXT_TYPES)).get(self.text_type, str(self.text_type))


class SchemaQuery(Wire):
    question: str = ""


class SchemaResult(Wire):
    datasources: list[Datasource] = []


class SchemaMessage(Envelope):
    query: SchemaQuery | None = None
    result: SchemaResult | None = None


class LookerFilter(Wire):
    field: str = ""
    value: str = ""


class DynamicField(Wire):
    category: str = ""
    name: str = ""
    label: str = ""
    based_on: str = ""
    type: str = ""
    description: str = ""
    expression: str = ""
    filter_expression: str = ""
    value_format: str = ""
    value_format_name: str = ""
    calculation_type: str = ""
    args: list[str] = []
    kind_hint: str = ""
    type_hint: str = ""
    is_disabled: bool = False


class LookerQuery(Wire):
    model: str = ""
    explore: str = ""
    fields: list[str] = []
    filters: list[LookerFilter] = []
    sorts: list[str] = []
    limit: str = ""
    dynamic_fields: list[DynamicField] = []
    query_id: str = ""
    client_id: str = ""


class DataQuery(Wire):
    question: str = ""
    name: str = ""
    datasources: list[Datasource] = []
    looker: LookerQuery | None = None


class DataResult(WithSchema):
    name: str = ""
    data: Rows = []
    formatted_data: Rows = []


class BigQueryJob(WithSchema):
    project_id: str = ""
    job_id: str = ""
    location: str = ""
    destination_table: BigQueryTableReference | None = None


class QueryParameter(Wire):
    name: str = ""
    description: str = ""
    data_type: str = ""


class ExampleQuery(Wire):
    natural_language_question: str = ""
    sql_query: str = ""
    parameters: list[QueryParameter] = []


class QueryParameterValue(Wire):
    name: str = ""
    value: str = ""


class MatchedQuery(Wire):
    example_query: ExampleQuery | None = None
    query_parameter_values: list[QueryParameterValue] = []


class DataMessage(Envelope):
    query: DataQuery | None = None
    generated_sql: str = ""
    generated_looker_query: LookerQuery | None = None
    matched_query: MatchedQuery | None = None
    big_query_job: BigQueryJob | None = None
    result: DataResult | None = None


class AnalysisQuery(Wire):
    question: str = ""
    data_result_names: list[str] = []


class AnalysisEvent(Wire):
    planner_reasoning: str = ""
    coder_instruction: str = ""
    code: str = ""
    execution_output: str = ""
    execution_error: str = ""
    result_vega_chart_json: str = ""
    result_natural_language: str = ""
    result_csv_data: str = ""
    result_reference_data: str = ""
    error: str = ""


class AnalysisMessage(Envelope):
    query: AnalysisQuery | None = None
    progress_event: AnalysisEvent | None = None


class ChartQuery(Wire):
    instructions: str = ""
    data_result_name: str = ""


class ChartResult(Envelope):
    vega_config: JsonObject = {}
    image: Blob | None = None


class ChartMessage(Envelope):
    query: ChartQuery | None = None
    result: ChartResult | None = None


class ErrorMessage(Wire):
    text: str = ""


class ExampleQueries(Wire):
    example_queries: list[ExampleQuery] = []


class ClarificationQuestion(Wire):
    question: str = ""
    selection_mode: EnumValue = 0
    options: list[str] = []
    clarification_question_type: EnumValue = 0

    @property
    def takes_several(self) -> bool:
        return self.selection_mode in ("MULTI_SELECT", 2)


class ClarificationMessage(Wire):
    questions: list[ClarificationQuestion] = []


class GlossaryTerm(Wire):
    display_name: str = ""
    description: str = ""
    labels: list[str] = []


class CitationSource(Wire):
    id: str = ""
    title: str = ""
    uri: str = ""
    example_query: ExampleQuery | None = None
    glossary_term: GlossaryTerm | None = None


class TextMessageAnchor(Wire):
    part_index: int = 0
    start_offset_bytes: int = 0
    end_offset_bytes: int = 0
    source_ids: list[str] = []


class CitationAnchor(Wire):
    text_message_anchor: TextMessageAnchor | None = None


class Citation(Wire):
    sources: list[CitationSource] = []
    anchors: list[CitationAnchor] = []


class SystemMessage(Envelope):
    text: TextMessage | None = None
    schema_: SchemaMessage | None = None
    data: DataMessage | None = None
    analysis: AnalysisMessage | None = None
    chart: ChartMessage | None = None
    error: ErrorMessage | None = None
    example_queries: ExampleQueries | None = None
    clarification: ClarificationMessage | None = None
    group_id: int | None = None
    citation: Citation | None = None


class UserMessage(Wire):
    text: str = ""


class Message(Envelope):
    timestamp: str = ""
    message_id: str = ""
    user_message: UserMessage | None = None
    system_message: SystemMessage | None = None
