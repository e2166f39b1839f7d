"""Makes logs from traffic that Callboard did not record itself. Nothing here does I/O."""

from collections.abc import Iterator, Sequence

from msgspec import ValidationError, convert
from msgspec.structs import replace

from models.errors import Failure, InputError
from models.records import Record, ServiceName, Start
from models.sound import MAX_RATE, AudioFormat
from models.values import Json, JsonObject, to_json
from models.wire import ces
from models.wire.base import epoch_seconds
from models.wire.raw import list_at, object_at, objects_at, outputs_of
from tui.services.analytics.logged import add_message, is_wrapper, unwrapped
from tui.services.ces.logged import add_turns, end_time, question_in
from tui.services.common.timeline import Timeline
from tui.services.dumps import as_sent

_BIDI_KEYS = {
    "realtimeInput",
    "sessionOutput",
    "recognitionResult",
    "interruptionSignal",
    "endSession",
    "goAway",
}
_CES_REQUESTS = {"inputs", "realtimeInput", "config"}
_MESSAGES = {"userMessage", "systemMessage"}
_ENCODINGS = {1: "LINEAR16", 2: "MULAW", 3: "ALAW"}  # `to_dict` writes the numbers

_CUT = Failure("cut", "The file is cut short. This is all that it holds.")


def log_from_saved(
    values: Sequence[Json],
    *,
    at: float = 0,
    label: str = "",
    output_audio: AudioFormat | None = None,
    text_deltas: bool | None = None,
    cut: bool = False,
) -> list[Record]:
    """Read a file's JSON values, each an object or an array of them. Raises InputError.

    `at` is the time to use if the file states none, and `cut` says that it broke off.
    The audio format and whether text is a delta come from the arguments, or else from a saved
    request. Failing both, audio is LINEAR16 at 24 kHz, and text is a delta if any turn is spread
    over several response bodies, as only a stream's is.
    """
    arrays = (value if isinstance(value, list) else [value] for value in values)
    items = [as_sent(item) for array in arrays for item in array]
    start = Start(_service(items), label=label, text_deltas=_is_stream(items))
    start = _configured(start, items)
    start = replace(
        start,
        logged=any(isinstance(item, dict) and _is_conversation(item) for item in items),
        output_audio=output_audio or start.output_audio,
        text_deltas=start.text_deltas if text_deltas is None else text_deltas,
    )
    timeline = Timeline(start, at)
    reader = _Reader(timeline)
    for item in _unpaged(items) if start.service == "analytics" else items:
        reader.read(item)
    if cut:
        timeline.fail(_CUT)
    return timeline.finish()


def _service_of(item: Json) -> ServiceName | None:
    if not isinstance(item, dict):
        return None
    if _is_tool_call(item) or _is_conversation(item):
        return "ces"
    if item.keys() & _BIDI_KEYS or isinstance(item.get("outputs"), list):
        return "ces"
    if objects_at(item, "inputs"):
        return "ces"
    for message in map(unwrapped, [item, *list_at(item, "messages")]):
        if isinstance(message, dict) and message.keys() & _MESSAGES:
            return "analytics"
    return None


def _service(items: list[Json]) -> ServiceName:
    services = {service for item in items if (service := _service_of(item))}
    if len(services) > 1:
        raise InputError("It mixes the traffic of CES and of Conversational Analytics.")
    if services or any(map(_is_error, items)):
        return services.pop() if services else "ces"  # an error reads the same for both
    first = next((item for item in items if item not in ({}, [])), ...)
    if first is ...:
        raise InputError("It holds no messages.")
    found = f"the keys {', '.join(list(first)[:5])}" if isinstance(first, dict) else to_json(first)
    raise InputError(
        "It is JSON, but not traffic of CES or Conversational Analytics. Expected a key such as "
        f"outputs, sessionOutput or systemMessage, and found {found[:120]}."
    )


def _is_error(item: Json) -> bool:
    return bool(object_at(item, "error").keys() & {"code", "message", "status"})


def _is_tool_call(item: JsonObject) -> bool:
    addressed = "toolsetTool" in item or isinstance(item.get("tool"), str)
    return addressed and "response" not in item and bool(item.keys() & {"args", "displayName"})


def _is_conversation(item: JsonObject) -> bool:
    holders = [item, *list_at(item, "turns")]
    return any(list_at(m, "chunks") for holder in holders for m in list_at(holder, "messages"))


