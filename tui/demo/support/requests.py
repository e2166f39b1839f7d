"""What a client sends to the support agent."""

from typing import Annotated

from msgspec import Meta, field

from models.sound import Encoding
from models.values import JsonObject
from tui.demo.protocol import Request


class AudioConfig(Request):
    audio_encoding: Encoding
    sample_rate_hertz: Annotated[int, Meta(ge=4_000, le=192_000)]


class Chunk(Request):
    updated_variables: JsonObject = {}


class Message(Request):
    role: str = ""
    chunks: list[Chunk] = []


class RequestConfig(Request):
    session: str = ""
    deployment: str = ""
    historical_contexts: list[Message] = []
    input_audio_config: AudioConfig | None = None
    output_audio_config: AudioConfig | None = None
    enable_text_streaming: bool = False
    exclude_diagnostic_info: bool = False
    include_progress_update: bool = False


class Attachment(Request):
    mime_type: str
    data: bytes = b""


class EventInput(Request):
    event: str
    variables: JsonObject = {}


class ToolResponse(Request):
    response: JsonObject
    id: str = ""
    tool: str = ""
    display_name: str = ""


class ToolResponses(Request):
    tool_responses: list[ToolResponse] = []


class RequestInput(Request):
    text: str | None = None
    dtmf: str | None = None
    audio: bytes | None = None
    image: Attachment | None = None
    blob: Attachment | None = None
    variables: JsonObject = {}
    event: EventInput | None = None
    tool_responses: ToolResponses = field(default_factory=ToolResponses)
    will_continue: bool = False


class RunSession(Request):
    inputs: Annotated[list[RequestInput], Meta(min_length=1)]
    config: RequestConfig = field(default_factory=RequestConfig)


class CallFrame(Request):
    config: RequestConfig | None = None
    realtime_input: RequestInput | None = None
