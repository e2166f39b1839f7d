"""Judges the words and numbers that the user sees."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache

from models.scalars import as_text
from models.tables import Table
from models.values import Json, to_json
from tui.checks.behaviour import Behaviour
from tui.checks.figures import Figure, agrees, as_figure
from tui.checks.headline import unsupported_figures
from tui.checks.scenario.judging.mismatch import Mismatch
from tui.checks.scenario.patterns import is_found
from tui.checks.scenario.shape import Expect
from tui.checks.words import Searchable

RIVAL_RATIO = 2  # a figure within this factor of the wanted one may have been given in its place


def text_mismatches(expect: Expect, behaviour: Behaviour) -> Iterator[Mismatch]:
    final = [behaviour.table] if behaviour.table else []
    in_final = cache(lambda: _searchable(final))
    in_results = cache(lambda: _searchable(behaviour.results))

    def shown(phrase: str) -> bool:
        return behaviour.words.holds(phrase) or in_final().holds(phrase)

    unmet = [f"contains {to_json(each)}" for each in expect.contains.items if not shown(each)]
    if (choices := expect.contains_any.items) and not any(map(shown, choices)):
        unmet.append(f"contains any of {', '.join(map(to_json, choices))}")
    unmet += [
        f"lacks {to_json(each)}"
        for each in expect.lacks.items
        if behaviour.words.holds(each) or in_results().holds(each)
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


def gives(behaviour: Behaviour, wanted: Figure, margin: Decimal = Decimal(0)) -> bool:
    """Return whether the text gives a figure, or the final result does and the text has no rival.

    A rival is a figure of about the same size that the text stresses and no result bears out.
    """
    if any(agrees(figure, wanted, margin=margin) for figure in behaviour.words.figures):
        return True
    if not (table := behaviour.table):
        return False
    cells = map(as_figure, _cells([table]))
    if not any(cell and agrees(cell, wanted, in_cell=True, margin=margin) for cell in cells):
        return False
    size = abs(wanted.value)
    return not any(
        size / RIVAL_RATIO <= abs(figure.value) <= size * RIVAL_RATIO
        for figure in unsupported_figures(behaviour)
    )


def _cells(tables: Iterable[Table]) -> Iterator[Json]:
    rows = (row for table in tables for row in (*table.rows, *table.formatted))
    return (cell for row in rows for cell in row.values() if cell is not None)


def _searchable(tables: Iterable[Table]) -> Searchable:
    """The bar keeps a phrase from running across two cells."""
    return Searchable(" | ".join(dict.fromkeys(map(as_text, _cells(tables)))))
