"""The support agent on the BidiRunSession WebSocket."""

import logging
from base64 import b64decode
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from time import monotonic

from websockets import ConnectionClosed, Headers, Request, ServerProtocol
from websockets.frames import CloseCode
from websockets.protocol import State
from websockets.sync.connection import Connection

from models.values import JsonObject, to_json_bytes
from tui.demo.protocol import Paced, RefusalError, parse
from tui.demo.support import script, sound, turn
from tui.demo.support.requests import CallFrame, RequestInput
from tui.demo.support.sessions import DemoSessions

MAX_FRAME_BYTES = 32 << 20
_MAX_CLOSE_REASON_BYTES = 123
_SILENT = logging.Logger("demo", logging.CRITICAL + 1)


def take_call(http: BaseHTTPRequestHandler, sessions: DemoSessions, pace: float) -> None:
    """Upgrade the request to a WebSocket, and serve the voice call until it ends."""
    request = Request(http.path, Headers(http.headers.items()))
    response = ServerProtocol(logger=_SILENT).accept(request)
    http.wfile.write(response.serialize())
    if response.status_code != 101:
        return
    protocol = ServerProtocol(state=State.OPEN, max_size=MAX_FRAME_BYTES, logger=_SILENT)
    with Connection(http.connection, protocol) as socket, suppress(ConnectionClosed):
        try:
            _VoiceCall(socket, sessions, pace).run()
        except RefusalError as refusal:
            reason = f"generic::{refusal.status.lower()}: {refusal}".encode("ascii", "replace")
            socket.close(CloseCode.INVALID_DATA, reason[:_MAX_CLOSE_REASON_BYTES].decode())


class _VoiceCall:
    def __init__(self, socket: Connection, sessions: DemoSessions, pace: float) -> None:
        config = parse(socket.recv(), CallFrame).config
        if not config or not config.session:
            raise RefusalError("The first frame must be a config that names the session.")
        config.enable_text_streaming |= bool(config.output_audio_config)  # as voice models do
        self._socket = socket
        self._pace = pace
        self._config = config
        self._session = turn.open_session(sessions, config.session, config)
        self._detector = (
            sound.SpeechDetector(config.input_audio_config) if config.input_audio_config else None
        )
        self._held: list[RequestInput] = []
        self._outputs: deque[Paced] = deque()
        self._paused_at = 0.0  # when the pause before the next output began
        self._audible_until = 0.0  # when the caller will have heard all that was sent
        self._transcript = ""

    def run(self) -> None:
        while self._outputs or not self._session.ended:
            wait = None
            if self._outputs:
                wait = self._paused_at + self._outputs[0].pause * self._pace - monotonic()
                if wait <= 0:
                    self._send_output(self._outputs.popleft().message)
                    continue
            with suppress(TimeoutError):
                self._receive(parse(self._socket.recv(wait), CallFrame).realtime_input)

    def _receive(self, part: RequestInput | None) -> None:
        if part is None:
            raise RefusalError("Every frame after the first must be a realtimeInput.")
        if self._session.ended:
            return
        if part.audio is not None:
            self._listen(part.audio)
            return
        self._held.append(part)
        if not part.will_continue:
            inputs, self._held = self._held, []
            in_call = self._detector is not None
            self._queue(turn.answer(self._session, self._config, inputs, in_call))

    def _listen(self, audio: bytes) -> None:
        if self._detector is None:
            raise RefusalError("Audio needs an inputAudioConfig.")
        for length, over in self._detector.hear(audio):
            if not self._transcript:
                self._interrupt()
            # While the caller speaks, the reported length is rounded to half seconds.
            shown = length if over else max(0.1, length // 0.5 * 0.5)
            transcript = f"({shown:.1f} {script.NOT_RECOGNISED}"
            if transcript != self._transcript:
                self._send({"recognitionResult": {"transcript": transcript}})
            self._transcript = "" if over else transcript
            if over and not self._session.ended:
                reply = turn.ScriptedTurn(self._session, self._config, [{"transcript": transcript}])
                self._queue(reply.play(script.reply_to_speech(self._session)))

    def _interrupt(self) -> None:
        """Stop the reply's sound. Its other outputs are still sent, as one may be a tool call."""
        if not self._outputs and monotonic() >= self._audible_until:
            return
        while self._outputs:
            output = self._outputs.popleft().message
            output.pop("audio", None)
            self._send_output(output)
        self._audible_until = 0
        self._send({"interruptionSignal": {"bargeIn": True}})

    def _queue(self, outputs: list[Paced]) -> None:
        if not self._outputs:
            self._paused_at = monotonic()
        self._outputs.extend(outputs)

    def _send_output(self, output: JsonObject) -> None:
        ending = output.pop("endSession", None)
        self._send({"sessionOutput": output})
        if ending is not None:
            self._send({"endSession": ending})
        self._paused_at = now = monotonic()
        if "audio" in output and (audio := self._config.output_audio_config):
            length = sound.seconds(len(b64decode(output["audio"])), audio)
            self._audible_until = max(self._audible_until, now) + length

    def _send(self, frame: JsonObject) -> None:
        self._socket.send(to_json_bytes(frame), text=True)
