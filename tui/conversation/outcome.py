"""Judges whether the agent gave a whole answer. Exit codes follow from that."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias

from models import events as ev
from models.entries import Entry, Reply, Speech, Thinking, ToolExchange, Turn
from models.inputs import words_in
from models.values import Value

State: TypeAlias = Literal["failed", "waiting", "partial", "whole"]

EXIT_CODES: dict[State, int] = {"failed": 1, "waiting": 3, "partial": 4, "whole": 0}  # worst first

_DRAWN = ev.Chart | ev.Picture
_SHOWN = _DRAWN | Speech | ev.Cards | ev.Payload
_DONE = ToolExchange | ev.ServerTool | ev.Transfer | ev.Ended
# Data agents officially speak only English.
_APOLOGY = re.compile(
    r"\b(sorry|apolog\w+|unfortunately|unable|not able|cannot|(could|can) not|(couldn|can)['’]t"
    r"|(wasn|weren)['’]t able|failed|went wrong|an? (\w+ )?(error|issue|problem)|try again)\b",
    re.IGNORECASE,
)


class Outcome(Value, frozen=True):
    state: State = "whole"
    reason: str = ""  # a sentence, unless the answer is whole

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.state]


def worst(outcomes: Iterable[Outcome]) -> Outcome:
    return min(outcomes, key=lambda one: list(EXIT_CODES).index(one.state), default=Outcome())


def outcome_of(turns: Sequence[Turn]) -> Outcome:
    """Judge the answer to one input. That is one turn, unless speech with a pause made several."""
    last = turns[-1]
    entries = [entry for turn in turns for entry in turn.response]
    if last.state == "failed":
        failures = (entry.failure for entry in reversed(entries) if isinstance(entry, ev.Failed))
        return Outcome("failed", next(failures).cause)
    if last.state == "waiting":
        return Outcome("waiting", "A tool call was left unanswered.")
    if last.state != "done":
        return Outcome("partial", "The turn was stopped before it ended.")
    asked = any(t.utterance and (t.utterance.heard or words_in(t.utterance.inputs)) for t in turns)
    return _outcome_of_entries(entries, asked)


def ends_in_a_query_with_no_result(entries: Sequence[Entry]) -> bool:
    """Return whether any result among the entries is only a step towards one that never came."""
    for entry in reversed(entries):
        if _is_result(entry) or isinstance(entry, _DRAWN):  # a chart's query is sent again
            return False
        match entry:
            case ev.Code(is_query=True) | ev.Notice(failed_step="query" | "unfinished query"):
                return True
    return False


def _outcome_of_entries(entries: list[Entry], asked: bool) -> Outcome:
    error, words = _last_error(entries)
    apologised = bool(_APOLOGY.search(words))
    if error and error.failed_step == "query":  # words do not make up for a query
        return Outcome("failed", "A query failed, and no result came after it.")
    if words and not apologised:
        error = None
    answers = list(filter(_is_answer, entries))
    if error and any(not (apologised and isinstance(entry, Reply)) for entry in answers):
        return Outcome("partial", "The last step failed, so the answer may not be whole.")
    thought = any(isinstance(entry, Thinking) for entry in entries)
    # Buttons alone are an answer, but the follow-up questions after a thought are not.
    acted = any(isinstance(entry, _DONE if thought else _DONE | ev.Choices) for entry in entries)
    if error or ((asked or thought) and not answers and not acted):  # an event needs no reply
        return Outcome("failed", "The agent gave no answer.")
    results = [entry.table for entry in entries if isinstance(entry, ev.Result)]
    if any(table.capped and not table.aside for table in results):
        return Outcome("partial", "A result is at the service's limit, so it may be incomplete.")
    # A query that never ran may itself be the answer.
    ran = any(_is_result(entry) or isinstance(entry, ev.Job) for entry in entries)
    if (ran or apologised) and ends_in_a_query_with_no_result(entries):
        return Outcome("partial", "The last query gave no result.")
    return Outcome()


def _last_error(entries: list[Entry]) -> tuple[ev.Notice | None, str]:
    """Return the error that no later output made up for, and the words since it or that output."""
    error: ev.Notice | None = None
    words: list[str] = []
    for entry in entries:
        query_failed = error is not None and error.failed_step == "query"
        if isinstance(entry, Reply):
            words.append(entry.text)
        elif isinstance(entry, ev.Notice) and entry.failed_step and not query_failed:
            error, words = entry, []
        elif _is_result(entry) or (_is_answer(entry) and not query_failed):
            error, words = None, []
    return error, " ".join(words).strip()


def _is_answer(entry: Entry) -> bool:
    if isinstance(entry, Reply):
        return bool(entry.text.strip())
    return _is_result(entry) or isinstance(entry, _SHOWN)


def _is_result(entry: Entry) -> bool:
    return isinstance(entry, ev.Result) and not entry.table.aside
