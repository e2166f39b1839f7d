"""Draws the comparison's header, its status line and its other captions."""

from collections.abc import Iterator

from tui.compare.comparison import Comparison
from tui.render.lines import BOLD, MUTED, PLAIN, WARNING, Line, crop, one_line, spread
from tui.render.wrap import wrap
from tui.ui.compare.blocks import NAME_STYLE, VERDICT_STYLES
from tui.ui.compare.window import ComparedTurns
from tui.ui.transcript.screen import BRAND
from tui.ui.widgets.keys import focus_hints, hint, key_of, with_hints
from tui.ui.widgets.prompt import Prompt

_INTRODUCTION = (
    "Each message goes to both agents. Under each turn, one line says that they behaved the same, "
    "or what differs. /save keeps the comparison as a page, or either side as a scenario."
)
_READING_WIDTH = 84


def header(comparison: Comparison, width: int) -> Line:
    left, right = comparison.labels
    words: Line = [("Callboard  ", BRAND), (left, BOLD), (" against ", MUTED), (right, BOLD)]
    is_scripted = any(side.session.conversation.start.scripted for side in comparison.sides)
    return spread(words, [("scripted demo", MUTED)] if is_scripted else [], width)


def introduction(comparison: Comparison, width: int) -> list[Line]:
    """Say what the empty screen is for, with a demo's suggestions."""
    lines = wrap([(_INTRODUCTION, PLAIN)], min(width, _READING_WIDTH))
    if (agent := comparison.sides[0].session.opening.agent) and agent.demo:
        tries = (crop([(f" · {each}", MUTED)], width) for each in agent.demo.suggestions)
        lines += [[], [("Try:", MUTED)], *tries]
    return lines


def asker(comparison: Comparison, index: int | None, width: int) -> list[Line]:
    """Say which side waits for a tool's answer, and whether the other will get it too."""
    if index is None:
        return []
    own, other = (
        [(each.call.name, each.call.args) for each in comparison.sides[i].session.tools.open_calls]
        for i in (index, 1 - index)
    )
    if all(call in other for call in own):
        return [
            crop(
                [("Each side", NAME_STYLE), (" waits for an answer, and gets yours", MUTED)], width
            )
        ]
    return [crop([(comparison.labels[index], NAME_STYLE), (" waits for an answer", MUTED)], width)]


def status(comparison: Comparison, turns: ComparedTurns, width: int) -> Line:
    """Show the tally of verdicts, or the latest verdict while it is below the window's edge."""
    is_cut = any(side.is_cut for side in comparison.sides)
    tally = comparison.summary + ", cut short" * is_cut
    left: Line = [(tally, WARNING if comparison.exit_code else MUTED)]
    if turn := turns.verdict_below:
        left = crop([(one_line(turn.summary), VERDICT_STYLES[turn.verdict])], width - 24)
    return with_hints(left, _hints(comparison, turns), width)


def _hints(comparison: Comparison, turns: ComparedTurns) -> Iterator[Line]:
    """Yield the keys that apply now, the most useful first."""
    app = turns.app
    if comparison.is_busy:
        yield hint(key_of(app, "stop"), "stop")
    if any(side.session.can_retry for side in comparison.sides):
        yield hint(key_of(app, "retry"), "retry")
    if isinstance(app.focused, Prompt) and comparison.pairs:
        if comparison.unanswered:
            yield hint(key_of(app, "focus"), "answer")
        yield hint("shift+tab", "detail")
    yield from focus_hints(app)
    yield hint(key_of(app, "leave"), "close")
    yield hint(key_of(app, "help"), "help")
