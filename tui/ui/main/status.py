"""Draws the header and the status line."""

from collections.abc import Iterator

from tui.render import wording
from tui.render.lines import (
    ACCENT,
    BOLD,
    ERROR,
    MUTED,
    PLAIN,
    WARNING,
    Line,
    StyledText,
    TextStyle,
    line_width,
    one_line,
    shorten,
    spread,
)
from tui.ui.session.urgent_keys import urgent_keys
from tui.ui.session.view import SessionView
from tui.ui.transcript.screen import BRAND
from tui.ui.widgets.keys import focus_hints, hint, key_of, with_hints

_STATES = {
    "running": ("working", ACCENT),
    "waiting": ("waiting for you", WARNING),
    "failed": ("failed", ERROR),
    "stopped": ("stopped", WARNING),
}
_DOT = (" · ", TextStyle("faint"))


def header(view: SessionView, width: int) -> Line:
    """Return the agent's name and the turn's state. Facts that do not fit are left out whole."""
    conversation = view.session.conversation
    start, number = conversation.start, conversation.turn.number
    detailed = view.shown.shows_details
    counted = f"turn {number}" if number and detailed else ""
    right = _dotted([(counted, MUTED), _turn_state(view)])
    room = width - line_width(right) - 2
    name = shorten(one_line(view.shown.name()), room - 20)
    brand: Line = [] if name and not detailed else [("Callboard  ", BRAND)]
    facts = [
        (True, name, BOLD if detailed else BRAND),
        (view.replayer, "replay", ACCENT),
        (start.scripted, "scripted demo", MUTED),
        (detailed, start.shown_version, MUTED),
        (detailed and start.reconstructed, "reconstructed", MUTED),
    ]
    about = [(text, style) for applies, text, style in facts if applies and text]
    if line_width(brand + _dotted(about)) > room and name:
        brand = []
    while len(about) > 2 and line_width(_dotted(about)) > room:
        about.pop()
    return spread(brand + _dotted(about), right, width)


def _turn_state(view: SessionView) -> StyledText:
    conversation = view.session.conversation
    state = conversation.turn.state
    if conversation.ended:
        return "ended", MUTED
    if state == "waiting" and view.replayer:
        return "waiting for a tool", MUTED
    if state == "waiting" and not view.waits_for_user:
        state = "running"  # the tool is being answered automatically
    return _STATES.get(state, ("", PLAIN))


def status(view: SessionView, tabs: int, width: int) -> Line:
    parts = [part for part in _states(view) if part]
    left = [span for part in parts for span in (_DOT, *part)][1:]
    return with_hints(left, _hints(view, tabs), width)


def _dotted(spans: Line) -> Line:
    return [span for text, style in spans if text for span in (_DOT, (one_line(text), style))][1:]


def _states(view: SessionView) -> Iterator[Line]:
    session = view.session
    yield view.sound.status()
    yield from (front_end.status() for front_end in view.around.front_ends)
    if session.log.store_error:
        yield [("Not being saved", ERROR)]
    if replayer := view.replayer:
        state = "End" if replayer.finished else "Paused" if replayer.paused else "Replaying"
        done, total = replayer.progress
        yield [
            (f"{state} {done}/{total}" if total else state, ACCENT),
            (f" {replayer.speed:g}x", MUTED),
        ]
    if wait := session.quota_wait:
        verb = "sending again" if session.resend_at else "try again"
        yield [(f"Over quota: {verb} in {wording.clock(wait)}", WARNING)]
    if session.outbox.queue:
        yield [(f"{len(session.outbox.queue)} queued", ACCENT)]
    staged = len(session.outbox.preset + session.outbox.staged)
    if staged and view.shown.shows_details:
        yield [(f"{wording.count(staged, 'input')} for the next message", MUTED)]


def _hints(view: SessionView, tabs: int) -> Iterator[Line]:
    """Yield the keys that apply now, the most useful first, since a narrow screen drops some."""
    app, session = view.app, view.session
    typing = view.around.prompt.has_focus
    for number, name in enumerate(view.named_answers, 1):
        yield hint(key_of(app, f"choice_{number}"), shorten(one_line(name), 20))
    yield from (hint(key_of(app, id), label) for id, label in urgent_keys(view, tabs))
    yield from focus_hints(app)
    if view.has_focus_within and not (view.sound.playing or session.busy):
        yield hint(key_of(app, "stop"), "back")
    if typing and view.choices and session.service:
        last = min(len(view.choices), 9)
        key = key_of(app, "choice_1")
        yield [(f"   {key}…{last}" if last > 1 else f"   {key}", PLAIN), (" choose", MUTED)]
    yield hint(key_of(app, "help"), "help")
    if typing and not view.around.on_stage:
        yield hint("ctrl+p", "commands")
