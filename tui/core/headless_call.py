"""Makes voice calls with no screen and no sound card."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from models import events as ev
from models.errors import CallboardError, Failure
from tui.core.session import Session
from tui.files import write_private
from tui.voice.call import WATCH_SECONDS, VoiceCall
from tui.voice.codecs import read_wav, to_wav


class HeadlessCall:
    def __init__(self, session: Session, call: VoiceCall) -> None:
        self._session = session
        self._call = call
        self._unanswered = False  # a file was said, and no turn has finished since

    @property
    def quiet_for(self) -> float:
        return self._call.quiet_for

    async def say(self, path: Path) -> None:
        """Begin to send a WAV file, at the pace of speech."""
        format = self._session.conversation.start.input_audio
        samples = await asyncio.to_thread(read_wav, path, format)
        if self._call.state != "ended":
            self._session.prepare_to_speak()
        await self._session.log.flush()
        self._call.uplink.say_recording(samples)
        self._unanswered = True

    async def quiet(self) -> None:
        """Wait until the agent has finished, failed, ended or asked for a tool's answer.

        A reply can have several parts, each marked as complete, so only quiet shows its end.
        """
        call, session = self._call, self._session
        while True:
            await session.log.flush()
            conversation = session.conversation
            if call.state == "ended":
                return
            sending = call.uplink.saying_recording and not conversation.pending
            settled = call.state == "open" and not (sending or conversation.ended)
            if settled and conversation.turn.state != "running":
                if not self._unanswered and call.quiet_for > session.profile.reply_wait:
                    return
                if self._unanswered and call.quiet_for > session.profile.timeout:
                    cause = "The agent did not answer the file."
                    session.log.add("failure", Failure("cut", cause, "Check that it holds speech."))
            await asyncio.sleep(WATCH_SECONDS)

    def follow(self, events: Sequence[ev.Event]) -> None:
        if any(isinstance(event, ev.Completed | ev.Failed) for event in events):
            self._unanswered = False


@asynccontextmanager
async def headless_call(session: Session) -> AsyncIterator[HeadlessCall]:
    """Place a voice call. While it is open, `session.send` goes over it."""
    call = session.start_call()
    headless = HeadlessCall(session, call)
    session.log.listeners.append(headless.follow)
    try:
        yield headless
    finally:
        session.log.listeners.remove(headless.follow)
        call.hang_up()
        await call.ended()


@contextmanager
def saving_audio(session: Session, path: Path) -> Iterator[None]:
    """Write all that the agent says, however the turns end."""
    said: list[ev.Audio] = []

    def follow(events: Sequence[ev.Event]) -> None:
        said.extend(e for e in events if isinstance(e, ev.Audio) and e.speaker == "agent")

    session.log.listeners.append(follow)
    try:
        yield
    finally:
        if said:
            write_private(path, to_wav(b"".join(audio.data for audio in said), said[-1].format))
    if not said:
        raise CallboardError(f"The agent sent no sound, so {path} was not written.")
