"""The queries that ran in a turn, whether they gave a result or show only in its steps."""

import re

from msgspec import Struct

from models import events as ev
from models.entries import Thinking, Turn
from models.tables import Table

_LEADING_COMMENTS = re.compile(r"\A(\s*--.*\n)*")  # a matched query's parameters are listed so
_PARAMETER = re.compile(r"@\w+")
_VALUE = re.compile(r"""'[^']*'|"[^"]*"|@\w+|[\w.+-]+""")


class RanQuery(Struct):
    text: str
    language: str = "sql"
    announced: bool = False  # the service sent it as a query, and not only as a step
    job: ev.Job | None = None
    result: Table | None = None


def queries_of(turn: Turn) -> list[RanQuery]:
    """Return a turn's queries in the order that they ran. A step and its query count once."""
    steps = (t for e in turn.entries if isinstance(e, Thinking) for t in e.thoughts)
    queries = [RanQuery(step.query) for step in steps if step.query]
    latest: RanQuery | None = None
    for entry in turn.entries:
        match entry:
            case ev.Code(text=text, language=language, is_query=True):
                unmatched = (q for q in reversed(queries) if not q.announced)  # trials come first
                alike = (q for q in unmatched if _fits(q.text, text))
                if not (latest := next(alike, None)):
                    queries.append(latest := RanQuery(text, language))
                latest.text, latest.announced = text, True
            case ev.Job():
                if not latest or latest.job:
                    latest = RanQuery(latest.text if latest else "", announced=True)
                    queries.append(latest)
                latest.job = entry
            case ev.Result(table) if table.query and not table.own:
                waiting = (q for q in reversed(queries) if q.announced and not q.result)
                if query := next((q for q in waiting if q.text == table.query), None):
                    query.result = table
    return queries


def _fits(step: str, query: str) -> bool:
    """Return whether a step ran this query, perhaps with values in place of its parameters."""
    step, query = (
        " ".join(_LEADING_COMMENTS.sub("", s).split()).rstrip("; ") for s in (step, query)
    )
    at = 0
    for place, part in enumerate(_PARAMETER.split(query)):
        if place:
            if not (value := _VALUE.match(step, at)):
                return False
            at = value.end()
        if not step.startswith(part, at):
            return False
        at += len(part)
    return at == len(step)
