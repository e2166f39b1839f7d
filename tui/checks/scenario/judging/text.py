"""Judges the words and numbers that the user sees."""

from collections.abc import Iterator
from decimal import Decimal
from functools import partial

from models.values import to_json
from tui.checks.behaviour import Behaviour, cells_of
from tui.checks.figures import Figure, agrees, as_figure
from tui.checks.headline import unsupported_figures
from tui.checks.scenario.judging.mismatch import Mismatch
from tui.checks.scenario.patterns import is_found
from tui.checks.scenario.shape import Expect
from tui.checks.words import Searchable

RIVAL_RATIO = 2  # a figure within this factor of the wanted one may have been given in its place


def text_mismatches(expect: Expect, behaviour: Behaviour) -> Iterator[Mismatch]:
    shown = partial(shows, behaviour)
    unmet = [f"contains {to_json(each)}" for each in expect.contains.items if not shown(each)]
    if (choices := expect.contains_any.items) and not any(map(shown, choices)):
        unmet.append(f"contains any of {', '.join(map(to_json, choices))}")
    unmet += [
        f"lacks {to_json(each)}"
        for each in expect.lacks.items
        if behaviour.words.holds(each) or behaviour.words_of_results.holds(each)
    ]
    if expect.equals and Searchable(expect.equals).tokens != behaviour.words.tokens:
        unmet.append(f"is {to_json(expect.equals)}")
    unmet += [f"matches /{p}/" for p in expect.matches.items if not is_found(p, behaviour.text)]
    unmet += [
        f"gives the number {written}"
        for written, figure in expect.numbers.figures.items()
        if not gives(behaviour, figure, expect.tolerance.around(figure))
    ]
    if unmet:
        expected = "\n".join(f"text that {each}" for each in unmet)
        yield Mismatch(expected, behaviour.text or "no text")


def shows(behaviour: Behaviour, phrase: str) -> bool:
    """Return whether the text or the final result holds a phrase."""
    return behaviour.words.holds(phrase) or behaviour.words_of_table.holds(phrase)


def gives(behaviour: Behaviour, wanted: Figure, margin: Decimal = Decimal(0)) -> bool:
    """Return whether the text gives a figure, or the final result does and the text has no rival.

    A rival is a figure of about the same size that the text stresses and no result bears out.
    """
    if any(agrees(figure, wanted, margin=margin) for figure in behaviour.words.figures):
        return True
    if not (table := behaviour.table):
        return False
    cells = map(as_figure, cells_of([table]))
    if not any(cell and agrees(cell, wanted, in_cell=True, margin=margin) for cell in cells):
        return False
    size = abs(wanted.value)
    return not any(
        size / RIVAL_RATIO <= abs(figure.value) <= size * RIVAL_RATIO
        for figure in unsupported_figures(behaviour)
    )
