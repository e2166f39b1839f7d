"""Plays a scripted reply as the SessionOutputs of one turn."""

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence

import msgspec

from models.values import JsonObject, to_json
from tui.demo.agents import AGENTS
from tui.demo.protocol import Paced, RefusalError, parse
from tui.demo.support import candidate, script, tools
from tui.demo.support.requests import AudioConfig, RequestConfig, RequestInput, RunSession
from tui.demo.support.sessions import DemoSession, DemoSessions
from tui.demo.support.spoken import Spoken
from tui.demo.support.steps import (
    BlockedStep,
    OutputStep,
    RememberStep,
    SayStep,
    ScriptedReply,
    ServerToolStep,
    TransferStep,
)
from tui.demo.support.trace import TraceWriter

# How long each stage takes, in seconds, before the pace is applied.
_GUARDRAIL = 0.04
_FIRST_WORD = 0.25
_DELTA = 0.025
_SERVER_TOOL = 0.55

_PROMPT_TOKENS = 800


def run_session(sessions: DemoSessions, name: str, body: bytes, streaming: bool) -> list[Paced]:
    request = parse(body, RunSession)
    config = request.config
    if config.input_audio_config or any(part.audio is not None for part in request.inputs):
        raise RefusalError("Audio input needs BidiRunSession.")
    config.enable_text_streaming &= streaming
    return answer(open_session(sessions, name, config), config, request.inputs, in_call=False)


def open_session(sessions: DemoSessions, name: str, config: RequestConfig) -> DemoSession:
    session = sessions[name]
    if session.ended:
        raise RefusalError("The session has ended.", "FAILED_PRECONDITION")
    if not session.turns:
        for message in config.historical_contexts:
            session.turns += message.role == "user"
            for chunk in message.chunks:
                session.variables |= chunk.updated_variables
    return session


def answer(
    session: DemoSession, config: RequestConfig, inputs: Sequence[RequestInput], in_call: bool
) -> list[Paced]:
    for part in inputs:
        session.variables |= part.variables | (part.event.variables if part.event else {})
    reply = script.reply_to(inputs, session, in_call)
    session.waiting = False
    user_chunks = [chunk for part in inputs for chunk in _chunks(part)]
    return ScriptedTurn(session, config, user_chunks).play(reply)


def _chunks(part: RequestInput) -> Iterator[JsonObject]:
    if part.text is not None:
        yield {"text": part.text}
    if part.dtmf:
        yield {"text": f"<dtmf>{part.dtmf}</dtmf>"}
    if part.event:
        yield {"text": f"<event>{part.event.event}</event>"}
    if file := part.image or part.blob:
        yield {"text": f"<file>{file.mime_type}</file>"}
    if part.variables:
        yield {"updatedVariables": part.variables}
    for response in part.tool_responses.tool_responses:
        yield {"toolResponse": msgspec.to_builtins(response)}


class ScriptedTurn:
    def __init__(
        self, session: DemoSession, config: RequestConfig, user_chunks: list[JsonObject]
    ) -> None:
        self._session = session
        self._config = config
        self._trace = TraceWriter(user_chunks)
        self._input_tokens = _PROMPT_TOKENS + _tokens(to_json(user_chunks))
        self._outputs: list[Paced] = []
        self._pause = 0.0  # seconds to wait before the next output
        self._has_text = False

    def play(self, reply: ScriptedReply) -> list[Paced]:
        if self._config.deployment == AGENTS["support-candidate"].target:
            reply = candidate.altered(reply, is_spoken=bool(self._config.output_audio_config))
        self._session.turns += 1
        verdict: JsonObject = {"name": "Shop rules", "type": "LLM_POLICY", "triggered": False}
        if isinstance(reply[0], BlockedStep):
            verdict |= {"triggered": True, "reason": reply[0].reason}
        self._spend("Guardrail", _GUARDRAIL, verdict)
        for step in reply:
            match step:
                case SayStep():
                    self._say(step)
                case OutputStep(fields):
                    self._show(fields)
                case ServerToolStep():
                    self._run(step)
                case TransferStep(agent):
                    self._transfer(agent)
                case RememberStep(variables):
                    self._session.variables |= variables
                    self._trace.record({"updatedVariables": variables})
        last = self._outputs[-1].message
        last["turnCompleted"] = True
        if not self._config.exclude_diagnostic_info:
            last["diagnosticInfo"] = self._trace.diagnostic_info()
        return self._outputs

    def _emit(self, fields: JsonObject) -> None:
        self._outputs.append(Paced(self._pause, fields | {"turnIndex": self._session.turns}))
        self._pause = 0

    def _spend(self, span: str, seconds: float, attributes: JsonObject) -> None:
        self._trace.span(span, seconds, attributes)
        self._pause += seconds

    def _think(self, output: str, streaming_seconds: float = 0) -> None:
        self._pause += _FIRST_WORD
        attributes = {
            "model": "scripted",
            "input token count": self._input_tokens,
            "output token count": _tokens(output),
            "time to first chunk (ms)": round(_FIRST_WORD * 1000),
        }
        self._trace.span("LLM", _FIRST_WORD + streaming_seconds, attributes)

    def _say(self, say: SayStep) -> None:
        pieces = [say.text]
        if self._config.enable_text_streaming:
            text = "\n\n" * self._has_text + say.text
            pieces = re.findall(r"\s*\S+(?:\s+\S+)?", text)
        self._has_text = True
        self._think(say.text, _DELTA * (len(pieces) - 1))
        self._trace.record({"text": say.text})
        # The sound goes out with the first words, so that a long answer does not delay it.
        self._emit({"text": pieces[0]})
        if audio := self._config.output_audio_config:
            self._speak(say.spoken, audio)
        for piece in pieces[1:]:
            self._pause += _DELTA
            self._emit({"text": piece})

    def _speak(self, spoken: Spoken, audio: AudioConfig) -> None:
        from tui.demo.support import sound

        chunks = sound.speech(spoken, audio)
        for chunk in chunks:
            self._emit({"audio": b64encode(chunk).decode()})
        length = sound.seconds(sum(map(len, chunks)), audio)
        attributes = {"voice": "en_US-ljspeech-medium", "audio duration (ms)": round(length * 1000)}
        self._spend("TTS", _DELTA, attributes)

    def _show(self, fields: JsonObject) -> None:
        self._emit(fields)
        self._session.ended |= "endSession" in fields
        if "payload" in fields:
            self._trace.record(fields)
        for call in fields.get("toolCalls", {}).get("toolCalls", ()):
            self._session.waiting = True
            self._trace.record({"toolCall": call})

    def _run(self, tool: ServerToolStep) -> None:
        call = tools.identify(tool.name)
        if self._config.include_progress_update:
            self._emit({"progress": tool.progress})
        self._think(to_json(tool.args))
        self._trace.record({"toolCall": call | {"args": tool.args}})
        attributes = {"name": tool.name, "args": tool.args, "response": tool.response}
        self._spend("Tool", _SERVER_TOOL, attributes)
        self._trace.record({"toolResponse": call | {"response": tool.response}})

    def _transfer(self, agent: str) -> None:
        target = f"{tools.APP}/agents/{agent.lower().replace(' ', '-')}"
        self._think(target)
        self._trace.record({"agentTransfer": {"targetAgent": target, "displayName": agent}})
        self._trace.agent = agent


def _tokens(text: str) -> int:
    return len(text) // 4 + 1
