"""Answers that are known before the call: the command line's, and a profile's automatic ones."""

from msgspec import to_builtins

from models.errors import CallboardError, InputError
from models.inputs import Answer, ToolCall
from models.values import Json, to_json
from tui.answer_json import parse_answer
from tui.config import Tool


def named_answer(tool: Tool, name: str, call: ToolCall) -> Answer:
    """Return one of a profile's answers. TOML's dates and times become ISO text."""
    return Answer.result(call, to_builtins(tool.answers[name]))


def parsed_answer(call: ToolCall, text: str, origin: str) -> Answer:
    """Read JSON that nobody will look over. `origin` begins the error's sentence."""
    try:
        return Answer.result(call, parse_answer(text))
    except InputError as error:
        raise CallboardError(f"{origin} for {call.name} cannot be sent. {error}") from error


class PreparedAnswers:
    def __init__(self, tools: dict[str, Tool], given: dict[str, list[Json]] | None = None) -> None:
        """`given` results, by tool, outrank the profile's. Each is used once, the last again."""
        self._tools = tools
        self._given = {tool: list(results) for tool, results in (given or {}).items()}

    def has(self, call: ToolCall) -> bool:
        automatic = self._tools.get(call.name, Tool()).automatic
        return call.name in self._given or isinstance(automatic, str)

    def take(self, call: ToolCall) -> Answer:
        """Return the answer to a call that `has` one. Raises CallboardError if it is not JSON."""
        if results := self._given.get(call.name):
            return Answer.result(call, results.pop(0) if len(results) > 1 else results[0])
        tool = self._tools[call.name]
        name = str(tool.automatic)
        text = to_json(named_answer(tool, name, call).response)  # TOML allows nan, and JSON not
        return parsed_answer(call, text, f'The answer "{name}"')
