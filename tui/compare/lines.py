"""A compared turn as lines, for the screen and for plain text."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from tui.compare.comparison import Comparison
from tui.compare.detail import Beside, Charts, Edits, detail_of
from tui.render.lines import (
    BOLD,
    ERROR,
    FAINT,
    MUTED,
    PLAIN,
    SUCCESS,
    UNBOUNDED,
    Line,
    clean,
    crop,
    indent,
    line_width,
    one_line,
    plain,
)
from tui.render.wrap import wrap

LEAST_WIDTH_BESIDE = 96  # a narrower place has the sides one above the other
LONGEST_VALUE = 4_000  # characters; the sessions hold the rest

_DIVIDER: Line = [(" │ ", FAINT)]
_STYLES = {"kept": PLAIN, "gone": ERROR._replace(strike=True), "added": SUCCESS}
# A minus or a plus as the mark would read as the sign of a figure.
_MARKED = {"kept": "{}", "gone": "[was: {}]", "added": "[now: {}]"}


def column_width(width: int) -> int:
    """Return the width that each side has."""
    return (width - line_width(_DIVIDER)) // 2 if width >= LEAST_WIDTH_BESIDE else width


def beside(left: list[Line], right: list[Line], width: int) -> list[Line]:
    """Put two sides' lines into columns."""
    column, lines = column_width(width), []
    for first, second in zip_longest(left, right):
        start = crop(first or [], column)
        padding = " " * (column - line_width(start))
        lines.append([*start, (padding, PLAIN), *_DIVIDER, *crop(second or [], column)])
    return lines


def part_lines(part: Beside | Edits, labels: Sequence[str], width: int, marks: bool) -> list[Line]:
    """Draw a part. With `marks`, edits are told apart by brackets, which need no colour."""
    heading = wrap([(one_line(part.label), BOLD if part.is_behaviour else MUTED)], width)
    if isinstance(part, Beside):
        return heading + _beside_lines(part, labels, width)
    spans = (
        [
            span
            for kind, text in edits
            for span in (
                (" ", PLAIN),
                (_MARKED[kind if marks else "kept"].format(_cut(text)), _STYLES[kind]),
            )
        ][1:]
        for edits in part.lines
    )
    return heading + indent(line for each in spans for line in wrap(each, width - 2))


def to_text(comparison: Comparison) -> str:
    return "".join(f"{line}\n" for line in _text_lines(comparison))


def _text_lines(comparison: Comparison) -> Iterator[str]:
    labels = comparison.labels
    for pair in comparison.pairs:
        if not (turn := pair.differences):
            continue
        yield f"Turn {pair.number}: {one_line(pair.question)}".removesuffix(": ")
        yield f"  {one_line(turn.summary)}"
        for part in detail_of(turn):
            if not isinstance(part, Charts):
                yield from (
                    f"    {plain(line)}" for line in part_lines(part, labels, UNBOUNDED, True)
                )
        yield ""
    yield from map(one_line, comparison.notes)
    yield comparison.summary


def _beside_lines(part: Beside, labels: Sequence[str], width: int) -> list[Line]:
    values: list[Line] = [[(_cut(text), PLAIN)] for text in (part.left, part.right)]
    if LEAST_WIDTH_BESIDE <= width < UNBOUNDED:
        left, right = (indent(wrap(value, column_width(width) - 2)) for value in values)
        return beside(left, right, width)
    margin = max(line_width([(label, PLAIN)]) for label in labels) + 4
    lines = []
    for label, value in zip(labels, values, strict=True):
        first, *others = wrap(value, width - margin) or [[]]
        padding = " " * (margin - 2 - line_width([(label, PLAIN)]))
        lines += [[(f"  {label}{padding}", MUTED), *first], *indent(others, " " * margin)]
    return lines


def _cut(text: str) -> str:
    return clean(text if len(text) <= LONGEST_VALUE else f"{text[:LONGEST_VALUE]}…")
