"""Answers that need no person: those on the command line, and a profile's automatic ones."""

import asyncio
import shlex
from collections.abc import Awaitable, Callable, Sequence

from msgspec import to_builtins

from models.errors import CallboardError, InputError, UnansweredError
from models.inputs import Answer, ToolCall
from models.values import Json, to_json
from tui.answer_json import parse_answer
from tui.config import Tool
from tui.core.session import Session
from tui.core.tool_command import run_command

__all__ = [
    "AUTOMATIC_ROUNDS",
    "ENDLESS",
    "Answerer",
    "answer_calls",
    "named_answer",
    "parse_answer",
]

AUTOMATIC_ROUNDS = 25
ENDLESS = f"Stopped at the limit of {AUTOMATIC_ROUNDS} rounds of automatic answers in one turn."
COMMANDS_AT_ONCE = 8


def named_answer(tool: Tool, name: str, call: ToolCall) -> Answer:
    """One of a profile's answers. TOML's dates and times become ISO text."""
    return Answer.result(call, to_builtins(tool.answers[name]))


class Answerer:
    def __init__(self, tools: dict[str, Tool], given: dict[str, Json] | None = None) -> None:
        """`given` results, by tool, outrank the profile's."""
        self.tools = tools
        self.given = given or {}
        self._slots = asyncio.Semaphore(COMMANDS_AT_ONCE)

    def knows(self, call: ToolCall) -> bool:
        return call.name in self.given or self.tools.get(call.name, Tool()).automatic is not False

    async def answer(self, call: ToolCall) -> Answer | None:
        """None if it takes a person. Raises CallboardError if the tool's command fails."""
        if call.name in self.given:
            return Answer.result(call, self.given[call.name])
        if not self.knows(call):
            return None
        tool = self.tools[call.name]
        if isinstance(tool.automatic, str):
            source = f'The answer "{tool.automatic}"'
            text = to_json(named_answer(tool, tool.automatic, call).response)  # TOML allows nan
        else:
            source, text = "The command's output", await self.run(call)
        try:
            return Answer.result(call, parse_answer(text))
        except InputError as error:
            raise CallboardError(f"{source} for {call.name} cannot be sent. {error}") from error

    async def run(self, call: ToolCall) -> str:
        """What the tool's command prints."""
        async with self._slots:
            return await run_command(self.tools[call.name], call)


async def answer_calls(
    session: Session, answerer: Answerer, wait: Callable[[], Awaitable[None]]
) -> None:
    """See a turn to its end. `wait` returns when the agent has said all that it will for now."""
    for rounds_left in reversed(range(AUTOMATIC_ROUNDS + 1)):
        await wait()
        conversation = session.conversation
        calls = [exchange.call for exchange in conversation.pending]
        if not calls or conversation.turn.state in ("failed", "stopped"):
            return
        if unknown := [call for call in calls if not answerer.knows(call)]:
            raise UnansweredError(_how_to_answer(unknown))
        if not rounds_left:
            raise UnansweredError(f"{ENDLESS} The agent still calls {calls[0].name}.")
        session.send(*await _answer_together(answerer, calls))


async def _answer_together(answerer: Answerer, calls: Sequence[ToolCall]) -> list[Answer]:
    try:
        async with asyncio.TaskGroup() as group:  # one failure stops the other commands
            tasks = [group.create_task(answerer.answer(call)) for call in calls]
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    return [answer for task in tasks if (answer := task.result())]


def _how_to_answer(calls: Sequence[ToolCall]) -> str:
    waiting = [f"The agent waits for an answer to {c.name}({to_json(c.args)})." for c in calls]
    flags = dict.fromkeys(f"--answer {shlex.quote(f'{call.name}=JSON')}" for call in calls)
    return "\n".join([*waiting, f"Give it with {' '.join(flags)}"])