def _completes_turn(frame: JsonObject) -> bool:
    return any(output.get("turnCompleted") for output in outputs_of(frame))


def _is_stream(items: list[Json]) -> bool:
    bodies = [item for item in items if list_at(item, "outputs")]
    return not all(map(_completes_turn, bodies[:-1]))


def _configured(start: Start, items: list[Json]) -> Start:
    configs = (item.get("config") for item in items if isinstance(item, dict))
    if not (config := next((config for config in configs if isinstance(config, dict)), None)):
        return start
    return replace(
        start,
        text_deltas=bool(config.get("enableTextStreaming")),
        input_audio=_audio_format(config.get("inputAudioConfig")) or start.input_audio,
        output_audio=_audio_format(config.get("outputAudioConfig")) or start.output_audio,
    )


def _audio_format(config: Json) -> AudioFormat | None:
    match config:
        case {"audioEncoding": str() | int() as encoding, "sampleRateHertz": int(rate)} if (
            0 < rate <= MAX_RATE
        ):
            name = _ENCODINGS.get(encoding) if isinstance(encoding, int) else encoding
            try:
                return convert({"encoding": name, "rate": rate}, AudioFormat)
            except ValidationError:
                return None
    return None


def _unpaged(items: list[Json]) -> Iterator[Json]:
    """Yield each message, oldest first. The rest of a request may hold secrets, and is dropped."""
    stored: list[Json] = []
    for item in items:
        for message in list_at(item, "messages") or [item]:
            if is_wrapper(message):
                stored.append(message["message"])
            else:
                yield message
    times = [time for message in stored if (time := epoch_seconds(message.get("timestamp")))]
    # The service lists the newest first. Sorting would shuffle those of one instant.
    yield from stored if times and times[0] < times[-1] else reversed(stored)


class _Reader:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._has_calls = self._has_questions = False
        self._question: tuple[JsonObject, Json] | None = None

    def read(self, item: Json) -> None:
        timeline = self._timeline
        if _is_error(item):
            self._error(item)
        elif timeline.start.service == "analytics" or not isinstance(item, dict):
            add_message(timeline, item)
        elif _is_conversation(item):
            add_turns(timeline, item)
        elif _is_tool_call(item):
            self._response({"outputs": [{"toolCalls": {"toolCalls": [item]}}]})
        elif item.keys() & _CES_REQUESTS:
            self._request(
                [item["realtimeInput"]] if "realtimeInput" in item else list_at(item, "inputs")
            )
        else:
            self._response(item)

    def _error(self, item: JsonObject) -> None:
        error = item["error"]
        if self._timeline.responding:
            self._timeline.add("received", item)
            failure = Failure("stream", "The service failed while it answered.")
        else:
            failure = Failure("refused", "The service refused the request.")
        code = error.get("code")
        words = ": ".join(str(error[key]) for key in ("status", "message") if error.get(key))
        status = code if type(code) is int else None
        self._timeline.fail(replace(failure, server_words=words, status=status))

    def _request(self, inputs: list[Json]) -> None:
        readings = [
            ces.SessionInput.read(item).message for item in inputs if isinstance(item, dict)
        ]
        if readings and all(item.audio for item in readings):
            self._timeline.add_outside_exchange("sent", {"inputs": inputs})
        elif inputs:
            self._has_questions = True
            self._timeline.add("sent", {"inputs": inputs})
        # The chat shows an answer beneath its call, so one without a call would go unseen.
        for item in readings:
            if item.tool_responses and not self._has_calls:
                for answer in item.tool_responses.tool_responses:
                    note = f"{answer.name} was answered with {to_json(answer.response)}"
                    self._timeline.add_outside_exchange("note", note)

    def _response(self, frame: JsonObject) -> None:
        outputs = outputs_of(frame)
        self._has_calls |= any("toolCalls" in output for output in outputs)
        self._has_questions |= "recognitionResult" in frame
        traces = (output.get("diagnosticInfo") for output in reversed(outputs))
        trace = next((trace for trace in traces if isinstance(trace, dict)), {})
        self._timeline.add("received", frame, end_time(trace))
        # With no requests in the file, only the traces tell what the user said.
        question = None if self._has_questions else question_in(trace)
        if question and question != self._question:
            self._question = question
            self._timeline.insert_request(*question)
        if _completes_turn(frame):
            self._timeline.complete()
