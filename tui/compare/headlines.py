"""Finds the figures and names in which two replies differ."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tui.checks.behaviour import ITEM_NUMBER, Behaviour
from tui.checks.figures import SPELLED_NUMBERS, Figure, agrees
from tui.checks.headline import MOST_FIGURES, MOST_ROWS_SEARCHED, Headline, headline_of
from tui.checks.key_words import denials_of, facts_of, plain_figures_of, replaced_details
from tui.checks.scenario.judging.text import gives, shows
from tui.checks.words import Searchable

_SENTENCE_END = re.compile(r"[.!?] |\n")
_NUMBER = re.compile(rf"\d(?:[\d.,]*\d)?|\b(?:{'|'.join(SPELLED_NUMBERS)})\b")


class Headlines(NamedTuple):
    """What each reply leads with, as text. Both are empty if neither has a figure or a name."""

    left: str
    right: str
    differ: bool
    are_whole_answer: bool = False


def compare_headlines(left: Behaviour, right: Behaviour) -> Headlines:
    """Compare what the replies lead with, and then the figures of sentences worded alike."""
    left, right = (side.with_first_rows(MOST_ROWS_SEARCHED) for side in (left, right))
    first, second = _headline(left), _headline(right)
    missed = ([], []) if first == second else (_missed(first, right), _missed(second, left))
    if not any(missed) and (replaced := list(_replaced_figures(left, right))[:MOST_FIGURES]):
        missed = [_written(old) for old, _ in replaced], [_written(new) for _, new in replaced]
    if not (any(missed) or left.table or right.table) and (pair := _contradiction(left, right)):
        return Headlines(*pair, differ=True)
    shown = (
        ", ".join(lacking or [*headline.names[:1], *map(_written, headline.figures)])
        for headline, lacking in zip((first, second), missed, strict=True)
    )
    are_whole_answer = first.is_whole_answer or second.is_whole_answer
    return Headlines(next(shown), next(shown), any(missed), are_whole_answer)


def _headline(behaviour: Behaviour) -> Headline:
    if behaviour.table:
        return headline_of(behaviour)
    return Headline(plain_figures_of(behaviour), facts_of(behaviour)[:1])


def _missed(headline: Headline, other: Behaviour) -> list[str]:
    """Return the parts of a headline that the other side does not give."""
    missed = [_written(figure) for figure in headline.figures if not gives(other, figure)]
    is_named = any(shows(other, name) for name in headline.names)
    return missed if is_named else headline.names[:1] + missed


def _contradiction(left: Behaviour, right: Behaviour) -> tuple[str, str] | None:
    """Return what one reply says and the other denies, or replaces with another time or code."""
    for stating, denying in ((left, right), (right, left)):
        if denial := next(filter(denying.words.holds, denials_of(stating, facts_of(stating))), ""):
            denial = re.sub(r"^not be(en)? ", "not ", denial).rstrip(",")
            pair = _opposite(denial), denial
            return pair if stating is left else (pair[1], pair[0])
    return next(replaced_details(left.seen_text, right.seen_text), None)


def _opposite(denial: str) -> str:
    opposites = {"yes": "no", "no": "yes"}
    return opposites.get(denial) or denial.removeprefix("not ").replace("out of", "in")


def _replaced_figures(left: Behaviour, right: Behaviour) -> Iterator[tuple[Figure, Figure]]:
    """Yield the unequal figures of each sentence that is otherwise the same in both replies."""
    others = _sentences_by_wording(right)
    for wording, sentences in _sentences_by_wording(left).items():
        match sentences, others.get(wording):
            case [old], [new] if old != new:
                pairs = zip(Searchable(old).figures, Searchable(new).figures, strict=False)
                yield from (pair for pair in pairs if not agrees(*pair))


def _sentences_by_wording(behaviour: Behaviour) -> dict[str, list[str]]:
    sentences = defaultdict(list)
    for sentence in _SENTENCE_END.split(ITEM_NUMBER.sub("", "\n".join(behaviour.replies))):
        sentences[_NUMBER.sub("0", sentence.casefold())].append(sentence)
    return sentences


def _written(figure: Figure) -> str:
    """Return a figure with commas between its thousands, unless it is a year."""
    if figure.is_year:
        return figure.written
    return re.sub(r"\d+", lambda digits: f"{int(digits[0]):,}", figure.written, count=1)
