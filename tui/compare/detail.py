"""The detail of a compared turn, as parts that the screen, the text and the page each draw."""

from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple, TypeAlias

from models.events import Chart
from models.scalars import as_text
from models.tables import Column, Table
from models.values import to_json
from tui.checks.behaviour import Behaviour
from tui.checks.sql import sql_tokens
from tui.compare.differences import TurnDifferences, calls_text, variables_set
from tui.compare.rows import RowChanges
from tui.render.cells import ColumnCells
from tui.render.waterfall import Waterfall
from tui.render.wording import count, elapsed

ROWS_SHOWN = 20  # of each kind of change
MOST_WORDS_MATCHED = 2_000  # matching takes quadratic time, so a longer text shows as replaced
WORDS_OF_CONTEXT = 6

Edit: TypeAlias = tuple[Literal["kept", "gone", "added"], str]


class Beside(NamedTuple):
    """What each side has of one thing."""

    label: str
    left: str
    right: str
    is_behaviour: bool = False


class Edits(NamedTuple):
    """Lines of what turns the left's words or rows into the right's."""

    label: str
    lines: list[list[Edit]]
    is_behaviour: bool = False


class Charts(NamedTuple):
    left: Chart | None
    right: Chart | None


Part: TypeAlias = Beside | Edits | Charts


def detail_of(turn: TurnDifferences) -> Iterator[Part]:
    """Yield the differences in behaviour, and then all else that differs or is worth comparing."""
    left, right = turn.left, turn.right
    for each in turn.found:
        if not (each.kind == "rows" and turn.rows):
            label = "the headline" if each.kind == "headline" else each.summary
            yield Beside(label[0].upper() + label[1:], each.left, each.right, is_behaviour=True)
    if turn.rows and turn.rows.summary:
        yield Edits(turn.rows.summary, list(_row_lines(turn.rows)), turn.rows.matter)
    if not (left and right):
        return

    def if_unlike(label: str, read: Callable[[Behaviour], str]) -> Iterator[Beside]:
        if read(left) != read(right):
            yield Beside(label, read(left) or "none", read(right) or "none")

    if left.question and right.question:
        yield from if_unlike("Question", lambda side: side.question)
    kinds = {each.kind for each in turn.found}
    if kinds.isdisjoint(("tools", "order", "arguments")):
        yield from if_unlike("Calls, in other words", lambda side: calls_text(side.calls))
    if "variables" in turn.reworded and "variables" not in kinds:
        old, new = map(to_json, variables_set(left, right))
        yield Beside("Variables, in other words", old, new)
    if "widgets" in turn.reworded and "widgets" not in kinds:
        yield from if_unlike("Widgets, in other words", lambda side: to_json(side.widgets))
    if "ending" not in kinds:
        yield from if_unlike("The ending, in other words", _ending)
    yield from _edited("Words", left.seen_text.split(), right.seen_text.split())
    yield from _edited("SQL", _query(left), _query(right))
    yield from if_unlike("Columns", _columns)
    yield from if_unlike("Kind of chart", lambda side: ", ".join(side.chart_marks))
    if left.chart or right.chart:
        yield Charts(left.chart, right.chart)
    yield Beside("Time and tokens", _cost(left), _cost(right))


def tokens_of(side: Behaviour) -> dict[str, int]:
    """Return the model's tokens by kind, as the turn's trace counts them."""
    return dict(Waterfall(side.turns[-1]).tokens)


def _cost(side: Behaviour) -> str:
    tokens = ", ".join(f"{number:,} {kind}" for kind, number in tokens_of(side).items())
    return ", ".join(filter(None, (elapsed(side.turns[-1].seconds), tokens)))


def _ending(side: Behaviour) -> str:
    return f"{side.ended.reason} {to_json(side.ended.metadata)}" if side.ended else ""


def _columns(side: Behaviour) -> str:
    return ", ".join(column.name for column in side.table.columns) if side.table else ""


def _query(side: Behaviour) -> list[str]:
    words: list[str] = []
    for query in side.sql + side.looker_queries:
        for token in sql_tokens(query):
            if token in (",", ")") and words:  # it reads better close up
                words[-1] += token
            elif token != ";":
                words.append(token)
    return words


def _edited(label: str, left: Sequence[str], right: Sequence[str]) -> Iterator[Edits]:
    if left == right:
        return
    steps: Sequence[tuple[str, int, int, int, int]] = [("replace", 0, len(left), 0, len(right))]
    if min(len(left), len(right)) <= MOST_WORDS_MATCHED:
        steps = SequenceMatcher(None, left, right).get_opcodes()
    edits: list[Edit] = []
    for kind, left_start, left_end, right_start, right_end in steps:
        old, new = list(left[left_start:left_end]), right[right_start:right_end]
        if kind == "equal":
            if len(old) > 3 * WORDS_OF_CONTEXT:
                old[WORDS_OF_CONTEXT:-WORDS_OF_CONTEXT] = ["…"]
            edits.append(("kept", " ".join(old)))
        else:
            edits += [("gone", " ".join(old)), ("added", " ".join(new))]
    yield Edits(label, [[edit for edit in edits if edit[1]]])


def _row_lines(rows: RowChanges) -> Iterator[list[Edit]]:
    for left, right in rows.changed[:ROWS_SHOWN]:
        line: list[Edit] = []
        changed = rows.changed_columns(left, right)
        for pair in rows.columns:
            old = _cell(rows.left, pair.left.column, left)
            new = _cell(rows.right, pair.right.column, right)
            if pair in changed:
                line += [("kept", f"{pair.left.column.name}:"), ("gone", old), ("added", new)]
            elif pair.left.is_label:
                line.append(("kept", f"{old} |"))
        yield line
    for index in rows.gone[:ROWS_SHOWN]:
        yield [("gone", _row(rows.left, index))]
    for index in rows.added[:ROWS_SHOWN]:
        yield [("added", _row(rows.right, index))]
    if more := sum(len(each[ROWS_SHOWN:]) for each in (rows.changed, rows.gone, rows.added)):
        yield [("kept", f"and {count(more, 'more row')}")]


def _row(table: Table, index: int) -> str:
    return " | ".join(_cell(table, column, index) for column in table.columns)


def _cell(table: Table, column: Column, index: int) -> str:
    """Return a cell as the chat shows it, unless that would round away what may have changed."""
    exact = as_text(table.rows[index].get(column.name))
    shown = ColumnCells(table, column).tidied(index)
    return shown if isinstance(shown, str) and shown.replace(",", "") == exact else exact
