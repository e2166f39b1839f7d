"""Answers tool calls from a scenario."""

from collections.abc import Sequence

from models.inputs import Answer, ToolCall
from models.values import Json
from tui.checks.scenario.judging.calls import fits
from tui.checks.scenario.shape import ToolAnswer
from tui.config import Tool
from tui.core.prepared_answers import PreparedAnswers


class ScenarioAnswers(PreparedAnswers):
    """A turn's own answers come first, then the scenario's, the `given` ones and the profile's."""

    def __init__(
        self, tools: dict[str, Tool], given: dict[str, list[Json]], shared: Sequence[ToolAnswer]
    ) -> None:
        super().__init__(tools, given)
        self._own, self._shared = _InOrder(()), _InOrder(shared)

    def begin_turn(self, own: Sequence[ToolAnswer]) -> None:
        self._own = _InOrder(own)

    def has(self, call: ToolCall) -> bool:
        return self._own.has(call) or self._shared.has(call) or super().has(call)

    def take(self, call: ToolCall) -> Answer:
        return self._own.take(call) or self._shared.take(call) or super().take(call)


class _InOrder:
    """Each answer is used once, in order, and then the last that fits is used again."""

    def __init__(self, answers: Sequence[ToolAnswer]) -> None:
        self._answers, self._unused = answers, list(answers)

    def has(self, call: ToolCall) -> bool:
        return any(fits(answer, call) for answer in self._answers)

    def take(self, call: ToolCall) -> Answer | None:
        for index, answer in enumerate(self._unused):
            if fits(answer, call):
                return self._unused.pop(index).to(call)
        return next((each.to(call) for each in reversed(self._answers) if fits(each, call)), None)
