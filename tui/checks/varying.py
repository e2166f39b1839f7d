"""Tells the values that a right agent may vary from those that it must keep."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cached_property
from operator import attrgetter

from models.column_types import name_words
from models.entries import Reply
from tui.checks.behaviour import Behaviour, Origin

LONGEST_PHRASE = 3  # words; a text this short is never taken for prose
CLOCK_MARGIN = 120  # seconds between a turn and a clock reading that was made in it

_MASK = "…"
_TIME_OR_RANDOM_ID = re.compile(
    r"""(?P<time> \d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d (?:\.\d+)? (?:Z|[-+]\d\d:?\d\d)? )
    | \b[0-9a-f]{8} (?:-?[0-9a-f]{4}){3} -?[0-9a-f]{12}\b
    | \b(?P<epoch> \d{10} ) (?:\d{3}|\.\d+)?\b""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_NAMING_WORDS = {"address", "street", "destination", "location", "name", "title"}
_FREE_TEXT_WORDS = {"query", "question", "reason", "summary", "description", "message", "text"}
_FREE_TEXT_WORDS |= {"note", "notes", "comment", "details", "request", "subject"}


class Varying:
    """What may be different in one turn the next time, for exports and comparisons alike."""

    def __init__(self, behaviour: Behaviour) -> None:
        self._behaviour = behaviour

    def may_vary(self, field: str, text: str) -> bool:
        return self.masked(text) != text or self.is_prose(field, text)

    def masked(self, text: str) -> str:
        """Return a text without the clock readings and ids that the session made anew."""
        text = _TIME_OR_RANDOM_ID.sub(
            lambda match: _MASK if self._is_fleeting(match) else match[0], text
        )
        for made_id in [each for each in self._made_ids if each in text]:
            if self._origin(made_id) == "made":
                text = re.sub(rf"\b{re.escape(made_id)}\b", _MASK, text)
        return text

    def with_masked_replies(self) -> Behaviour:
        behaviour = self._behaviour
        if all(self.masked(reply) == reply for reply in behaviour.replies):
            return behaviour
        entries = [
            Reply([self.masked(entry.text)]) if isinstance(entry, Reply) else entry
            for entry in behaviour.entries
        ]
        return Behaviour(behaviour.turns, entries, behaviour.variables)

    def is_prose(self, field: str, text: str) -> bool:
        """Return whether a field holds the model's own words, and not a name or an address."""
        words, field_kind = text.split(), name_words(field)[-1:]
        if len(words) <= LONGEST_PHRASE or _NAMING_WORDS.intersection(field_kind):
            return False
        if _FREE_TEXT_WORDS.intersection(field_kind):
            return True
        is_sentence = 2 * sum(not word[0].isupper() for word in words[1:]) >= len(words)
        return is_sentence and not text[0].isdigit() and not self.is_given(text)

    def is_given(self, text: str) -> bool:
        """Return whether a text came from the user, or from a tool that did not make it anew."""
        return self._origin(text) == "given"

    def _is_fleeting(self, match: re.Match[str]) -> bool:
        if match["epoch"] and not self._is_now(int(match["epoch"])):
            return False
        if match["time"] and not self._is_clock_reading(match["time"]):
            return False
        return not self.is_given(match[0])

    def _is_clock_reading(self, text: str) -> bool:
        """A time that somebody chose is on the minute, or is the last second of an hour."""
        try:
            time = datetime.fromisoformat(text)
        except ValueError:
            return False
        is_round = time.second == time.microsecond == 0 or time.minute == time.second == 59
        return not is_round or self._is_now(time.replace(tzinfo=time.tzinfo or UTC).timestamp())

    def _is_now(self, at: float) -> bool:
        return any(abs(at - turn.started_at) <= CLOCK_MARGIN for turn in self._behaviour.turns)

    def _origin(self, text: str) -> Origin | None:
        """Return where a text first appeared in the session. A later echo proves nothing."""
        wanted = text.casefold()
        sources = (source for behaviour in self._history for source in behaviour.sources)
        return next((origin for origin, values in sources if wanted in values), None)

    @cached_property
    def _history(self) -> list[Behaviour]:
        return _linked(self._behaviour, attrgetter("previous"))

    @cached_property
    def _made_ids(self) -> list[str]:
        turns = _linked(self._behaviour, attrgetter("previous_with_ids"))
        return [made_id for behaviour in turns for made_id in behaviour.made_ids]


def _linked(last: Behaviour, before: Callable[[Behaviour], Behaviour | None]) -> list[Behaviour]:
    """Return a turn and those that its links lead back to, the oldest first."""
    turns = [last]
    while earlier := before(turns[-1]):
        turns.append(earlier)
    return turns[::-1]
