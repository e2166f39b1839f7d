"""Finds what a reply about a result comes down to: its headline figures and its subject."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import islice, pairwise, repeat
from typing import NamedTuple

from models.tables import Table
from models.values import JsonObject
from tui.checks.behaviour import ITEM_NUMBER, Behaviour
from tui.checks.figures import Figure, agrees, as_figure
from tui.checks.question import LONGEST_NAME, Question
from tui.checks.words import Searchable, Token, as_spelled_figure

MOST_FIGURES = 3
MOST_ROWS_SEARCHED = 200
FEWEST_ROWS_RANKED = 3
SMALLEST_TELLING = 10

MONTHS = frozenset(
    re.findall(
        r"\w+", "january february march april june july august september october november december"
    )
)
_BOLD_MARK = re.compile(r"\*\*|</?(?:b|strong)>")
_NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|(?<=\])\([^()\s]*\)|&#\w+;", re.DOTALL)
_CAPITALISED_WORDS = r"\b(?:[A-Z0-9][\w'’.-]{0,30} ){1,4}"


class Mention(NamedTuple):
    """A figure in a reply."""

    figure: Figure
    is_bold: bool
    is_spelled: bool
    in_opening: bool  # in the first reply, before any insights
    line: int


class Headline(NamedTuple):
    figures: list[Figure]
    names: list[str]  # of one subject: any of them will do
    is_whole_answer: bool = False  # the question asks for these figures, and not for the rows


def headline_of(behaviour: Behaviour) -> Headline:
    """Return the figures and the name that the reply leads with, and its final result holds."""
    table = behaviour.table
    if not (table and table.rows):
        return Headline([], [])
    question, mentions = Question(behaviour.question), list(mentions_in(behaviour))
    if figures := _whole_answer(question, mentions, table):
        return Headline(figures, [], is_whole_answer=True)
    if len(table.rows) == 1 or question.is_choice:
        cells = _figures_in(table.rows[:1])
        fitting = (each.figure for each in mentions if question.asks_for(each.figure))
        figures = [figure for figure in fitting if _is_among(figure, cells)][:1]
    ranked = _ranking_figures(table)
    if not figures:
        figures = _stressed(mentions, table, is_ranked=bool(ranked))
        if not any(figure.value == len(table.rows) for figure in figures):
            figures += islice((m.figure for m in mentions if _is_among(m.figure, ranked)), 1)
    for earlier in behaviour.results[:-1]:  # a question in two parts can take two results
        if len(earlier.rows) < FEWEST_ROWS_RANKED:
            cells = list(filter(is_telling, _figures_in(earlier.rows)))
            figures += islice((m.figure for m in mentions if _is_among(m.figure, cells)), 1)
    if not mentions:  # the table is the whole answer
        figures = (ranked or [f for f in _figures_in(table.rows[:1]) if not f.is_year])[:1]
    distinct: list[Figure] = []
    for figure in figures:
        if not _is_among(figure, distinct):
            distinct.append(_signed_as_in(table.rows[0], figure))
    names = _subject(behaviour, table.rows[0], is_ranked=bool(ranked), takes_code=not distinct)
    if not (distinct or names):  # the answer may be a year
        asked, said = Searchable(behaviour.question).figures, behaviour.words.figures
        years = (
            f for f in _figures_in(table.rows[:1]) if f.is_year and f in said and f not in asked
        )
        distinct += islice(years, 1)
    return Headline(distinct[:MOST_FIGURES], names)


def mentions_in(behaviour: Behaviour) -> Iterator[Mention]:
    """Yield the reply's figures, less years and those that only repeat the question."""
    asked = Searchable(behaviour.question).figures
    lines = (
        (line, index == 0)
        for index, reply in enumerate(behaviour.replies)
        for line in ITEM_NUMBER.sub("", _NOT_PROSE.sub("", reply)).splitlines()
    )
    for number, (line, in_opening) in enumerate(lines):
        for figure, is_bold, is_spelled in _line_figures(line):
            is_new = figure not in asked or (is_bold and in_opening)
            is_year = figure.is_year and f"{figure.value:,}" not in line
            if is_new and not is_year and as_figure(figure.written):
                yield Mention(figure, is_bold, is_spelled, in_opening, number)


