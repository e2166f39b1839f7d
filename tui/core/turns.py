"""Takes turns with no screen, over HTTP or in a call. `ask` and `check` share this."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from models.errors import CallboardError
from models.inputs import Input
from tui.core.answer_sources import Answerer, answer_calls
from tui.core.session import Session

if TYPE_CHECKING:
    from tui.core.headless_call import HeadlessCall


class Turns:
    def __init__(self, session: Session, call: "HeadlessCall | None") -> None:
        self._session, self._call = session, call

    async def take(self, inputs: Sequence[Input] | Path, answerer: Answerer) -> None:
        """Send inputs, or in a call a WAV file, and answer tools until the turn is over."""
        session, call = self._session, self._call
        if session.conversation.ended:
            raise CallboardError("The agent ended the session with turns unsent.")
        if not isinstance(inputs, Path):
            session.send(*inputs)
        elif call:
            if session.staged:
                session.send()
            await call.say(inputs)
        await answer_calls(session, answerer, call.quiet if call else session.idle)


@asynccontextmanager
async def taking_turns(session: Session, voice: bool) -> AsyncIterator[Turns]:
    """Closes the session afterwards."""
    async with AsyncExitStack() as stack:
        stack.push_async_callback(session.aclose)
        call = None
        if voice:
            from tui.core.headless_call import headless_call

            call = await stack.enter_async_context(headless_call(session))
        yield Turns(session, call)
