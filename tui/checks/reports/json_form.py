"""A run as one JSON object."""

from collections import Counter
from datetime import UTC, datetime
from typing import get_args

from msgspec import Struct, to_builtins
from msgspec.structs import asdict, fields

from models.values import Json, JsonObject
from tui.checks.reports.text import sent_text
from tui.checks.results import Attempt, Result, Run, Verdict
from tui.checks.scenario.shape import Data, Numbers, Texts, Tolerance


def run_as_json(run: Run) -> JsonObject:
    found = Counter(result.verdict for result in run.results)
    totals: JsonObject = {verdict: found[verdict] for verdict in get_args(Verdict)}
    return {
        "target": run.target,
        "started": datetime.fromtimestamp(run.started_at, UTC).isoformat(timespec="seconds"),
        "seconds": round(run.seconds, 3),
        "finished": not run.problem,
        "problem": run.problem or None,
        "session": run.session_id or None,
        "totals": totals | {"skipped": len(run.skipped)},
        "cases": list(map(_of_result, run.results)),
        "skipped": [asdict(each) | {"path": each.path.as_posix()} for each in run.skipped],
    }


def as_written(value: object) -> Json:
    """Return a part of a scenario as its file would give it, without the keys that it omits."""
    match value:
        case Struct():
            given = ((field, getattr(value, field.name)) for field in fields(value))
            return {
                field.name: as_written(item)
                for field, item in given
                if item != field.default and (item or field.default_factory not in (list, dict))
            }
        case Texts():
            return value.items
        case Numbers():
            return list(value.figures)
        case Data():
            return value.value
        case Tolerance():
            return f"{value.amount}{'%' if value.is_share else ''}"
        case list():
            return list(map(as_written, value))
        case dict():
            return {key: as_written(item) for key, item in value.items()}
    return value


def _of_result(result: Result) -> JsonObject:
    plan = result.case.plan
    return {
        "title": plan.title,
        "path": plan.path.as_posix(),
        "tags": result.case.tags,
        "verdict": result.verdict,
        "accepted": result.accepted,
        "passes": result.passes,
        "turns": [{"sent": sent_text(t), "expect": as_written(t.step.expect)} for t in plan.turns],
        "attempts": list(map(_of_attempt, result.attempts)),
    }


def _of_attempt(attempt: Attempt) -> JsonObject:
    return {
        "seconds": round(attempt.seconds, 3),
        "session": attempt.session_id or None,
        "fault": to_builtins(attempt.fault),
        "replies": to_builtins(attempt.replies),
        "judgements": to_builtins(attempt.judgements),
    }