def unsupported_figures(behaviour: Behaviour) -> list[Figure]:
    """Return the figures that the reply stresses, and that none of its results holds."""
    cells = [Figure(Decimal(len(table.rows))) for table in behaviour.results]
    for table in behaviour.results:
        figures = _figures_in(table.rows[:MOST_ROWS_SEARCHED])
        cells += figures if len(table.rows) == 1 else filter(is_telling, figures + _totals(table))
    mentions = list(mentions_in(behaviour))
    return [
        each.figure
        for each in mentions
        if each.is_bold or each.in_opening or each.line == mentions[0].line
        if not _is_among(each.figure, cells)
    ]


def _line_figures(line: str) -> Iterator[tuple[Figure, bool, bool]]:
    """Yield each figure that is a quantity, whether it is bold, and whether it is a word."""
    tokens: list[tuple[Token, bool]] = [("", False)] * 2
    for index, text in enumerate(_BOLD_MARK.split(line)):
        tokens += zip(Searchable(text).tokens, repeat(index % 2 == 1))
    tokens.append(("", False))
    for index in range(2, len(tokens) - 1):
        token, is_bold = tokens[index]
        if not (figure := as_spelled_figure(token)):
            continue
        earlier, before, after = (tokens[index + offset][0] for offset in (-2, -1, 1))
        ends_season = before in ("-", "/") and isinstance(earlier, Figure) and earlier.is_year
        is_rank = "top" in (earlier, before) or after in ("st", "nd", "rd", "th")
        is_base = before == "across" or (earlier, before) in (("based", "on"), ("out", "of"))
        if not (ends_season or is_rank or is_base or before in MONTHS or after in MONTHS):
            yield figure, is_bold, isinstance(token, str)


def _whole_answer(question: Question, mentions: list[Mention], table: Table) -> list[Figure]:
    """Return the figures that a question asks for, where the result holds more than those.

    They are those of the rows that it names, or the number of rows, or the total of a column.
    """
    if question.is_choice or question.is_list or not 1 < len(table.rows) <= MOST_ROWS_SEARCHED:
        return []
    figures: list[Figure] = []
    for row in question.rows_named(table):
        cells = _figures_in([row])
        quoted = (each.figure for each in mentions if _is_among(each.figure, cells))
        figures += (_signed_as_in(row, figure) for figure in islice(quoted, 1))
    if figures:
        return [*_worked_out(mentions, table), *figures][:MOST_FIGURES]
    if question.has_parts or not mentions:
        return []
    first = mentions[0].figure
    if question.is_count and first.value == len(table.rows):
        return [first]
    is_total = not _is_in(first, table.rows[:1]) and _is_among(first, _totals(table))
    return [first] if is_total else []


def _worked_out(mentions: list[Mention], table: Table) -> list[Figure]:
    """Return the reply's first figure, if it opens with it in bold and no cell holds it."""
    leading = [each.figure for each in mentions[:1] if each.is_bold and each.in_opening]
    return [f for f in leading if not _is_in(f, table.rows[:MOST_ROWS_SEARCHED])]


def _stressed(mentions: list[Mention], table: Table, is_ranked: bool) -> list[Figure]:
    """Return the figures of the first line that quotes the result: the bold ones, or the first."""

    def quotes(mention: Mention, cells: list[Figure]) -> bool:
        figure = mention.figure
        counts_rows = mention.in_opening and figure == Figure(Decimal(len(table.rows)))
        if counts_rows and (mention.is_bold or not is_ranked):  # a ranking's length is a choice
            return True
        leads = mention.in_opening or mention.line == mentions[0].line
        is_prominent = leads and (is_telling(figure) or len(table.rows) == 1)
        return (mention.is_bold or is_prominent) and _is_among(figure, cells)

    rows = table.rows
    for cells in map(_figures_in, (rows[:1], [rows[0], rows[-1]], rows[:MOST_ROWS_SEARCHED])):
        if quoting := [mention for mention in mentions if quotes(mention, cells)]:
            first_line = [mention for mention in quoting if mention.line == quoting[0].line]
            bold = [mention for mention in first_line if mention.is_bold]
            return _worked_out(mentions, table) + [each.figure for each in bold or first_line[:1]]
    worked_out = [mention.figure for mention in mentions if mention.is_bold and mention.in_opening]
    return worked_out[:1]


