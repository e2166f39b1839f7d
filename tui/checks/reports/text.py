"""A run's results in words."""

from collections import Counter
from textwrap import indent

from tui.checks.cases import Skipped
from tui.checks.judge import NO_JUDGE
from tui.checks.results import Attempt, Result, Run, Verdict
from tui.checks.scenario.reading import Plan, PlannedTurn
from tui.render.lines import clean, one_line, shorten
from tui.render.wording import count, describe, elapsed

LONGEST_LABEL = 60
LONGEST_LINE = 100
LONGEST_QUOTE = 4_000  # the stored session has the rest

LABELS: dict[Verdict, str] = {
    "passed": "PASS",
    "unjudged": "PARTIAL",
    "flaky": "FLAKY",
    "failed": "FAIL",
    "unanswered": "FAIL",
    "error": "ERROR",
}


def result_text(result: Result) -> str:
    plan = result.case.plan
    facts = [str(plan.path), count(len(plan.turns), "turn"), elapsed(result.seconds), tally(result)]
    heading = f"{title_of(plan)} ({', '.join(filter(None, facts))})"
    below = [fault_text(plan, result.shown), unjudged_text(result), replay_command(result.shown)]
    lines = (indent(text, "  ") for text in below if text)
    return "\n".join([f"{LABELS[result.verdict]}  {one_line(heading)}", *lines])


def skipped_text(skipped: Skipped) -> str:
    heading = one_line(f"{shorten(skipped.title, LONGEST_LINE)} ({skipped.path})")
    return f"SKIP  {heading}\n  {one_line(skipped.reason)}"


def closing_text(run: Run) -> str:
    """Return the failures again, if there were several cases, and then the totals."""
    lines = []
    failures = [result for result in run.results if result.shown.fault]
    if failures and len(run.results) > 1:
        lines = ["", *map(_failure_in_brief, failures), ""]
    unjudged = (each for result in run.results for each in result.unjudged)
    if waiting := sum(each.reason == NO_JUDGE for each in unjudged):
        lines.append(
            f"{count(waiting, 'expectation')} in prose went unjudged. "
            "Name a judge under [judge] in the config."
        )
    return "\n".join([*lines, *filter(None, [run.problem]), totals(run)])


def totals(run: Run) -> str:
    found = Counter(result.verdict for result in run.results)
    others = {
        "failed": found["failed"] + found["unanswered"] + found["error"],
        "flaky": found["flaky"],
        "not fully judged": found["unjudged"],
        "skipped": len(run.skipped),
    }
    counted = (f"{number} {name}" for name, number in others.items() if number)
    return ", ".join([f"{found['passed']} passed", *counted])


def tally(result: Result) -> str:
    """Return how many attempts passed, or nothing for a case that ran once."""
    if len(result.attempts) == 1:
        return ""
    enough = ", which is enough" if result.verdict == "flaky" and result.accepted else ""
    return f"passed {result.passes} of {len(result.attempts)}{enough}"


def fault_text(plan: Plan, attempt: Attempt) -> str:
    """Return what was expected, beside what happened."""
    if not (fault := attempt.fault):
        return ""
    lines = [_place(plan, fault.turn)]
    if fault.turn == len(attempt.replies) and plan.turns[fault.turn - 1].wav:
        lines.append(_labelled("heard", attempt.replies[-1].heard or "nothing"))
    for mismatch in fault.mismatches:
        lines += [_labelled("expected", mismatch.expected), _labelled("actual", mismatch.actual)]
    lines += [_labelled("judge", each.reason) for each in attempt.judgements if each.met is False]
    if left := len(plan.turns) - len(attempt.replies):
        lines.append(f"{count(left, 'later turn')} not sent.")
    return "\n".join(lines)


def fault_line(attempt: Attempt) -> str:
    if not (fault := attempt.fault):
        return ""
    first = fault.mismatches[0]
    cause = first.actual if fault.kind == "error" else f"expected {first.expected}"
    return one_line(f"Turn {fault.turn}: {cause}" if fault.turn else f"As a whole: {cause}")


def unjudged_text(result: Result) -> str:
    lines = []
    for each in result.unjudged:
        lines.append(f"not judged  {shorten(one_line(each.expectation), LONGEST_LINE)}")
        if each.reason != NO_JUDGE:  # that is said once, at the end
            lines.append(_labelled("", each.reason))
    return "\n".join(lines)


def replay_command(attempt: Attempt) -> str:
    return attempt.session_id and f"callboard replay {attempt.session_id}"


def title_of(plan: Plan) -> str:
    return shorten(one_line(plan.title), LONGEST_LINE)


def sent_text(turn: PlannedTurn) -> str:
    return turn.step.wav or ", ".join(describe(item) for _, item in reversed(turn.inputs))


def _failure_in_brief(result: Result) -> str:
    heading = f"{LABELS[result.verdict].lower():<5}  {title_of(result.case.plan)}"
    return f"{heading}\n       {shorten(fault_line(result.shown), LONGEST_LINE)}"


def _place(plan: Plan, number: int) -> str:
    if not number:
        return "The conversation as a whole"
    label = shorten(one_line(sent_text(plan.turns[number - 1])), LONGEST_LABEL)
    return f"Turn {number} of {len(plan.turns)}: {label}"


def _labelled(label: str, text: str) -> str:
    margin = f"  {label:<10}"
    body = indent(clean(shorten(text, LONGEST_QUOTE)).strip(), " " * len(margin))
    return margin + body.lstrip()
