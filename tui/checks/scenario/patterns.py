"""Regular expressions from a scenario, which may come from anyone and must not hang a run."""

import math
import re

SECONDS_ALLOWED = 1
MOST_REPEATS = 100_000

_REPEAT = re.compile(r"(\)\s*)?\{(\d+)")


class SlowPatternError(Exception):
    def __init__(self, pattern: str) -> None:
        super().__init__(f"the search was stopped after {SECONDS_ALLOWED} s. Simplify the pattern.")
        self.pattern = pattern


def check_pattern(pattern: str) -> None:
    """Raise ValueError unless the pattern can be used."""
    import regex

    # Compiling writes out each counted repeat, and has no time limit.
    counts = [(int(count) or 1, bool(group)) for group, count in _REPEAT.findall(pattern)]
    of_groups = math.prod(count for count, is_group in counts if is_group)
    if of_groups * (sum(count for count, is_group in counts if not is_group) or 1) > MOST_REPEATS:
        raise ValueError(f"its counted repeats come to more than the limit of {MOST_REPEATS:,}")
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(f"not a regular expression: {error}") from error


def is_found(pattern: str, text: str) -> bool:
    """Return whether the pattern matches somewhere in the text. Raises SlowPatternError."""
    import regex

    try:
        return bool(regex.search(pattern, text, timeout=SECONDS_ALLOWED))
    except (TimeoutError, MemoryError):
        raise SlowPatternError(pattern) from None