def _ranking_figures(table: Table) -> list[Figure]:
    """Return the first row's figures in the columns that the rows are sorted by."""
    if len(rows := table.rows[:MOST_ROWS_SEARCHED]) < FEWEST_ROWS_RANKED:
        return []
    return [
        first
        for name, cell in rows[0].items()
        if (first := as_figure(cell)) and is_telling(first) and not first.is_year
        if _is_sorted(as_figure(row.get(name)) for row in rows)
    ]


def _is_sorted(figures: Iterable[Figure | None]) -> bool:
    directions = set()
    for first, second in pairwise(figures):
        if not (first and second):
            return False
        if first.value != second.value:
            directions.add(first.value < second.value)
        if len(directions) > 1:
            return False
    return bool(directions)


def is_telling(figure: Figure) -> bool:
    """Return whether a figure is unlikely to be in some cell by chance, as a small count is."""
    return figure.is_rounded or abs(figure.value) >= SMALLEST_TELLING


def _subject(behaviour: Behaviour, row: JsonObject, is_ranked: bool, takes_code: bool) -> list[str]:
    """Return the name in a row that the text gives first, or a code with its name in full.

    Another answer may well leave out a code such as "FR", so alone it is a last resort.
    """
    opening = _BOLD_MARK.sub("", "".join(behaviour.replies[:1]))
    words = behaviour.words if is_ranked else Searchable(opening)
    if not opening:  # the table is the whole answer
        words = Searchable(" | ".join(cell for cell in row.values() if isinstance(cell, str)))
    asked = Searchable(behaviour.question)
    places = {
        cell: place
        for cell in row.values()
        if isinstance(cell, str) and 1 < len(cell) <= LONGEST_NAME and cell.isprintable()
        if cell[0].isalpha() and not asked.holds(cell) and (place := words.find(cell)) is not None
    }
    for name in sorted(places, key=places.__getitem__):
        if not name.isupper():
            return [name]
        if in_full := re.search(rf"({_CAPITALISED_WORDS})\({re.escape(name)}\)", opening):
            if not asked.holds(full_name := in_full[1].strip().removeprefix("The ")):
                return [full_name, name]
        elif takes_code and name in opening:
            return [name]
    return []


def _figures_in(rows: list[JsonObject]) -> list[Figure]:
    return [figure for row in rows for cell in row.values() if (figure := as_figure(cell))]


def _totals(table: Table) -> list[Figure]:
    """Return the sum of each column of numbers, which a reply may give above its parts."""
    if len(table.rows) > MOST_ROWS_SEARCHED:
        return []
    names = (name for row in table.rows[:1] for name, cell in row.items() if as_figure(cell))
    columns = ([as_figure(row.get(name)) for row in table.rows] for name in names)
    return [
        Figure(sum((f.value for f in cells if f), Decimal(0))) for cells in columns if all(cells)
    ]


def _signed_as_in(row: JsonObject, figure: Figure) -> Figure:
    """Return a figure with its cell's sign, which a reply may put into words, as in "a loss of"."""
    cells = [cell for cell in _figures_in([row]) if _is_among(figure, [cell])]
    is_negative = bool(cells) and all(cell.value < 0 for cell in cells)
    return figure._replace(value=-abs(figure.value)) if is_negative else figure


def _is_in(figure: Figure, rows: list[JsonObject]) -> bool:
    return any(_is_among(figure, _figures_in([row])) for row in rows)


def _is_among(figure: Figure, cells: list[Figure]) -> bool:
    """Return whether a cell agrees with a figure, whatever its sign: "fell by 5" gives -5."""
    return any(agrees(_unsigned(cell), _unsigned(figure), in_cell=True) for cell in cells)


def _unsigned(figure: Figure) -> Figure:
    return figure._replace(value=abs(figure.value)) if figure.value < 0 else figure
