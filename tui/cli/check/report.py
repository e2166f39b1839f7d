"""How a scenario's run went, in words."""

from collections.abc import Sequence
from textwrap import indent

from models.values import Value
from tui.checks.running import Fault
from tui.checks.scenario.reading import Plan, PlannedTurn
from tui.render.lines import clean, one_line
from tui.render.wording import count, describe

LONGEST_LABEL = 60
LONGEST_QUOTE = 4_000  # the stored run has the rest


class Run(Value, frozen=True):
    plan: Plan
    fault: Fault | None
    turns_taken: int  # a fault is in the last of them
    seconds: float
    session_id: str  # empty if it was not stored

    @property
    def replay(self) -> str:
        return self.session_id and f"callboard replay {self.session_id}"

    @property
    def details(self) -> str:
        """What was expected, beside what happened."""
        if not self.fault:
            return ""
        lines = [turn_label(self.plan, self.turns_taken)]
        for mismatch in self.fault.mismatches:
            lines += [
                _labelled("expected", mismatch.expected),
                _labelled("actual", mismatch.actual),
            ]
        if left := len(self.plan.turns) - self.turns_taken:
            lines.append(f"{count(left, 'later turn')} not sent.")
        return "\n".join(lines)


def turn_label(plan: Plan, number: int) -> str:
    label = _cut(one_line(_sent(plan.turns[number - 1])), LONGEST_LABEL)
    return f"Turn {number} of {len(plan.turns)}: {label}"


def summary(runs: Sequence[Run]) -> str:
    failed = sum(run.fault is not None for run in runs)
    passed = f"{len(runs) - failed} passed"
    return f"{passed}, {failed} failed" if failed else passed


def _sent(turn: PlannedTurn) -> str:
    return turn.step.wav or ", ".join(describe(item) for _, item in reversed(turn.inputs))


def _labelled(label: str, text: str) -> str:
    margin = f"  {label:<10}"
    body = indent(clean(_cut(text, LONGEST_QUOTE)).strip(), " " * len(margin))
    return margin + body.lstrip()


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
