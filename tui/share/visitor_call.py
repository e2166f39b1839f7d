"""Carries a browser's microphone into a session's voice call."""

import asyncio

from models.pcm import WIDTH, encode
from tui.core.session import Session
from tui.share.limits import CALL_SECONDS, Allowance
from tui.share.viewer import Viewer

_BURST_SECONDS = 5  # of speech that may arrive at once, after the network has stalled
_CLOCK_TOLERANCE = 1.05


class VisitorCall:
    def __init__(self, session: Session, caller: Viewer) -> None:
        """Place the call. It ends by itself at the limit of its length."""
        self.caller = caller
        self._conversation = session.conversation
        self._format = session.conversation.start.input_audio
        self._call = session.prepare_to_speak()
        self._speech = Allowance(_BURST_SECONDS * _CLOCK_TOLERANCE, _BURST_SECONDS)
        self._timer = asyncio.get_running_loop().call_later(CALL_SECONDS, self._call.hang_up)

    def hear(self, pcm: bytes) -> None:
        """Pass speech on, unless it comes faster than it can be spoken or a tool call waits."""
        if len(pcm) % WIDTH or not self._speech.take(len(pcm) / WIDTH / self._format.rate):
            return
        if self._conversation.pending:
            self._call.uplink.pause_speech()
        else:
            self._call.uplink.hear(encode(pcm, self._format.encoding))

    def hang_up(self) -> None:
        self._timer.cancel()
        self._call.hang_up()
