"""Draws the strip of tabs, which says what each open session is doing."""

from collections.abc import Sequence
from itertools import takewhile

from rich.cells import cell_len

from tui.core.continuing import typed_in
from tui.render.lines import (
    ACCENT,
    ERROR,
    FAINT,
    MUTED,
    PLAIN,
    PRIMARY,
    SUCCESS,
    WARNING,
    Line,
    StyledText,
    TextStyle,
    line_width,
    one_line,
    shorten,
)
from tui.ui.session.view import SessionView

LONGEST_TITLE, SHORTEST_TITLE = 48, 10
_MORE_WIDTH = 16  # cells for the count of the tabs that do not fit, on one side


def tab_strip(views: Sequence[SessionView], front: SessionView, width: int) -> list[Line]:
    """Return the tabs, and beneath them a rule that is heavy under the one in front."""
    line = _tabs_around(front, views, width)
    start = next(index for index, (_, style) in enumerate(line) if style.bold)
    before = line_width(line[:start])
    size = line_width(takewhile(lambda span: span[1].action, line[start:]))
    return [line, [("─" * before, FAINT), ("━" * size, PRIMARY), ("─" * width, FAINT)]]


def _tabs_around(front: SessionView, views: Sequence[SessionView], width: int) -> Line:
    """Return as many tabs as fit around the one in front, with a count of the rest on each side."""
    titles = [tab_title(view) for view in views]
    bare = sum(line_width(_tab(n, view, False, "")) for n, view in enumerate(views, 1))
    room = _title_room([cell_len(title) for title in titles], width - bare)
    tabs = [
        _tab(number, view, view is front, shorten(title, room))
        for number, (view, title) in enumerate(zip(views, titles, strict=True), 1)
    ]
    if sum(map(line_width, tabs)) > width:
        width -= 2 * _MORE_WIDTH
    first = views.index(front)
    end = first + 1
    while True:
        free = width - sum(map(line_width, tabs[first:end]))
        fits_left = first > 0 and line_width(tabs[first - 1]) <= free
        fits_right = end < len(tabs) and line_width(tabs[end]) <= free
        if fits_left and (not fits_right or views.index(front) - first < end - views.index(front)):
            first -= 1
        elif fits_right:
            end += 1
        else:
            break
    shown = [span for tab in tabs[first:end] for span in tab]
    return [*_more(views[:first], "‹ {} "), *shown, *_more(views[end:], " {} ›")]


def _title_room(sizes: Sequence[int], room: int) -> int:
    """Return the greatest width to which titles of these sizes can be cut and all fit."""
    limits = range(LONGEST_TITLE, SHORTEST_TITLE, -1)
    fitting = (limit for limit in limits if sum(min(size, limit) for size in sizes) <= room)
    return next(fitting, SHORTEST_TITLE)


def tab_title(view: SessionView) -> str:
    """Return a session's new title or first question. An audience gets only the agent's name."""
    session, own = view.session, ""
    if view.shown.shows_details:
        questions = filter(None, map(typed_in, session.conversation.turns))
        own = session.given_title or next(questions, "")
    visitor = session.conversation.start.visitor
    return one_line((visitor or own or view.shown.name() or "Session")[:200])


def tab_state(view: SessionView) -> StyledText:
    """Return a word for what a session is doing, which is empty if it is at rest."""
    session = view.session
    state = "" if view.replayer else session.conversation.turn.state
    if view.waits_for_user:
        return "waiting", WARNING
    if session.working or state == "running":
        return "working", ACCENT
    if state == "failed":
        return "failed", ERROR
    if session.voice_call:
        return "on call", SUCCESS
    return ("answered", SUCCESS) if view.has_news else ("", PLAIN)


def _tab(number: int, view: SessionView, in_front: bool, title: str) -> Line:
    word, style = tab_state(view)
    line: Line = [
        (f" {number} ", TextStyle("primary", bold=True) if in_front else MUTED),
        (f"{title} ", TextStyle(bold=True) if in_front else MUTED),
        (f"{word} " if word else "", style),
    ]
    action = f"command('tab', '{number}')"
    return [*((text, style._replace(action=action)) for text, style in line), (" ", PLAIN)]


def _more(hidden: Sequence[SessionView], form: str) -> Line:
    """Count the tabs that do not fit, or those of them that wait, or else those that work."""
    words = [tab_state(view)[0] for view in hidden]
    text, style = f"{len(hidden)} more", MUTED
    for word, word_style in (("working", ACCENT), ("waiting", WARNING)):
        if word in words:
            text, style = f"{words.count(word)} {word}", word_style
    return [(form.format(text), style._replace(action="command('tabs')"))] if hidden else []
