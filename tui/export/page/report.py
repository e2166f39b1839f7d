"""The results of a check as one page, with each case's transcript."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec.structs import replace

from models.values import to_json
from tui.checks.reports.json_form import as_written
from tui.checks.reports.text import LABELS, fault_text, sent_text, tally, totals
from tui.checks.results import Result, Run
from tui.checks.scenario.shape import Expect
from tui.export.outline import outline, shortened
from tui.export.page.document import Writer, framed
from tui.export.page.tags import listing, tag, text
from tui.render.charts import ChartRenderer
from tui.render.wording import elapsed

ANSWER_ROWS = 5  # of the table beside a question; the transcript has more

_TONES = {"PASS": "success", "FAIL": "error", "ERROR": "error"}


async def to_report(run: Run, charts: ChartRenderer) -> str:
    """Return the page. Cases that need attention come first, and failures are unfolded."""
    writer = Writer(charts)
    body = [tag("p", text(run.problem), "words error")] if run.problem else []
    results = sorted(run.results, key=lambda each: (each.accepted, each.verdict == "passed"))
    body += [await _case(result, writer) for result in results]
    for skipped in run.skipped:
        reason = tag("p", text(skipped.reason)) + tag("p", text(str(skipped.path)), "muted")
        body.append(_folded("SKIP", skipped.title, "", reason, unfolded=False))
    start = datetime.fromtimestamp(run.started_at).astimezone()
    facts = totals(run), f"{start.day} {start:%B %Y, %H:%M %Z}", elapsed(run.seconds)
    return framed(f"Check of {run.target}", facts, "\n".join(body))


def _folded(label: str, title: str, facts: str, content: str, unfolded: bool) -> str:
    verdict = tag("span", label, f"verdict {_TONES.get(label, 'warning')}")
    summary = tag("summary", verdict + tag("span", text(title)) + tag("span", text(facts), "muted"))
    return f'<details class="case"{" open" if unfolded else ""}>{summary}{content}</details>'


async def _case(result: Result, writer: Writer) -> str:
    plan, shown = result.case.plan, result.shown
    html = [tag("pre", tag("code", text(fault_text(plan, shown))), "fault")] if shown.fault else []
    for number, turn in enumerate(plan.turns):
        rows = [("Question", _words(sent_text(turn))), ("Expected", _expected(turn.step.expect))]
        if number < len(shown.behaviours):
            seen = shown.behaviours[number]
            table = await writer.parts(shortened([seen.table] if seen.table else [], ANSWER_ROWS))
            rows += [("Heard", _words(seen.heard)), ("Answer", _words(seen.seen_text) + table)]
            rows += [("SQL", listing(sql, "sql")) for sql in seen.sql]
        html.append(_labelled(rows))
    html.append(_labelled(list(_judged(result))))
    sections = [
        replace(section, parts=shortened(section.parts))
        for section in outline(shown.transcript, traces=True)
    ]
    html.append(tag("details", tag("summary", "Transcript") + await writer.sections(sections)))
    html.append(tag("p", text(" · ".join([str(plan.path), *result.case.tags])), "muted"))
    facts = ", ".join(filter(None, (tally(result), elapsed(result.seconds))))
    return _folded(LABELS[result.verdict], plan.title, facts, "".join(html), not result.accepted)


def _judged(result: Result) -> Iterator[tuple[str, str]]:
    judged = (each for each in result.shown.judgements if each.met is not None)
    for each in (*judged, *result.unjudged):
        label = {True: "Judged met", False: "Judged unmet", None: "Not judged"}[each.met]
        yield label, _words(each.expectation) + tag("p", text(each.reason), "words muted")


def _expected(expect: Expect) -> str:
    return "".join(
        tag("p", f"{tag('code', key)} {text(to_json(value))}", "words")
        for key, value in as_written(expect).items()
    )


def _words(words: str) -> str:
    return tag("p", text(words.strip()), "words") if words.strip() else ""


def _labelled(rows: Sequence[tuple[str, str]]) -> str:
    html = "".join(tag("dt", label) + tag("dd", content) for label, content in rows if content)
    return html and tag("dl", html, "turn")
