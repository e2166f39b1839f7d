"""The messages of a CES session."""

from models.values import Json, JsonObject
from models.wire.base import Blob, EnumValue, Envelope, Wire
from models.wire.raw import resource_id


class Image(Blob):
    alt_text: str = ""


class ToolsetTool(Wire):
    toolset: str = ""
    tool_id: str = ""


class ToolUse(Wire):
    """The fields that a tool call and its response share."""

    id: str = ""
    tool: str = ""
    toolset_tool: ToolsetTool | None = None
    display_name: str = ""
    agent_name: str = ""
    parent_tool_call_id: str = ""
    target_app: str = ""

    @property
    def name(self) -> str:
        member = self.toolset_tool
        resource = self.tool or (member and (member.tool_id or member.toolset)) or "tool"
        return self.display_name or resource_id(resource)


class ToolCall(ToolUse):
    args: JsonObject = {}


class ToolResponse(ToolUse):
    response: JsonObject = {}


class ToolCalls(Wire):
    tool_calls: list[ToolCall] = []


class ToolResponses(Wire):
    tool_responses: list[ToolResponse] = []


class CitedChunk(Wire):
    uri: str = ""
    title: str = ""
    text: str = ""
    requires_attribution: bool = False


class InlineCitation(Wire):
    start_index: int = 0  # in bytes
    end_index: int = 0
    cited_chunk_indices: list[int] = []


class Citations(Wire):
    cited_chunks: list[CitedChunk] = []
    inline_citations: list[InlineCitation] = []


class WebSearchQuery(Wire):
    query: str = ""
    uri: str = ""


class GoogleSearchSuggestions(Wire):
    htmls: list[str] = []
    web_search_queries: list[WebSearchQuery] = []


class EndSession(Wire):
    metadata: JsonObject = {}


class AgentTransfer(Wire):
    target_agent: str = ""
    display_name: str = ""


class Chunk(Wire):
    text: str = ""
    transcript: str = ""
    image: Image | None = None
    blob: Blob | None = None
    payload: JsonObject | None = None
    tool_call: ToolCall | None = None
    tool_response: ToolResponse | None = None
    agent_transfer: AgentTransfer | None = None
    updated_variables: JsonObject = {}
    default_variables: JsonObject = {}


class Message(Wire):
    role: str = ""  # "user", or an agent's display name
    chunks: list[Chunk] = []
    event_time: str = ""


class Span(Wire):
    name: str = ""
    start_time: str = ""
    end_time: str = ""
    duration: str = ""
    attributes: JsonObject = {}
    child_spans: list["Span"] = []


class DiagnosticInfo(Envelope):
    messages: list[Message] = []
    root_span: Span | None = None


class SessionOutput(Envelope):
    text: str = ""
    audio: bytes = b""
    tool_calls: ToolCalls | None = None
    citations: Citations | None = None
    google_search_suggestions: GoogleSearchSuggestions | None = None
    end_session: EndSession | None = None
    payload: JsonObject | None = None
    image: Image | None = None
    progress: str = ""
    turn_index: int = 0
    turn_completed: bool = False
    diagnostic_info: DiagnosticInfo | None = None
    context: list[JsonObject] = []


class RecognitionResult(Wire):
    transcript: str = ""


class InterruptionSignal(Wire):
    barge_in: bool = False


class GoAway(Wire):
    pass


class ServerFrame(Envelope):
    """A RunSessionResponse or a BidiSessionServerMessage. No key occurs in both.

    Its outputs are left as JSON, to be read one by one as `SessionOutput`.
    """

    outputs: list[Json] = []
    session_output: Json = None
    recognition_result: RecognitionResult | None = None
    interruption_signal: InterruptionSignal | None = None
    end_session: EndSession | None = None
    go_away: GoAway | None = None


class Event(Wire):
    event: str = ""
    variables: JsonObject = {}


class SessionInput(Envelope):
    text: str | None = None
    dtmf: str = ""
    audio: bytes = b""
    image: Image | None = None
    blob: Blob | None = None
    variables: JsonObject | None = None
    event: Event | None = None
    tool_responses: ToolResponses | None = None
    will_continue: bool = False
    recording_control: EnumValue = 0
