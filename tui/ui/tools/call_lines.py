"""What the pane shows around the editor: the calls, their details, hints and buttons."""

import time
from collections.abc import Iterable, Sequence
from itertools import islice

from textual.widget import Widget

from models.errors import InputError
from models.inputs import ToolCall
from models.values import to_json
from tui.render.json_tree import json_lines
from tui.render.lines import (
    ACCENT,
    BOLD,
    ERROR,
    MUTED,
    PLAIN,
    SUCCESS,
    WARNING,
    Line,
    StyledText,
    TextStyle,
    clean,
    crop,
    indent,
    line_width,
    one_line,
    spread,
)
from tui.render.wording import clock
from tui.render.wrap import wrap
from tui.ui.tools.answer_entry import AnswerEntry
from tui.ui.tools.form_lines import row_hint
from tui.ui.tools.value_entry import ValueEntry
from tui.ui.widgets.keys import key_of

ARGUMENT_LINES = 300
DESCRIPTION_LIMIT = 2000
_LIST_TRIM = 32  # cells of a listed call that its number and its clock take


def call_list(entries: Sequence[AnswerEntry], current: int, width: int, rows: int) -> list[Line]:
    if len(entries) == 1:
        return [spread([(tool_name(entries[0].call), BOLD)], [_state(entries[0])], width)]
    first = max(min(current - rows // 2, len(entries) - rows), 0)
    lines = []
    for index, entry in enumerate(entries[first : first + rows], first):
        action, here = f"select({index})", index == current
        left = [
            (
                f"{'›' if here else ' '} {index + 1}/{len(entries)} ",
                TextStyle("primary" if here else "faint"),
            ),
            (tool_name(entry.call), BOLD if here else PLAIN),
            (" " + _arguments(entry.call, width), MUTED),
        ]
        state = _state(entry)
        if line_width([*left, state]) + 2 > width:  # the arguments tell the calls apart
            state = _state(entry, brief=True)
        line = spread(left, [state], width)
        lines.append([(text, style._replace(action=action)) for text, style in line])
    return lines


def details(entry: AnswerEntry, width: int, roomy: bool, listed: bool) -> list[Line]:
    """Draw a call's description and arguments. A `listed` call shows their start already."""
    from_draft = entry.info.from_draft and entry.schema
    about: Line = [("The schema is the draft's. ", ACCENT)] if from_draft else []
    if description := entry.info.description[:DESCRIPTION_LIMIT].strip():
        about.append((clean(description), MUTED))
    lines = wrap(about, width) if about else []
    args, short = entry.call.args, _arguments(entry.call, width)
    if not args or (
        listed and not roomy and len(tool_name(entry.call) + short) < width - _LIST_TRIM
    ):
        return lines
    if not roomy and len(short) < width - 2:
        arguments = [crop([(f"  {short}", PLAIN)], width)]
    else:
        arguments = indent(json_lines(args, width - 2, ARGUMENT_LINES))
    fits_first = len(lines) <= (3 if roomy else 1)  # a long description must not hide them
    return [*lines, *arguments] if fits_first else [*arguments, *lines]


def hint(entry: AnswerEntry, offer: str, roomy: bool) -> Line:
    """Return the advice under the editor. `offer` tells of the tool's back end, if it has one."""
    if entry.state == "ready" and not entry.note:
        return [("Ready. The answers go together, once the agent waits for them all.", MUTED)]
    if offer and entry.state == "open" and not (entry.note or entry.written.text or entry.failing):
        return [(offer, MUTED)]
    return value_hint(entry, roomy)


def value_hint(entry: ValueEntry, roomy: bool) -> Line:
    """Return what is wrong with the value, or else what the current field takes."""
    if entry.note:
        return [(clean(entry.note), WARNING if entry.warned else ERROR)]
    if form := entry.shown_form:
        return row_hint(form, entry.warned, "\n" if roomy else "  ")
    try:
        advice = " ".join(map(str, entry.advice()))
    except InputError as error:
        return [(str(error), MUTED)]  # calm, since it may only be unfinished
    if entry.failing:
        return [('The tool fails: this goes as {"error": …}.', MUTED)]
    return [(one_line(advice[:DESCRIPTION_LIMIT]), WARNING)]


def button_lines(owner: Widget, buttons: Iterable[tuple[str, str, str]], width: int) -> list[Line]:
    """Draw the buttons that can act now, each from a label, its key's id and its action."""
    lines: list[Line] = [[]]
    offered = (button for button in buttons if owner.check_action(button[2], ()))
    for index, (label, id, action) in enumerate(offered):
        key = key_of(owner.app, id, owner.BINDINGS).replace("ctrl+", "^")
        style = TextStyle("" if index else "primary", "surface", bold=not index, action=action)
        button = [(f" {label} ", style), (f"{key} ", TextStyle("muted", "surface", action=action))]
        if lines[-1] and line_width([*lines[-1], *button]) > width:
            lines.append([])
        lines[-1] += [*button, (" ", PLAIN)]
    return lines


def _state(entry: AnswerEntry, brief: bool = False) -> StyledText:
    if entry.state == "ready" and entry.pending.answer:
        return ("error ready", ERROR) if entry.pending.answer.failed else ("ready", SUCCESS)
    if entry.state == "sent":
        return "sending", MUTED
    waited = time.time() - entry.pending.exchange.asked_at
    limit = entry.info.timeout if entry.info.client else None
    words = f"{'running' if entry.state == 'running' else 'waited'} {_clock(waited)}"
    style = WARNING if limit and waited > limit else MUTED
    if brief:
        return words.removeprefix("waited "), style
    return f"{words} of {_clock(limit)}" if limit else words, style


def _clock(seconds: float) -> str:
    return clock(int(max(seconds, 0))) if seconds < 100 * 60 else f"{seconds // 3600:.0f} h"


def tool_name(call: ToolCall) -> str:
    return one_line(call.name[:200])


def _arguments(call: ToolCall, limit: int) -> str:
    pairs = (f"{name}={to_json(value)[:limit]}" for name, value in islice(call.args.items(), limit))
    return one_line(", ".join(pairs)[:limit])
