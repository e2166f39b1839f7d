"""Finds a phrase in the transcript's lines, even where it was wrapped."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from rich.cells import cell_len

from tui.render.lines import plain
from tui.ui.transcript.layout import Place, Row
from tui.ui.transcript.window import Point

_BREAK = r" *+\n[ │▎]*+"  # with the indent, or the bar of a quote, that begins the next line


def matches(phrase: str, backward: Iterable[Row]) -> Iterator[tuple[Point, Point] | None]:
    """Yield, for each row, the first and last cells of a match that begins in it, or None."""
    pattern = re.compile(f"(?:{_BREAK}| +)".join(map(_word, phrase.split())), re.IGNORECASE)
    below: list[tuple[Place, str]] = []  # this row, and as many more as a match could reach
    for place, line in backward:
        if below and below[0][0].block != place.block:
            below.clear()
        below.insert(0, (place, plain(line)))
        while sum(len(text.strip(" │▎")) or len(phrase) for _, text in below[1:-1]) >= len(phrase):
            below.pop()
        match = pattern.search("\n".join(text for _, text in below))
        if match and match.start() < len(below[0][1]):
            last, right = _point(below, match.string[: match.end()])
            yield _point(below, match.string[: match.start()]), (last, right - 1)
        else:
            yield None


def _word(word: str) -> str:
    """Return a word's pattern. Chinese and Japanese can be wrapped beside any wide character."""
    return re.escape(word[0]) + "".join(
        f"(?:{_BREAK})?" * (cell_len(before + letter) > 2) + re.escape(letter)
        for before, letter in pairwise(word)
    )


def _point(rows: list[tuple[Place, str]], before: str) -> Point:
    return rows[before.count("\n")][0], cell_len(before.rpartition("\n")[2])
