"""What the header and the status line say."""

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
    TextStyle,
    line_width,
    one_line,
    shorten,
    spread,
)
from tui.ui.session.view import SessionView
from tui.ui.widgets.keys import focus_hints, hint, key_of

_STATES = {
    "running": ("working", ACCENT),
    "waiting": ("waiting for you", WARNING),
    "failed": ("failed", ERROR),
    "stopped": ("stopped", WARNING),
}
_DOT = (" · ", TextStyle("faint"))


def header(view: SessionView, width: int) -> Line:
    conversation = view.session.conversation
    start, turn = conversation.start, conversation.turn
    detailed = view.shown.shows_details
    facts = [
        (True, shorten(one_line(view.shown.name()), max(width // 3, width - 50)), BOLD),
        (detailed, start.shown_version, MUTED),
        (view.replayer, "replay", ACCENT),
        (start.scripted, "scripted demo", MUTED),
        (detailed and start.reconstructed, "reconstructed", MUTED),
    ]
    state = ("ended", MUTED) if conversation.ended else _STATES.get(turn.state, ("", PLAIN))
    if view.replayer and turn.state == "waiting":
        state = ("waiting for a tool", MUTED)
    progress = [(f"turn {turn.number}" if turn.number else "", MUTED), state]
    brand: Line = [("Callboard  ", TextStyle("primary", bold=True))]
    about = [(text, style) for applies, text, style in facts if applies]
    return spread(brand + _dotted(about), _dotted(progress), width)


def status(view: SessionView, tabs: int, width: int) -> Line:
    parts = [part for part in _states(view) if part]
    left = [span for part in parts for span in (_DOT, *part)][1:]
    right: Line = []
    for line in _hints(view, tabs):
        if line_width(left) + line_width(right) + line_width(line) < width or not right:
            right += line
    return spread(left, right, width)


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
    conversation = session.conversation
    live = session.service is not None
    typing = view.around.prompt.has_focus
    failed = live and conversation.turn.state in ("failed", "stopped")
    lines = session.profile.lines
    offers = [
        (view.sound.playing or session.busy, "stop", "stop"),
        (session.can_retry, "retry", "retry"),
        (failed and view.around.presenting, "rehearsal", "rehearsal"),
        (live and conversation.ended, "new", "new session"),
        (view.transcript.more_below and typing, "latest", "latest"),
        (live and conversation.pending and typing, "tools", "answer"),
        (view.around.presenting and view.lines_used < len(lines), "next", "next line"),
        (session.voice_call and typing, "microphone", "microphone"),
        (tabs > 1 and typing, "next_tab", "next tab"),
    ]
    yield from (hint(key_of(app, id), label) for applies, id, label in offers if applies)
    yield from focus_hints(app)
    if view.has_focus_within and not (view.sound.playing or session.busy):
        yield hint(key_of(app, "stop"), "back")
    if typing and view.choices and live:
        last = min(len(view.choices), 9)
        key = key_of(app, "choice_1")
        yield [(f"   {key}…{last}" if last > 1 else f"   {key}", PLAIN), (" choose", MUTED)]
    yield hint(key_of(app, "help"), "help")
    if typing and not view.around.presenting:
        yield hint("ctrl+p", "commands")
