"""Takes turns with nobody to answer tools by hand, over HTTP or in a voice call."""

import shlex
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from models.errors import CallboardError, UnansweredError
from models.inputs import Input, ToolCall
from models.values import to_json
from tui.core.prepared_answers import PreparedAnswers
from tui.core.session import Session

if TYPE_CHECKING:
    from tui.core.headless_call import HeadlessCall


class Turns:
    def __init__(self, session: Session, call: "HeadlessCall | None") -> None:
        self._session, self._call = session, call

    @property
    def longest_quiet(self) -> float:
        """Return the seconds of quiet after which a turn of a voice call is over."""
        return self._session.profile.reply_wait if self._call else 0

    @property
    def quiet_for(self) -> float:
        """Return the seconds since anything was said in the voice call."""
        return self._call.quiet_for if self._call else 0

    async def take(self, inputs: Sequence[Input] | Path, answers: PreparedAnswers) -> None:
        """Send inputs, or in a voice call a WAV file, and wait until the turn is over.

        Raises UnansweredError at a tool call with no answer, and CallboardError if a command fails.
        """
        session, call = self._session, self._call
        if session.conversation.ended:
            raise CallboardError("The agent ended the session with turns unsent.")
        session.tools.use(answers)
        if not isinstance(inputs, Path):
            session.send(*inputs)
            session.skip_calls()  # an earlier turn may have been expected to leave some
        elif call:
            await call.say(inputs)
        await self._finish()

    async def retry(self) -> None:
        """Send the inputs of a failed turn again, and wait as `take` does."""
        self._session.retry()
        await self._finish()

    async def _finish(self) -> None:
        session = self._session
        await self._wait_for_the_end()
        if session.conversation.turn.state in ("failed", "stopped"):
            return
        if error := self._error():
            raise error
        if waiting := [pending.call for pending in session.tools.pending]:
            unknown = [call for call in waiting if not session.tools.is_automatic(call)]
            raise UnansweredError(how_to_answer(unknown or waiting))

    async def _wait_for_the_end(self) -> None:
        session = self._session
        while True:
            await session.until(lambda: not session.working or (self._error() and not session.busy))
            if self._error() or not self._call:
                return
            await self._call.quiet()
            if not session.working:
                return

    def _error(self) -> CallboardError | None:
        return next((one.error for one in self._session.tools.pending if one.error), None)


@asynccontextmanager
async def taking_turns(session: Session, voice: bool) -> AsyncIterator[Turns]:
    """Take turns in a session, and close it afterwards."""
    async with AsyncExitStack() as stack:
        stack.push_async_callback(session.aclose)
        call = None
        if voice:
            from tui.core.headless_call import headless_call

            call = await stack.enter_async_context(headless_call(session))
        yield Turns(session, call)


def how_to_answer(calls: Sequence[ToolCall]) -> str:
    """Return a message that names the calls, and the options that would answer them."""
    waiting = dict.fromkeys(
        f"The agent waits for an answer to {call.name}({to_json(call.args)})." for call in calls
    )
    flags = dict.fromkeys(f"--answer {shlex.quote(f'{call.name}=JSON')}" for call in calls)
    return "\n".join([*waiting, f"Give it with {' '.join(flags)}"])
