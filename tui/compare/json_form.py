"""A comparison as JSON."""

from msgspec.structs import asdict

from models.values import JsonObject
from tui.checks.behaviour import Behaviour
from tui.compare.comparison import Comparison
from tui.compare.detail import tokens_of
from tui.compare.differences import TurnDifferences
from tui.compare.pairs import TurnPair
from tui.compare.rows import RowChanges

_VERDICTS = {0: "same", 1: "different"}


def to_object(comparison: Comparison) -> JsonObject:
    left, right = (
        {"name": side.name, "session": side.stored_as or None} for side in comparison.sides
    )
    return {
        "verdict": _VERDICTS.get(comparison.exit_code, "incomplete"),
        "left": left,
        "right": right,
        "turns": [_turn(pair, pair.differences) for pair in comparison.pairs if pair.differences],
    }


def _turn(pair: TurnPair, turn: TurnDifferences) -> JsonObject:
    return {
        "number": pair.number,
        "question": pair.question,
        "verdict": turn.verdict,
        "summary": turn.summary,
        "differences": list(map(asdict, turn.found)),
        "rows": turn.rows and _rows(turn.rows),
        "left": turn.left and _side(turn.left),
        "right": turn.right and _side(turn.right),
    }


def _rows(rows: RowChanges) -> JsonObject:
    left, right = rows.left.rows, rows.right.rows
    return {
        "columns": [[pair.left.column.name, pair.right.column.name] for pair in rows.columns],
        "changed": [{"left": left[old], "right": right[new]} for old, new in rows.changed],
        "gone": [left[index] for index in rows.gone],
        "added": [right[index] for index in rows.added],
    }


def _side(side: Behaviour) -> JsonObject:
    return {
        "text": side.text,
        "calls": [{"name": each.name, "args": each.args} for each in side.calls],
        "path": side.path,
        "variables": side.set_variables,
        "widgets": side.widgets,
        "ending": side.ended and side.ended.metadata,
        "sql": side.sql,
        "chart": side.chart_marks,
        "seconds": round(side.turns[-1].seconds, 3),
        "tokens": tokens_of(side),
    }
