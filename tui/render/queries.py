"""The list of a session's queries, with what each cost."""

from collections.abc import Mapping, Sequence

from models import events as ev
from models.entries import Turn
from models.queries import RanQuery, queries_of
from tui.render import wording
from tui.render.code import code_lines
from tui.render.lines import BOLD, MUTED, PLAIN, WARNING, Line, clean, indent, one_line
from tui.render.wrap import wrap

_UNITS = ("bytes", "KiB", "MiB", "GiB", "TiB", "PiB")
_SHOWN_CHARACTERS = 20_000  # of one query

Costs = Mapping[ev.JobName, ev.JobCost]


def queries_lines(
    turns: Sequence[Turn], shown: Turn, costs: Costs, note: str, width: int
) -> list[Line]:
    """Return the session's total, and then every query of one turn."""
    lines = wrap([("Session: ", BOLD), (_total(turns, costs), PLAIN)], width)
    lines += wrap([(f"Turn {shown.number}: ", BOLD), (_total([shown], costs), PLAIN)], width)
    if note:
        lines += wrap([(clean(note), WARNING)], width)
    if shown.utterance:
        lines += [[], *wrap([(one_line(wording.said(shown.utterance)[:500]), MUTED)], width)]
    for number, query in enumerate(queries_of(shown), 1):
        lines += [[], *wrap([(f"{number}. ", BOLD), (_facts(query, costs), PLAIN)], width)]
        lines += indent(code_lines(query.text[:_SHOWN_CHARACTERS], query.language, width - 2))
    return lines


def _facts(query: RanQuery, costs: Costs) -> str:
    if table := query.result:
        outcome = f"{one_line(table.name) or 'Result'}, {wording.count(len(table.rows), 'row')}"
    else:
        outcome = "No result came" if query.announced else "Only in the steps"
    if not (query.job and query.job.name):
        return f"{outcome} · no job is named, so its cost is unknown"
    if not (cost := costs.get(query.job.name)):
        return f"{outcome} · cost not read"
    return f"{outcome} · {_size(cost.bytes_billed)} billed" + " · cache hit" * cost.cache_hit


def _total(turns: Sequence[Turn], costs: Costs) -> str:
    queries = [query for turn in turns for query in queries_of(turn)]
    names = [query.job.name for query in queries if query.job and query.job.name in costs]
    known = [costs[name] for name in set(names) if name]
    facts = [f"{len(queries):,} {'query' if len(queries) == 1 else 'queries'}"]
    unknown = len(queries) - len(names)
    if known:
        billed = _size(sum(cost.bytes_billed for cost in known))
        facts.append(f"{'at least ' if unknown else ''}{billed} billed")
        facts.append(wording.count(sum(cost.cache_hit for cost in known), "cache hit"))
    if unknown:
        facts.append(f"{unknown:,} of unknown cost")
    return " · ".join(facts)


def _size(count: int) -> str:
    power = min(max(count.bit_length() - 1, 0) // 10, len(_UNITS) - 1)
    return f"{count / 1024**power:,.2f} {_UNITS[power]}" if power else f"{count:,} bytes"
