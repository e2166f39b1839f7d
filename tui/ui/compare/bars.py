"""What the comparison's header and status line say."""

from typing import Any

from textual.app import App

from tui.compare.comparison import Comparison
from tui.render.lines import (
    BOLD,
    MUTED,
    PLAIN,
    WARNING,
    Line,
    TextStyle,
    crop,
    line_width,
    spread,
)
from tui.ui.compare.blocks import NAME_STYLE
from tui.ui.widgets.keys import focus_hints, hint, key_of
from tui.ui.widgets.prompt import Prompt


def header(comparison: Comparison, width: int) -> Line:
    left, right = comparison.labels
    words: Line = [("Callboard  ", TextStyle("primary", bold=True))]
    words += [(left, BOLD), (" against ", MUTED), (right, BOLD)]
    is_scripted = any(side.session.conversation.start.scripted for side in comparison.sides)
    facts: Line = [("scripted demo", MUTED)] if is_scripted else []
    line = [("  ", PLAIN), *spread(words, facts, width - 4), (" " * width, PLAIN)]
    return [(text, style._replace(background="panel")) for text, style in line]


def asker(name: str, width: int) -> Line:
    return crop([(name, NAME_STYLE), (" waits for an answer", MUTED)], width)


def status(comparison: Comparison, app: App[Any], width: int) -> Line:
    summary = comparison.summary
    if not comparison.pairs:
        summary = "Tools really run, on both sides"
    if any(side.is_cut for side in comparison.sides):
        summary += ", cut short"
    left: Line = [(summary, WARNING if comparison.exit_code else MUTED)]
    hints = list(focus_hints(app))
    if any(side.session.can_retry for side in comparison.sides):
        hints.insert(0, hint(key_of(app, "retry"), "retry"))
    if isinstance(app.focused, Prompt) and comparison.pairs:
        hints.append(hint("shift+tab", "detail"))
    right = hint(key_of(app, "leave"), "close")
    for line in hints:
        if line_width(left) + line_width(right) + line_width(line) < width:
            right[-3:-3] = line
    return spread(left, right, width)
